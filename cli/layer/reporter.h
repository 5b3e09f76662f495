/* All that `run` and `merge` print and write: the rows, the verdicts, --explain and --trace. */
#pragma once

#include "cli/layer/gate.h"
#include "cli/layer/replay.h"
#include "cli/layer/side_by_side.h"
#include "sim/timing/trace.h"

/** Says in a result and its row which run config of a plan the set-up's workload is for. */
typedef void cli_labeller(const void *context, size_t workload, tr_result *result, cJSON *row);

typedef struct {
    const cli_args *args;
    cli_labeller *label; /* NULL without a plan. */
    const void *label_context;
    cli_report report;
    cli_side_by_side side_by_side; /* In place of the report, if it is wanted. */
    bool has_network_table;        /* One was printed. */
    bool has_emulated_link;        /* A row of the report has one. */
    cli_gate gate;
    cli_failures failures;
    tr_trace trace;
    bool noted_timing_model; /* It was said that RTL is explained without probes. */
    tr_buffer explanations;  /* Printed after the table. */
} cli_reporter;

cli_reporter cli_reporter_start(const cli_args *args);
/** Judges and reports the trial of one of the set-up's choices. If the choice has no config, the
 * trial holds only the error, and `problem` is not used. `recording` is of the trial, or NULL. */
tr_status cli_reporter_add(cli_reporter *reporter, const cli_setup *setup, const tr_choice *choice,
                           const tr_problem *problem, const tr_trial *trial,
                           const tr_recording *recording, tr_error *err);
/** Prints the table and the explanations, and frees. */
void cli_reporter_finish(cli_reporter *reporter);
