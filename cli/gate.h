/* The verdict on each row of `run`: exact, and no slower than --baseline. A failure is named and
 * leaves a case folder, and every verdict goes to --junit. */
#pragma once

#include "cli/setup.h"
#include "tuner/suite/baseline.h"
#include "tuner/suite/junit.h"

/** Set `args` and zero the rest. */
typedef struct {
    const cli_args *args;
    tr_baseline baseline;
    tr_junit junit;
    tr_buffer folders; /* For cli_replay_offer. */
    bool failed;
} cli_gate;

/** Finds bad input before anything runs. */
tr_status cli_gate_open(cli_gate *gate, tr_error *err);
/** Whether the baseline has a result for the workload; true without a baseline. */
bool cli_gate_knows(const cli_gate *gate, const char *workload);
/** Fails if not, and says that it has none for any of the workloads. */
tr_status cli_gate_need(const cli_gate *gate, const char *workload, tr_error *err);
/** Adds the comparison to `row`. `problem` is unused if the choice has no config. */
void cli_gate_judge(cli_gate *gate, const tr_choice *choice, const tr_device_spec *spec,
                    const tr_problem *problem, const tr_trial *trial, cJSON *row);
/** The same for a row of an earlier run. Without a baseline, that run's verdict stands. */
void cli_gate_judge_row(cli_gate *gate, cJSON *row);
tr_status cli_gate_finish(const cli_gate *gate, tr_error *err);
void cli_gate_free(cli_gate *gate);
