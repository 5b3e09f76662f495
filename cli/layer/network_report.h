/* What `run` prints and writes for one network on its devices. */
#pragma once

#include "cli/layer/reporter.h"
#include "tuner/run_network.h"

/** Set the first three members and zero the rest. */
typedef struct {
    cli_reporter *reporter;
    const cli_args *args;
    const cli_setup *setup;
    cli_side_by_side layers;
    cJSON *totals; /* The devices' rows, which come after all the layers' rows. */
} cli_network_report;

typedef struct {
    char text[640];
} cli_title;

/** "NETWORK on DEVICE". `hw` is as from cli_setup_hw_label, here and below. */
cli_title cli_network_title(const tr_network_run *run, const char *hw);
/** Judges and reports a run that was executed and is still open. */
tr_status cli_network_report_add(cli_network_report *report, const tr_network_run *run,
                                 const char *hw, tr_error *err);
void cli_network_report_finish(cli_network_report *report);
