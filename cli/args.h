/* The command line: every option, and what a command was given. */
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "base/buffer.h"

typedef enum {
    OPT_TUNER,
    OPT_TRIALS,
    OPT_EARLY_STOPPING,
    OPT_TIMEOUT,
    OPT_FRESH,
    OPT_TVM_COMPATIBLE,
    OPT_MODE,
    OPT_LOG_IN,
    OPT_LOG_OUT,
    OPT_BEGIN,
    OPT_END,
    OPT_IR,
    OPT_CODE,
    OPT_KEEP_DUPLICATES,
    OPT_TO,
    OPT_LOG,
    OPT_INDEX,
    OPT_KNOBS,
    OPT_INPUT,
    OPT_WEIGHTS,
    OPT_BIAS,
    OPT_OUTPUT,
    OPT_NUMBER,
    OPT_REPEAT,
    OPT_MIN_REPEAT_MS,
    OPT_EXPLAIN,
    OPT_TRACE,
    OPT_BASELINE,
    OPT_TOLERANCE,
    OPT_JUNIT,
    OPT_FAILURES,
    OPT_FOLDER,
    OPT_PART,
    OPT_BITSTREAM,
    OPT_PERSIST,
    OPT_LIST,
    OPT_NO_DATA,
    OPT_IDENTIFY,
    OPT_UDEV_RULES,
    OPT_STREAMS,
    OPT_RTL,
    OPT_BACK_PRESSURE,
    OPT_WAVE,
    OPT_BOARDS,
    OPT_CORRUPT,
    OPT_DROP,
    OPT_UNPLUG_AFTER,
    OPT_FAULT,
    OPT_STATS,
    OPT_NETLIST,
    OPT_KEY,
    OPT_SERVER,
    OPT_CA,
    /* Every command takes these. */
    OPT_DEVICE,
    OPT_HW,
    OPT_PORTABLE,
    OPT_SEED,
    OPT_JOBS,
    OPT_THREADS,
    OPT_JSON,
    OPT_CSV,
    OPT_QUIET,
    OPT_HELP,
    OPT_COUNT
} cli_option;

/** What a command takes beside the common options: {OPTION(LOG), REPEAT_OPTIONS}. */
typedef bool cli_option_set[OPT_COUNT];

#define OPTION(name) [OPT_##name] = true
#define CONFIG_OPTIONS OPTION(LOG), OPTION(INDEX), OPTION(KNOBS), OPTION(TVM_COMPATIBLE)
#define TENSOR_OPTIONS OPTION(INPUT), OPTION(WEIGHTS), OPTION(BIAS), OPTION(OUTPUT)
#define REPEAT_OPTIONS OPTION(NUMBER), OPTION(REPEAT), OPTION(MIN_REPEAT_MS)
#define FARM_OPTIONS OPTION(SERVER), OPTION(CA)
#define RTL_OPTIONS OPTION(RTL), OPTION(BACK_PRESSURE)

enum { CLI_MAX_DEVICES = 64, CLI_MAX_LOGS = 64 };

typedef struct {
    const char *text[OPT_COUNT]; /* NULL if not given; "" for a switch. */
    int64_t number[OPT_COUNT];   /* For whole-number options, their default if not given. */
    double timeout_seconds, tolerance_percent;
    const char *devices[CLI_MAX_DEVICES];
    size_t device_count; /* At least 1. */
    const char *logs[CLI_MAX_LOGS];
    size_t log_count;
    char **operands;
    size_t operand_count;
} cli_args;

/** Moves the operands to the front of `words`. */
tr_status cli_parse(char **words, size_t count, const cli_option_set allowed, cli_args *args,
                    tr_error *err);
void cli_print_options(FILE *to, const cli_option_set allowed);
