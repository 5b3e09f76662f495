#include "cli/common/options.h"

#include "tuner/measure/trial.h"

const cli_option_specs cli_options = {
    [OPT_TIMEOUT] = {"timeout", .value = "S", .help = "seconds that one trial may take (60)"},
    [OPT_TVM_COMPATIBLE] = {"tvm-compatible",
                            .help = "keep to configs that TVM can build, under its target string"},
    /* `tune` only adds to its log, so the log counts as an input and may also be the operand. */
    [OPT_LOG] = {"log", .value = "FILE",
                 .help = "the log of best configs; to read several, repeat it",
                 .path = CLI_READS_FILE, .values = CLI_REPEATABLE},
    [OPT_INDEX] = {"index", 0, "N", "the config with this index", 0, CLI_MAX_COUNT, .usual = 0},
    [OPT_KNOBS] = {"knobs", .value = "LIST",
                   .help =
                       "a config such as tile_h=8,tile_w=56; other knobs take their first choice",
                   .values = CLI_COMMA_LIST},
    [OPT_INPUT] =
        {"input", .value = "FILE",
         .help = "the input as .npy, repeated for a model with several; else data is generated",
         .path = CLI_READS_FILE, .values = CLI_REPEATABLE},
    [OPT_WEIGHTS] = {"weights", .value = "FILE", .help = "the weights, as .npy; goes with --input",
                     .path = CLI_READS_FILE},
    [OPT_BIAS] = {"bias", .value = "FILE",
                  .help = "the bias, as .npy; without it, none is added to your tensors",
                  .path = CLI_READS_FILE},
    [OPT_OUTPUT] = {"output", .value = "FILE",
                    .help = "write the result as .npy; repeated for a model with several",
                    .path = CLI_WRITES_FILE, .values = CLI_REPEATABLE},
    [OPT_NUMBER] = {"number", 0, "N", "runs averaged into one cost (1; 5 if the host times them)",
                    1, 1000000, .usual = 0},
    [OPT_REPEAT] = {"repeat", 0, "N",
                    "costs taken (1; 3 if host-timed); of 3 or more, the extremes are dropped", 1,
                    TR_MAX_REPEAT, .usual = 0},
    [OPT_MIN_REPEAT_MS] = {"min-repeat-ms", 0, "MS",
                           "if the host times runs, raise --number until a cost takes this long", 0,
                           CLI_MAX_COUNT, .usual = 0},
    [OPT_EXPLAIN] = {"explain",
                     .help = "say where the cycles go, and which hardware key would help"},
    [OPT_TRACE] = {"trace", .value = "FILE", .help = "write the stages' timeline, for Perfetto",
                   .path = CLI_WRITES_FILE},
    [OPT_TOLERANCE] = {"tolerance", .value = "PERCENT",
                       .help = "the slowdown that --baseline lets pass (0)"},
    [OPT_FOLDER] = {"out", 'o', .value = "DIR", .help = "the folder to write",
                    .path = CLI_WRITES_FOLDER},
    [OPT_RTL] = {"rtl", .value = "DIR", .help = "use your own copy of hw/"},
    [OPT_BACK_PRESSURE] = {"back-pressure", 0, "PERCENT",
                           "stall the simulated AXI channels at random this often", 0, 95,
                           .usual = 0},
    [OPT_WAVE] = {"wave", .value = "FILE", .help = "write the RTL's waveforms as FST",
                  .path = CLI_WRITES_FILE},
    [OPT_FAILURES] = {"failures", .value = "DIR",
                      .help = "where a failure's case folder goes (tilerig-failures)",
                      .path = CLI_WRITES_FOLDER},
    [OPT_LOCATE] = {"locate", .value = "LEVEL",
                    .help = "how far to trace a failure: none, instruction, case or wave (wave)"},
    [OPT_SERVER] = {"server", .value = "URL",
                    .help = "the farm's NATS server (NATS_URL, TVM_TRACKER_HOST, or this machine)"},
    [OPT_CA] = {"ca", .value = "FILE", .help = "the certificate that signed the server's (NATS_CA)",
                .path = CLI_READS_FILE},
    [OPT_OUTPUT_FILE] = {"output", 'o', .value = "FILE", .help = "the file to write",
                         .path = CLI_WRITES_FILE},
    [OPT_DEVICE] = {"device", 'd', .value = "NAME",
                    .help = "rtl (default), sim, " CLI_BOARD_DEVICES ", " CLI_PROCESSOR_DEVICES
                            ", farm:KEY; repeatable",
                    .values = CLI_DEVICES},
    [OPT_HW] = {"hw", .value = "BOARD|FILE",
                .help = "a board's name or folder, a vta_config.json, or keys such as LOG_BLOCK=5",
                .path = CLI_READS_FILE},
    [OPT_PORTABLE] = {"portable", .help = "keep to what upstream's hardware runs correctly"},
    [OPT_SEED] = {"seed", 0, "N", "for data, noise and the order of trials (204)", 0, CLI_MAX_COUNT,
                  .usual = TR_USUAL_SEED},
    [OPT_JOBS] = {"jobs", 'j', "N", "worker processes (one per processor)", 1, 512, 0,
                  .alias = "j nproc"},
    [OPT_THREADS] = {"threads", 0, "N", "the most threads that cpu may use (one per processor)", 1,
                     1024, .usual = 0},
    [OPT_JSON] = {"json", .help = "print one JSON object per line"},
    [OPT_CSV] = {"csv", .help = "print CSV"},
    [OPT_QUIET] = {"quiet", 'q', .help = "print no progress"},
    [OPT_HELP] = {"help", 'h', .help = "print this"},
};

bool cli_is_listed(const cli_option *list, cli_option option) {
    while (*list && *list != option)
        list++;
    return *list != OPT_NONE;
}

cli_option cli_allowed_option(const cli_option *list, size_t nth) {
    for (; *list; list++)
        if (nth-- == 0) return *list;
    return nth <= OPT_HELP - OPT_DEVICE ? (cli_option)(OPT_DEVICE + nth) : OPT_NONE;
}
