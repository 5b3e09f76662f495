/* How an option is declared, and the options that several command folders share. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/** An OPT_ constant. Each folder numbers its own options from OPT_SHARED_END on, so a file may
 * include the commands.h of only its own folder. */
typedef uint32_t cli_option;

enum {
    OPT_NONE,
    OPT_TIMEOUT,
    OPT_TVM_COMPATIBLE,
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
    OPT_TOLERANCE,
    OPT_FOLDER,
    OPT_RTL,
    OPT_BACK_PRESSURE,
    OPT_WAVE,
    OPT_FAILURES,
    OPT_LOCATE,
    OPT_SERVER,
    OPT_CA,
    OPT_OUTPUT_FILE,
    /* Every command takes the options from here to OPT_HELP. */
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
    OPT_SHARED_END
};

#define CONFIG_OPTIONS OPT_TVM_COMPATIBLE, OPT_LOG, OPT_INDEX, OPT_KNOBS
#define TENSOR_OPTIONS OPT_INPUT, OPT_WEIGHTS, OPT_BIAS, OPT_OUTPUT
#define REPEAT_OPTIONS OPT_NUMBER, OPT_REPEAT, OPT_MIN_REPEAT_MS
#define FARM_OPTIONS OPT_SERVER, OPT_CA
#define FAILURE_OPTIONS OPT_FAILURES, OPT_LOCATE
#define RTL_OPTIONS OPT_RTL, OPT_BACK_PRESSURE

/* Parts of the help of -d and --hw. */
#define CLI_BOARD_DEVICES "ftdi[:SERIAL], serial[:PATH], axi"
#define CLI_PROCESSOR_DEVICES "cpu, cuda[:N], opencl[:N]"
#define CLI_ACCELERATORS_HELP "rtl (default), sim, " CLI_BOARD_DEVICES "; repeatable"
#define CLI_BOARD_HW_HELP \
    "changes to the board's hardware: a vta_config.json, or keys such as CLOCK_MHZ=25"

#define CLI_MAX_COUNT (INT64_C(1) << 53)
enum { CLI_MAX_DEVICES = 64, CLI_MAX_OPTIONS = 80 };

typedef struct {
    const char *name;
    char letter;
    const char *value, *help; /* `value` names the value in --help. A switch has none. */
    int64_t low, high, usual; /* The value is a whole number if `high` is not 0. */
    const char *alias;        /* Other names, with spaces between them. */
    const char *implied;      /* Its value when it is given without one. */
    /* Before a command starts, what it writes must be writable and must differ from its inputs. */
    enum { CLI_NO_PATH, CLI_READS_FILE, CLI_WRITES_FILE, CLI_WRITES_FOLDER } path;
    enum {
        CLI_ONE_VALUE,
        CLI_COMMA_LIST,    /* It is given once, with commas between its values. */
        CLI_LIST_OR_EMPTY, /* The same, and an empty list selects nothing. */
        CLI_REPEATABLE,    /* Each time that it is given counts. */
        CLI_DEVICES        /* The same, and each value is added to the arguments' devices. */
    } values;
} cli_option_spec;

/** The shared options or a folder's own, indexed by their OPT_ constants. */
typedef cli_option_spec cli_option_specs[CLI_MAX_OPTIONS];
/** OPT_ constants, in the order in which --help prints them. OPT_NONE ends the list. */
typedef cli_option cli_option_list[CLI_MAX_OPTIONS];

extern const cli_option_specs cli_options;

bool cli_is_listed(const cli_option *list, cli_option option);
/** Returns the `nth` of the list followed by the options of every command; then OPT_NONE. */
cli_option cli_allowed_option(const cli_option *list, size_t nth);
