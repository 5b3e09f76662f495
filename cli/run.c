#include "cli/command.h"
#include "cli/console.h"
#include "cli/report.h"
#include "cli/setup.h"
#include "cli/trial_row.h"
#include "driver/workload/npy.h"

static const cli_column columns[] = {{"workload", "workload", CELL_TEXT},
                                     {"device", "device", CELL_TEXT},
                                     {"correct", "exact", CELL_TEXT},
                                     {"cycles", "cycles", CELL_COUNT},
                                     {"seconds", "ms", CELL_MILLISECONDS},
                                     {"macs", NULL, CELL_COUNT},
                                     {"gops", "GOPS", CELL_DECIMAL},
                                     {"utilization", "busy", CELL_PERCENT},
                                     {"index", "index", CELL_TEXT},
                                     {"knobs", NULL, CELL_TEXT},
                                     {"config", "knobs", CELL_TEXT},
                                     {"predicted", NULL, CELL_TEXT},
                                     {"source", NULL, CELL_TEXT},
                                     {"tuned_on", NULL, CELL_TEXT},
                                     {"error", NULL, CELL_TEXT}};

typedef struct {
    const cli_args *args;
    cli_setup setup;
    tr_device devices[CLI_MAX_DEVICES];
    cli_report report;
    tr_problem problem;
    tr_tensor output;
    bool failed;
} runner;

static tr_status prepare_problem(runner *self, const tr_workload *workload, tr_error *err) {
    if (self->output.data) return TR_OK;
    TR_TRY(cli_make_problem(self->args, workload, &self->problem, err));
    self->output = self->problem.tensors[TR_OUTPUT];
    return tr_tensor_allocate(&self->output, err);
}

static void drop_problem(runner *self) {
    tr_problem_free(&self->problem);
    tr_tensor_free(&self->output);
}

static tr_status run_choice(runner *self, const tr_choice *choice, size_t which, tr_error *err) {
    const tr_task *task = &choice->task;
    tr_device *device = &self->devices[which];
    tr_trial trial = {.error_number = TR_TRIAL_ILLEGAL, .error = choice->error};
    if (!choice->status) {
        TR_TRY(prepare_problem(self, &task->workload, err));
        if (!device->self)
            TR_TRY(tr_device_open(&self->setup.specs[which], &cli_notes, device, err));
        if (!self->args->text[OPT_QUIET]) cli_show_status(task->workload.name);
        TR_TRY(device->backend->load(device->self, task, &self->problem, err));
        tr_trial_run(device, task, &self->problem, &choice->config, cli_repeats(self->args),
                     &self->output, &trial);
    }
    cJSON *row = cli_trial_row(task, choice->status ? NULL : &trial, trial.error.text);
    cJSON_AddStringToObject(row, "source", choice->source);
    if (*choice->tuned_on) cJSON_AddStringToObject(row, "tuned_on", choice->tuned_on);
    cli_report_add(&self->report, row);
    if (trial.error_number)
        cli_say("error: %s on %s: %s", task->workload.name, task->target.board, trial.error.text);
    self->failed |= trial.error_number != TR_TRIAL_OK;
    return TR_OK;
}

static tr_status run_all(runner *self, tr_error *err) {
    const cli_setup *setup = &self->setup;
    TR_TRY(cli_setup_choices(self->args, &self->setup, err));
    for (size_t workload = 0; workload < TR_LENGTH(setup->workloads, tr_workload); workload++) {
        drop_problem(self);
        for (size_t device = 0; device < setup->device_count; device++)
            TR_TRY(run_choice(self, &setup->choices[workload * setup->device_count + device],
                              device, err));
    }
    if (self->failed) return TR_FAIL(err, TR_ERR_MISMATCH, "%s", "");
    const char *path = self->args->text[OPT_OUTPUT];
    return path ? tr_npy_write(path, &self->output, err) : TR_OK;
}

static tr_status run(const cli_args *args, tr_error *err) {
    runner self = {.args = args, .report = CLI_REPORT(args, columns)};
    const tr_status status = run_all(&self, err);
    cli_report_finish(&self.report);
    for (size_t i = 0; i < TR_COUNT(self.devices); i++)
        tr_device_close(&self.devices[i]);
    drop_problem(&self);
    cli_setup_free(&self.setup);
    return status;
}

const cli_command cli_run = {
    .name = "run",
    .usage = "WORKLOAD...",
    .summary = "Runs, checks and times workloads on every device",
    .details = "The config is the one from --index or --knobs, the best in --log, or else the one "
               "that the timing\n"
               "model ranks first.\n" CLI_WORKLOAD_HELP,
    .example = "resnet-18.C2 --knobs tile_h=8,tile_w=56,tile_co=2,oc_nthread=2",
    .options = CONFIG_OPTIONS | TENSOR_OPTIONS | REPEAT_OPTIONS | RTL_OPTIONS | OPTION(WAVE),
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = run};
