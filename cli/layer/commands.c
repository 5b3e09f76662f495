#include "cli/layer/commands.h"

#include "base/process.h"
#include "tuner/worker.h"

static tr_status serve_trials(const char *operand, tr_error *err) {
    (void)operand, (void)err;
    tr_worker_serve(TR_CHILD_CHANNEL, tr_device_open);
    return TR_OK;
}

static const cli_option_specs options = {
    [OPT_TUNER] = {"tuner", .value = "NAME",
                   .help = "model (default on accelerators), xgb (on others), hillclimb, genetic, "
                           "evolution, random or grid"},
    [OPT_TRIALS] =
        {"trials", 0, "N",
         "stop after N trials, resumed ones included (model: 32; random, grid: all; others: 128)",
         1, CLI_MAX_COUNT, .usual = 0},
    [OPT_EARLY_STOPPING] = {"early-stopping", 0, "N", "stop after N trials without a new best", 1,
                            CLI_MAX_COUNT, .usual = 0},
    [OPT_FRESH] = {"fresh", .help = "rename the log and its trials to NAME.N.old and start again"},
    [OPT_BASELINE] = {"baseline", .value = "FILE",
                      .help = "fail if slower than in this output of --json or --csv, or log",
                      .path = CLI_READS_FILE},
    [OPT_JUNIT] = {"junit", .value = "FILE", .help = "write the results as JUnit XML",
                   .path = CLI_WRITES_FILE},
    [OPT_LIST] = {"list", .help = "list the legal configs, and why upstream's others are not"},
    [OPT_LAYERS] = {"layers", .help = "also run and check each layer of a model alone"},
};

const cli_folder cli_layer_folder = {
    .options = options,
    .commands = {&cli_tune, &cli_run, &cli_workloads, &cli_space, &cli_devices, &cli_compile},
    .children = {{TR_WORKER_COMMAND, .run = serve_trials}}};
