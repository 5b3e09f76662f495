/* The commands that work on layers, and their own options. */
#pragma once

#include "cli/common/command.h"
#include "isa/case.h"

enum {
    OPT_TUNER = OPT_SHARED_END,
    OPT_TRIALS,
    OPT_EARLY_STOPPING,
    OPT_FRESH,
    OPT_BASELINE,
    OPT_JUNIT,
    OPT_LIST,
    OPT_LAYERS,
    OPT_LAYER_END
};

#define CLI_COMPILE_HELP                                                                      \
    "The config is chosen as for run. A workload that runs in slices gets a case for each,\n" \
    "DIR/" TR_SLICE_FOLDER                                                                    \
    "N. A model becomes a bundle for --hw, with --input or generated data as its sample."

extern const cli_command cli_tune, cli_run, cli_workloads, cli_space, cli_devices, cli_compile;
extern const cli_folder cli_layer_folder;
