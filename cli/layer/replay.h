/* What follows a failed run: its case folder, its first wrong instruction, and a command to paste.
 */
#pragma once

#include "base/file.h"
#include "base/map.h"
#include "cli/common/setup.h"
#include "driver/runtime/compiled.h"
#include "tuner/run_network.h"

/** Set `args`, and the rest to 0. */
typedef struct {
    const cli_args *args;
    tr_port *port; /* Of the run that is being reported, if it is still open. */
    tr_map taken;  /* For cli_failure_folder. */
} cli_failures;

typedef struct {
    const tr_choice *choice;
    const tr_device_spec *spec;
    const tr_problem *problem;
    const tr_trial *trial;
} cli_failed_run;

/** All three append lines to `text`. For a local accelerator they save a case below --failures, and
 * add "case" and "finding" to the row. */
void cli_replay_offer(cli_failures *failures, const cli_failed_run *run, tr_buffer *text,
                      cJSON *row);
/** These two do nothing unless the trial has failed. */
void cli_replay_offer_network(cli_failures *failures, const tr_network_run *run, tr_buffer *text,
                              cJSON *row);
void cli_replay_offer_bundle(cli_failures *failures, const tr_compiled *compiled,
                             const tr_resolved_device *device, const tr_trial *trial,
                             tr_buffer *text, cJSON *row);
/** Prints the `run` command that searches a failed trial of tuning, if there can be one. */
void cli_replay_offer_trial(const tr_task *task, uint64_t index, const tr_device_spec *spec);
