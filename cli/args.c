#include "cli/args.h"

#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "tuner/measure/trial.h"

#define MAX_COUNT (INT64_C(1) << 53)

static const struct option {
    const char *name;
    char letter;
    const char *value, *help; /* No value: a switch. */
    int64_t low, high, usual; /* A whole number if `high` is not 0. */
} options[OPT_COUNT] = {
    [OPT_TUNER] = {"tuner", .value = "NAME",
                   .help = "model (default on accelerators), xgb (on others), hillclimb, genetic, "
                           "random or grid"},
    [OPT_TRIALS] =
        {"trials", 0, "N",
         "stop after N trials, resumed ones included (model: 32; random, grid: all; others: 128)",
         1, MAX_COUNT, 0},
    [OPT_EARLY_STOPPING] = {"early-stopping", 0, "N", "stop after N trials without a new best", 1,
                            MAX_COUNT, 0},
    [OPT_TIMEOUT] = {"timeout", .value = "S", .help = "seconds that one trial may take (60)"},
    [OPT_FRESH] = {"fresh", .help = "rename the log and its trials to NAME.N.old and start again"},
    [OPT_TVM_COMPATIBLE] = {"tvm-compatible",
                            .help = "keep to configs that TVM can build, under its target string"},
    [OPT_MODE] = {"mode", .value = "NAME", .help = "read (default), pick, split or convert"},
    [OPT_LOG_IN] = {"i", 'i', .value = "IN", .help = "the log to read"},
    [OPT_LOG_OUT] = {"o", 'o', .value = "OUT",
                     .help = "what to write (pick: IN.best.log; split: IN; convert: the screen)"},
    [OPT_BEGIN] = {"begin", 0, "N", "read: the first record, counted from 0 (0)", 0, MAX_COUNT, 0},
    [OPT_END] = {"end", 0, "N", "read: the record to stop before (5)", 0, MAX_COUNT, 5},
    [OPT_IR] = {"ir", .help = "read: print the tiled loop nest"},
    [OPT_CODE] = {"code", .help = "read: print the instructions and micro-ops"},
    [OPT_KEEP_DUPLICATES] = {"keep-duplicates", .help = "split: keep a config's later records too"},
    [OPT_TO] = {"to", .value = "FORMAT",
                .help = "convert: 0.2, 0.1, pickle or csv (by OUT's ending, else 0.2)"},
    [OPT_LOG] = {"log", .value = "FILE",
                 .help = "the log of best configs; to read several, repeat it"},
    [OPT_INDEX] = {"index", 0, "N", "the config with this index", 0, MAX_COUNT, 0},
    [OPT_KNOBS] = {"knobs", .value = "LIST",
                   .help =
                       "a config such as tile_h=8,tile_w=56; other knobs take their first choice"},
    [OPT_INPUT] = {"input", .value = "FILE", .help = "the input, as .npy (default: generated)"},
    [OPT_WEIGHTS] = {"weights", .value = "FILE",
                     .help = "the weights, as .npy (default: generated)"},
    [OPT_BIAS] = {"bias", .value = "FILE", .help = "the bias, as .npy; turns the bias on"},
    [OPT_OUTPUT] = {"output", .value = "FILE", .help = "write the result as .npy"},
    [OPT_NUMBER] = {"number", 0, "N", "runs averaged into one cost (1; 5 if the host times them)",
                    1, 1000000, 0},
    [OPT_REPEAT] = {"repeat", 0, "N",
                    "costs taken (1; 3 if host-timed); of 3 or more, the extremes are dropped", 1,
                    TR_MAX_REPEAT, 0},
    [OPT_MIN_REPEAT_MS] = {"min-repeat-ms", 0, "MS",
                           "if the host times runs, raise --number until a cost takes this long", 0,
                           MAX_COUNT, 0},
    [OPT_EXPLAIN] = {"explain",
                     .help = "print cycles by cause, bytes, buffer use and the roofline"},
    [OPT_TRACE] = {"trace", .value = "FILE", .help = "write the stages' timeline, for Perfetto"},
    [OPT_BASELINE] = {"baseline", .value = "FILE",
                      .help = "fail if slower than in this output of --json or --csv, or log"},
    [OPT_TOLERANCE] = {"tolerance", .value = "PERCENT",
                       .help = "the slowdown that --baseline lets pass (0)"},
    [OPT_JUNIT] = {"junit", .value = "FILE", .help = "write the results as JUnit XML"},
    [OPT_FAILURES] = {"failures", .value = "DIR",
                      .help = "where a failure's case folder goes (tilerig-failures)"},
    [OPT_FOLDER] = {"out", 'o', .value = "DIR", .help = "the folder to write"},
    [OPT_PART] = {"part", .value = "NAME", .help = "the board's FPGA, if not its usual one: 45f"},
    [OPT_BITSTREAM] = {"bitstream", .value = "FILE", .help = "what to load (the last build's)"},
    [OPT_PERSIST] = {"persist", .help = "write the board's flash, so that it survives power-off"},
    [OPT_LIST] = {"list", .help = "list the legal configs, and why upstream's others are not"},
    [OPT_NO_DATA] = {"no-data", .help = "only the instructions and micro-ops"},
    [OPT_IDENTIFY] = {"identify",
                      .help =
                          "ask each chip what board it is on; this briefly takes its serial port"},
    [OPT_UDEV_RULES] = {"udev-rules", .help = "print the rules that give access without root"},
    [OPT_RTL] = {"rtl", .value = "DIR", .help = "use your own copy of hw/"},
    [OPT_STREAMS] = {"streams", 0, "N", "random streams to run (3)", 1, 1000000, 3},
    [OPT_BACK_PRESSURE] = {"back-pressure", 0, "PERCENT",
                           "stall the simulated AXI channels at random this often", 0, 95, 0},
    [OPT_WAVE] = {"wave", .value = "FILE", .help = "write the RTL's waveforms as FST"},
    [OPT_BOARDS] = {"count", 0, "N", "boards to plug in (1)", 0, CLI_MAX_DEVICES, 1},
    [OPT_CORRUPT] = {"corrupt", .value = "P", .help = "the chance that a byte is changed (0)"},
    [OPT_DROP] = {"drop", .value = "P", .help = "the chance that a byte is lost (0)"},
    [OPT_UNPLUG_AFTER] = {"unplug-after", 0, "BYTES",
                          "unplug the first board when so many have crossed its link", 1, MAX_COUNT,
                          0},
    [OPT_FAULT] = {"fault", .value = "NAME", .help = "no-permission, in-use or no-bitstream"},
    [OPT_STATS] = {"stats", .value = "FILE", .help = "write each board's traffic as JSON lines"},
    [OPT_NETLIST] = {"netlist", .value = "FILE",
                     .help = "simulate this netlist from `board build` in place of the RTL"},
    [OPT_KEY] = {"key", .value = "KEY", .help = "the name under which tuners find the device"},
    [OPT_SERVER] = {"server", .value = "URL",
                    .help = "the farm's NATS server (NATS_URL, TVM_TRACKER_HOST, or this machine)"},
    [OPT_CA] = {"ca", .value = "FILE",
                .help = "the certificate that signed the server's (NATS_CA)"},
    [OPT_DEVICE] = {"device", 'd', .value = "NAME",
                    .help = "rtl (default), sim, ftdi[:SERIAL], axi, cpu, cuda[:N], opencl[:N], "
                            "farm:KEY; repeatable"},
    [OPT_HW] = {"hw", .value = "NAME|FILE", .help = "a board's name or a vta_config.json (pynq)"},
    [OPT_PORTABLE] = {"portable", .help = "keep to what upstream's hardware runs correctly"},
    [OPT_SEED] = {"seed", 0, "N", "for data, noise and the order of trials (204)", 0, MAX_COUNT,
                  204},
    [OPT_JOBS] = {"jobs", 'j', "N", "worker processes when tuning (one per processor)", 1, 512, 0},
    [OPT_THREADS] = {"threads", 0, "N", "the most threads that cpu may use (one per processor)", 1,
                     1024, 0},
    [OPT_JSON] = {"json", .help = "print one JSON object per line"},
    [OPT_CSV] = {"csv", .help = "print CSV"},
    [OPT_QUIET] = {"quiet", 'q', .help = "print no progress"},
    [OPT_HELP] = {"help", 'h', .help = "print this"},
};

static bool is_allowed(const cli_option_set allowed, cli_option option) {
    return option >= OPT_DEVICE || allowed[option];
}

void cli_print_options(FILE *to, const cli_option_set allowed) {
    for (cli_option id = 0; id < OPT_COUNT; id++) {
        if (!is_allowed(allowed, id)) continue;
        const struct option *option = &options[id];
        char letter[] = {'-', option->letter, ',', '\0'}, usage[64];
        snprintf(usage, sizeof usage, "%3s --%s %s", option->letter ? letter : "", option->name,
                 option->value ? option->value : "");
        fprintf(to, "  %-28s %s\n", usage, option->help);
    }
}

/* Names must be spelt out: an abbreviation could stop working when an option is added. Sets
 * `*value` to what follows "--name=" or "-x". */
static tr_status find_option(const char *word, const cli_option_set allowed, cli_option *found,
                             const char **value, tr_error *err) {
    const bool is_long = word[1] == '-';
    char name[64];
    snprintf(name, sizeof name, "%.*s", (int)strcspn(word + 2, "="), word + 2);
    *value = is_long ? strchr(word, '=') : word + 1;
    if (*value) *value = is_long || word[2] ? *value + 1 : NULL;
    const char *misplaced = NULL; /* Options of different commands may share a letter. */
    for (*found = 0; *found < OPT_COUNT; ++*found) {
        if (is_long ? !tr_text_same_name(name, options[*found].name)
                    : word[1] != options[*found].letter)
            continue;
        if (is_allowed(allowed, *found)) return TR_OK;
        misplaced = options[*found].name;
    }
    if (misplaced)
        return TR_FAIL(err, TR_ERR_INPUT, "--%s does not apply to this command", misplaced);
    for (cli_option near = 0; is_long && near < OPT_COUNT; near++)
        if (is_allowed(allowed, near) && tr_text_near_name(name, options[near].name))
            return TR_FAIL(err, TR_ERR_INPUT, "unknown option --%s; did you mean --%s?", name,
                           options[near].name);
    return TR_FAIL(err, TR_ERR_INPUT, "unknown option %s%s; --help lists them",
                   is_long ? "--" : "-", is_long ? name : (const char[]){word[1], '\0'});
}

static tr_status set_option(cli_args *args, cli_option id, const char *value, tr_error *err) {
    const struct option *option = &options[id];
    char name[64];
    snprintf(name, sizeof name, "--%s", option->name);
    if (!option->value && value) return TR_FAIL(err, TR_ERR_INPUT, "%s takes no value", name);
    if (option->value && (!value || !*value))
        return TR_FAIL(err, TR_ERR_INPUT, "%s needs a value: %s", name, option->value);
    args->text[id] = value ? value : "";
    if (id == OPT_DEVICE) {
        if (args->device_count == CLI_MAX_DEVICES)
            return TR_FAIL(err, TR_ERR_INPUT, "more than the limit of %d devices", CLI_MAX_DEVICES);
        args->devices[args->device_count++] = value;
    }
    if (id == OPT_LOG) {
        if (args->log_count == CLI_MAX_LOGS)
            return TR_FAIL(err, TR_ERR_INPUT, "more than the limit of %d logs", CLI_MAX_LOGS);
        args->logs[args->log_count++] = value;
    }
    if (id == OPT_TIMEOUT) {
        char *end;
        args->timeout_seconds = strtod(args->text[id], &end);
        if (*end || !(args->timeout_seconds > 0 && args->timeout_seconds <= 1e9))
            return TR_FAIL(err, TR_ERR_INPUT,
                           "%s must be a number of seconds above 0, not \"%.40s\"", name, value);
    }
    if (id == OPT_TOLERANCE) {
        char *end;
        args->tolerance_percent = strtod(args->text[id], &end);
        if (end == value || end[*end == '%'] ||
            !(args->tolerance_percent >= 0 && args->tolerance_percent <= 1e6))
            return TR_FAIL(err, TR_ERR_INPUT, "%s must be a percentage of 0 or more, not \"%.40s\"",
                           name, value);
    }
    return option->high ? tr_text_integer(args->text[id], name, option->low, option->high,
                                          &args->number[id], err)
                        : TR_OK;
}

tr_status cli_parse(char **words, size_t count, const cli_option_set allowed, cli_args *args,
                    tr_error *err) {
    *args = (cli_args){.timeout_seconds = 60, .operands = words};
    for (cli_option id = 0; id < OPT_COUNT; id++)
        args->number[id] = options[id].usual;
    bool options_ended = false;
    for (size_t i = 0; i < count; i++) {
        char *word = words[i];
        if (options_ended || word[0] != '-' || !word[1]) {
            words[args->operand_count++] = word;
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
        } else {
            cli_option id;
            const char *value;
            TR_TRY(find_option(word, allowed, &id, &value, err));
            if (options[id].value && !value && i + 1 < count && strncmp(words[i + 1], "--", 2) != 0)
                value = words[++i];
            TR_TRY(set_option(args, id, value, err));
        }
    }
    if (args->device_count == 0) args->devices[args->device_count++] = "rtl";
    if (args->text[OPT_JSON] && args->text[OPT_CSV])
        return TR_FAIL(err, TR_ERR_INPUT, "choose one of --json and --csv");
    return TR_OK;
}
