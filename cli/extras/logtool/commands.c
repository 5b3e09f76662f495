#include "cli/extras/logtool/commands.h"

static const cli_option_specs options = {
    [OPT_MODE] = {"mode", .value = "NAME", .help = "read (default), pick, split or convert"},
    [OPT_LOG_IN] = {"i", 'i', .value = "IN", .help = "the log to read", .path = CLI_READS_FILE},
    [OPT_LOG_OUT] = {"o", 'o', .value = "OUT",
                     .help = "what to write (pick: IN.best.log; split: IN; convert: the screen)"},
    [OPT_BEGIN] = {"begin", 0, "N", "read: the first record, counted from 0 (0)", 0, CLI_MAX_COUNT,
                   .usual = 0},
    [OPT_END] = {"end", 0, "N", "read: the record to stop before (5)", 0, CLI_MAX_COUNT,
                 .usual = 5},
    [OPT_IR] = {"ir", .help = "read: print the tiled loop nest"},
    [OPT_CODE] = {"code", .help = "read: print the instructions and micro-ops"},
    [OPT_KEEP_DUPLICATES] = {"keep-duplicates", .help = "split: keep a config's later records too"},
    [OPT_TO] = {"to", .value = "FORMAT",
                .help = "convert: 0.2, 0.1, pickle or csv (by OUT's ending, else 0.2)"},
};

const cli_folder cli_logtool_folder = {
    .group = "Extras: reports and logs", .options = options, .commands = {&cli_record}};
