#include <stdlib.h>
#include <string.h>

#include "base/process.h"
#include "cli/common/console.h"
#include "cli/common/output.h"
#include "cli/common/setup.h"
#include "cli/common/signals.h"
#include "cli/common/totals.h"
#include "cli/common/trial_row.h"
#include "cli/layer/commands.h"
#include "cli/layer/progress.h"
#include "cli/layer/replay.h"
#include "cli/layer/side_by_side.h"
#include "cli/layer/tuned_models.h"
#include "driver/workload/keys/keys.h"
#include "tuner/resolve/model.h"
#include "tuner/resolve/workloads.h"
#include "tuner/tune.h"
#include "tuner/worker.h"

static const cli_column columns[] = {{"workload", "workload", CELL_TEXT},
                                     {"device", "device", CELL_TEXT},
                                     {"space", NULL, CELL_COUNT},
                                     {"upstream_space", NULL, CELL_COUNT},
                                     {"legal", "legal", CELL_COUNT},
                                     {"trials", "trials", CELL_COUNT},
                                     {"resumed", NULL, CELL_COUNT},
                                     {"failed", "failed", CELL_COUNT},
                                     {"repeat", "repeat", CELL_COUNT},
                                     {"best.cycles", "cycles", CELL_COUNT},
                                     {"best.seconds", "ms", CELL_MILLISECONDS},
                                     CLI_SHARE_COLUMN,
                                     {"best.gops", "GOPS", CELL_DECIMAL},
                                     {"best.utilization", "busy", CELL_PERCENT},
                                     {"best.lanes", "lanes", CELL_PERCENT},
                                     {"best.index", "index", CELL_TEXT},
                                     {"best.knobs", NULL, CELL_TEXT},
                                     {"best.config", "best knobs", CELL_TEXT},
                                     {"log", NULL, CELL_TEXT},
                                     {"best.portable", NULL, CELL_TEXT},
                                     {"best.fingerprint", NULL, CELL_TEXT},
                                     {"best.shape", NULL, CELL_TEXT},
                                     {"model", NULL, CELL_TEXT},
                                     {"hw", NULL, CELL_TEXT},
                                     {"best.lanes", NULL, CELL_PERCENT},
                                     {"default_seconds", NULL, CELL_MILLISECONDS},
                                     {"hw_name", NULL, CELL_TEXT},
                                     {"repeat", NULL, CELL_COUNT}};

static const cli_totals totals = {.name = "workload",
                                  .measure = "best.seconds",
                                  .groups = {"device", "hw_name"},
                                  .sums = {"best.cycles"},
                                  .rates = {"best.gops", "best.utilization", "best.lanes"}};

typedef struct {
    const cli_args *args;
    cli_setup setup;
    cli_tuned_models models;
    cli_progress progress;
    cli_report report;
    cli_side_by_side best_times;
    tr_buffer logs; /* Of tr_path: each log that holds a best config of this command. */
    bool failed;
} tuner;

static cJSON *describe_result(const tuner *self, const tr_tuned_task *tuned) {
    const tr_task *task = &tuned->task;
    const tr_tune_state *state = &tuned->state;
    cJSON *row = cJSON_CreateObject();
    cJSON_AddStringToObject(row, "workload", task->workload.name);
    cli_setup_add_device(self->args, &self->setup, tuned->device, row);
    tr_workload_add_repeat(&task->workload, row);
    tr_json_add_count(row, "space", tr_space_size(&task->space));
    tr_json_add_count(row, "upstream_space", tr_space_upstream_size(&task->space));
    tr_json_add_count(row, "legal", state->legal);
    tr_json_add_count(row, "trials", state->measured);
    tr_json_add_count(row, "resumed", state->resumed);
    tr_json_add_count(row, "failed", state->failed);
    cJSON_AddItemToObject(row, "best",
                          state->has_best ? cli_trial_row(task, &state->best, NULL)
                                          : cJSON_CreateNull());
    if (state->default_seconds > 0)
        cJSON_AddNumberToObject(row, "default_seconds", state->default_seconds);
    cJSON_AddStringToObject(row, "model", task->target.model);
    cJSON_AddStringToObject(row, "log", tuned->logs.best.text);
    return row;
}

static void show_progress(void *context, const tr_tune_state *state) {
    cli_progress_update(&((tuner *)context)->progress, state);
}

/* Until the first task begins there is nothing to save, so a signal may simply end the program. */
static void begin_task(void *context, const tr_tuned_task *tuned, tr_tune_options *options) {
    tuner *self = context;
    self->progress = cli_progress_start(&tuned->task, tuned->number, tuned->count);
    options->times_default = cli_tuned_models_have(&self->models, &tuned->task.workload);
    options->interrupted = cli_catch_signals();
}

static void keep_best_time(tuner *self, const tr_tuned_task *tuned, const char *no_time) {
    cli_layer_time time = cli_time_of_workload(&tuned->task.workload);
    time.no_time = no_time;
    if (!no_time) time.seconds = tr_trial_seconds(&tuned->state.best);
    cli_side_by_side_add(&self->best_times, &self->setup, tuned->workload, tuned->device, &time);
}

static void keep_log(tuner *self, const tr_path *path) {
    TR_EACH (const tr_path, known, self->logs)
        if (strcmp(known->text, path->text) == 0) return;
    tr_buffer_append(&self->logs, path, sizeof *path);
}

static tr_status end_task(void *context, const tr_tuned_task *tuned, tr_status status,
                          const tr_error *why) {
    tuner *self = context;
    const tr_task *task = &tuned->task;
    const tr_tune_state *state = &tuned->state;
    if (!self->args->text[OPT_QUIET] && state->legal) cli_progress_finish(&self->progress, state);
    if (status && status != TR_ERR_ILLEGAL) return status;
    const cli_device_name name =
        cli_name_device(task->target.board, cli_setup_hw_label(&self->setup, tuned->device));
    if (status && cli_tuned_models_have(&self->models, &task->workload)) {
        cli_say("note: the host computes %s for %s: %s", task->workload.name, name.text, why->text);
        keep_best_time(self, tuned, CLI_ON_HOST);
        return TR_OK;
    }
    keep_best_time(self, tuned, status ? "cannot run" : state->has_best ? NULL : "failed");
    cli_report_add(&self->report, describe_result(self, tuned));
    cli_tuned_models_count(&self->models, tuned);
    if (state->has_best) keep_log(self, &tuned->logs.best);
    if (status)
        cli_say("error: %s on %s: %s", task->workload.name, name.text, why->text);
    else if (!state->has_best)
        cli_say("error: %s on %s: no config worked; %s has the errors, and --fresh tries again",
                task->workload.name, name.text, tuned->logs.trials.text);
    if (state->faults)
        cli_replay_offer_trial(task, state->first_fault, &self->setup.devices[tuned->device].spec);
    self->failed |= !state->has_best || state->faults;
    return TR_OK;
}

static void report_lost_target(void *context, const tr_error *why) {
    cli_say("error: %s. No board is left; the same command goes on from here", why->text);
    ((tuner *)context)->failed = true;
}

static tr_status read_operands(tuner *self, tr_error *err) {
    cli_args devices = *self->args;
    for (size_t i = 0; i < devices.operand_count; i++) {
        const char *operand = devices.operands[i];
        tr_buffer *workloads = &self->setup.workloads;
        TR_TRY(tr_names_model(operand)
                   ? cli_tuned_models_add(&self->models, operand, workloads, err)
                   : tr_resolve_workloads(operand, &cli_notes, workloads, err));
    }
    devices.operand_count = 0;
    return cli_setup_tasks(&devices, &self->setup, err);
}

static tr_status tune_all(tuner *self, tr_error *err) {
    const cli_args *args = self->args;
    tr_tune_options options = {.trials = (uint64_t)args->number[OPT_TRIALS],
                               .early_stopping = (uint64_t)args->number[OPT_EARLY_STOPPING],
                               .seed = (uint64_t)args->number[OPT_SEED],
                               .repeats = cli_repeats(args),
                               .notes = &cli_notes,
                               .progress = args->text[OPT_QUIET] ? NULL : show_progress,
                               .context = self};
    tr_path program;
    TR_TRY(tr_process_own_path(&program, err));
    if (args->text[OPT_TUNER])
        TR_TRY(tr_strategy_find(args->text[OPT_TUNER], &options.strategy, err));
    if (args->log_count > 1) return TR_FAIL(err, TR_ERR_INPUT, "tune takes one --log");
    if (args->log_count) TR_TRY(tr_file_check_writable(args->logs[0], err));
    TR_TRY(read_operands(self, err));
    setenv("OPENBLAS_NUM_THREADS", "1", false); /* The workers already fill the processors. */
    const char *const command[] = {program.text, TR_WORKER_COMMAND, NULL};
    const cli_setup *setup = &self->setup;
    const tr_tune_request request = {
        .devices = setup->devices,
        .device_count = setup->device_count,
        .workloads = TR_ITEMS(setup->workloads, tr_workload),
        .workload_count = TR_LENGTH(setup->workloads, tr_workload),
        .log = args->text[OPT_LOG],
        .network = args->operand_count == 1 ? cli_tuned_models_name(&self->models) : NULL,
        .fresh = args->text[OPT_FRESH] != NULL,
        .worker_command = command,
        .jobs = (size_t)args->number[OPT_JOBS],
        .options = options,
        .task_begins = begin_task,
        .task_ends = end_task,
        .target_lost = report_lost_target};
    tr_tuned_task tuned;
    TR_TRY(tr_tune(&request, &tuned, err));
    return self->failed ? CLI_FAIL_REPORTED(err, TR_ERR_MISMATCH) : TR_OK;
}

static void print_tables(tuner *self) {
    cli_report_add_totals(&self->report, &totals);
    cli_report_finish(&self->report);
    if (cli_prints_table(self->args) &&
        cli_side_by_side_devices(&self->best_times, &self->setup) > 1) {
        printf("\n");
        cli_side_by_side_finish(&self->best_times, &self->setup);
    }
    cli_side_by_side_free(&self->best_times);
}

/* Without --log, nothing else tells the user which file to give to `run`. */
static void name_logs(const tuner *self) {
    if (self->args->log_count || self->args->text[OPT_QUIET]) return;
    cli_results_flush(); /* So that the line follows the table in a shared pipe. */
    TR_EACH (const tr_path, path, self->logs)
        cli_say("The best configs are in %s; give that file as --log to use them.", path->text);
}

static tr_status tune(const cli_args *args, tr_error *err) {
    tuner self = {.args = args, .report = CLI_REPORT(args, columns)};
    const tr_status status = tune_all(&self, err);
    print_tables(&self);
    if (!status) cli_tuned_models_print(&self.models, args, &self.setup);
    name_logs(&self);
    tr_buffer_free(&self.logs);
    cli_tuned_models_free(&self.models);
    cli_setup_free(&self.setup);
    return status;
}

const cli_command cli_tune = {.name = "tune",
                              .usage = "WORKLOAD...",
                              .summary = "Finds the fastest exact config of each workload",
                              .details = "Appends each trial to FILE.trials, resumes from it, and "
                                         "merges the best into FILE, which is --log\n"
                                         "or else BOARD.OP.log. Each distinct layer of a model is "
                                         "tuned once, into BOARD.MODEL.log.\n" CLI_WORKLOAD_HELP,
                              .example = "resnet-18.C10 --tuner random --trials 100",
                              .options = {OPT_TUNER, OPT_TRIALS, OPT_EARLY_STOPPING, OPT_TIMEOUT,
                                          OPT_FRESH, OPT_TVM_COMPATIBLE, OPT_LOG, REPEAT_OPTIONS,
                                          RTL_OPTIONS, FARM_OPTIONS},
                              .min_operands = 1,
                              .max_operands = SIZE_MAX,
                              .takes_several_hw = true,
                              .run = tune};
