#include <string.h>

#include "base/clock.h"
#include "base/file.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/explain.h"
#include "cli/gate.h"
#include "cli/report.h"
#include "cli/setup.h"
#include "cli/side_by_side.h"
#include "cli/trial_row.h"
#include "driver/backend/accelerator.h"
#include "driver/workload/npy.h"
#include "driver/workload/operators.h"
#include "sim/timing/trace.h"
#include "tuner/measure/batch.h"

static const cli_column columns[] = {
    {"workload", "workload", CELL_TEXT},  {"device", "device", CELL_TEXT},
    {"correct", "exact", CELL_TEXT},      {"cycles", "cycles", CELL_COUNT},
    {"seconds", "ms", CELL_MILLISECONDS}, {"macs", NULL, CELL_COUNT},
    {"gops", "GOPS", CELL_DECIMAL},       {"utilization", "busy", CELL_PERCENT},
    {"index", "index", CELL_TEXT},        {"knobs", NULL, CELL_TEXT},
    {"config", "knobs", CELL_TEXT},       {"predicted", NULL, CELL_TEXT},
    {"source", NULL, CELL_TEXT},          {"tuned_on", NULL, CELL_TEXT},
    {"error", NULL, CELL_TEXT},           {"baseline_cycles", "baseline", CELL_COUNT},
    {"change", "change", CELL_PERCENT},   {"case", NULL, CELL_TEXT},
    {"portable", NULL, CELL_TEXT},        {"fingerprint", NULL, CELL_TEXT},
    {"shape", NULL, CELL_TEXT},           {"uri", NULL, CELL_TEXT}};

typedef struct {
    const cli_args *args;
    cli_setup setup;
    tr_device devices[CLI_MAX_DEVICES];
    tr_batch farms[CLI_MAX_DEVICES];
    cli_report report;
    cli_side_by_side side_by_side; /* In place of the report, if it is wanted. */
    tr_problem problem;
    tr_tensor output;
    cli_gate gate;
    tr_trace trace;
    tr_buffer explanations; /* Printed after the table. */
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

static tr_status trace_plan(runner *self, const tr_plan *plan, const char *title, tr_error *err) {
    const size_t count = tr_plan_length(plan);
    for (size_t index = 0; index < count; index++) {
        char numbered[320];
        snprintf(numbered, sizeof numbered, "%s, slice %zu of %zu", title, index + 1, count);
        const tr_stream stream = tr_plan_stream(plan, index);
        TR_TRY(tr_trace_add(&self->trace, &stream, count > 1 ? numbered : title, err));
    }
    return TR_OK;
}

static tr_status explain_plan(runner *self, const tr_workload *workload, const tr_plan *plan,
                              const char *title, uint64_t measured, cJSON *row, tr_error *err) {
    const size_t count = tr_plan_length(plan);
    const tr_hw *hw = &tr_plan_slice(plan, 0)->program.isa.hw;
    const uint64_t useful_macs = tr_workload_useful_macs(workload);
    tr_causes causes = {0};
    for (size_t index = 0; index < count; index++) {
        const tr_stream stream = tr_plan_stream(plan, index);
        tr_causes own;
        TR_TRY(tr_timing_explain(&stream, &own, err));
        tr_causes_add(&causes, &own, hw);
    }
    if (self->args->text[OPT_JSON]) {
        cJSON *explanation = cli_explain_json(&causes, useful_macs, hw);
        tr_json_add_count(explanation, "slices", count);
        cJSON_AddItemToObject(row, "explain", explanation);
    } else {
        char counted[320];
        snprintf(counted, sizeof counted, "%s, in %zu slices", title, count);
        cli_explain_text(&self->explanations, count > 1 ? counted : title, measured, &causes,
                         useful_macs, hw);
    }
    return TR_OK;
}

static tr_status show_why(runner *self, const tr_choice *choice, const tr_trial *trial, cJSON *row,
                          tr_error *err) {
    if (trial->error_number || !tr_target_is_accelerator(&choice->task.target) ||
        (!self->args->text[OPT_TRACE] && !self->args->text[OPT_EXPLAIN]))
        return TR_OK;
    char title[256];
    snprintf(title, sizeof title, "%s on %s", choice->task.workload.name,
             choice->task.target.board);
    tr_plan plan = {0};
    tr_status status = tr_accelerator_compile(&choice->task, &choice->config, &plan, err);
    if (!status && self->args->text[OPT_TRACE]) status = trace_plan(self, &plan, title, err);
    if (!status && self->args->text[OPT_EXPLAIN])
        status = explain_plan(self, &choice->task.workload, &plan, title, trial->report.cycles, row,
                              err);
    tr_plan_free(&plan);
    return status;
}

/* A farm gets all its jobs at once, so that each of its workers takes one. */
static tr_status open_farm(runner *self, size_t which, tr_error *err) {
    const cli_args *args = self->args;
    cli_setup *setup = &self->setup;
    const tr_foreign_target *offer = setup->offers[which];
    if (cli_has_tensor_files(args))
        return TR_FAIL(err, TR_ERR_INPUT,
                       "tensor files do not travel to %s; its workers make their data from --seed",
                       setup->specs[which].uri);
    const tr_pool_request request = {.target = &setup->targets[which],
                                     .specs = &setup->specs[which],
                                     .offers = &offer,
                                     .count = 1,
                                     .access = cli_farm_access(args),
                                     .jobs = (size_t)args->number[OPT_JOBS],
                                     .notes = &cli_notes};
    TR_TRY(tr_resolve_pool(&request, &self->farms[which].pool, err));
    for (size_t i = 0; i < TR_LENGTH(setup->workloads, tr_workload); i++) {
        const size_t tag = i * setup->device_count + which;
        const tr_choice *choice = &setup->choices[tag];
        if (choice->status) continue;
        tr_job job = {.build = choice->task.target.build,
                      .workload = choice->task.workload,
                      .index = tr_space_index(&choice->task.space, &choice->config),
                      .seed = (uint64_t)args->number[OPT_SEED],
                      .repeats = cli_repeats(args),
                      .tag = tag};
        job.repeats.time_limit = args->timeout_seconds;
        TR_TRY(tr_batch_add(&self->farms[which], &job, err));
    }
    return TR_OK;
}

static tr_status measure(runner *self, const tr_choice *choice, size_t which, tr_trial *trial,
                         tr_error *err) {
    const tr_task *task = &choice->task;
    tr_device *device = &self->devices[which];
    if (!self->args->text[OPT_QUIET]) cli_show_status(task->workload.name);
    if (self->farms[which].pool)
        return tr_batch_await(&self->farms[which], (size_t)(choice - self->setup.choices), trial,
                              err);
    TR_TRY(prepare_problem(self, &task->workload, err));
    if (!device->self) TR_TRY(tr_device_open(&self->setup.specs[which], &cli_notes, device, err));
    TR_TRY(device->backend->load(device->self, task, &self->problem, err));
    /* OpenBLAS's threads spin for a while after the reference, and would slow ours down. */
    if (strcmp(task->target.timing_lock, "cpu") == 0) tr_clock_await_quiet();
    tr_trial_run(device, task, &self->problem, &choice->config, cli_repeats(self->args),
                 &self->output, trial);
    return trial->link_lost ? TR_FAIL(err, TR_ERR_LINK, "%s", trial->error.text) : TR_OK;
}

static tr_status run_choice(runner *self, const tr_choice *choice, size_t which, tr_error *err) {
    const tr_task *task = &choice->task;
    tr_trial trial = {.error_number = TR_TRIAL_ILLEGAL, .error = choice->error};
    if (!choice->status) TR_TRY(measure(self, choice, which, &trial, err));
    cJSON *row = cli_trial_row(task, choice->status ? NULL : &trial, trial.error.text);
    cJSON_AddStringToObject(row, "uri", self->setup.specs[which].uri);
    cJSON_AddStringToObject(row, "source", choice->source);
    if (*choice->tuned_on) cJSON_AddStringToObject(row, "tuned_on", choice->tuned_on);
    cli_gate_judge(&self->gate, choice, &self->setup.specs[which], &self->problem, &trial, row);
    const tr_status status = show_why(self, choice, &trial, row, err);
    if (cli_side_by_side_wanted(self->args)) {
        cli_side_by_side_add(&self->side_by_side, choice, which, &trial);
        cJSON_Delete(row);
    } else {
        cli_report_add(&self->report, row);
    }
    return status;
}

static tr_status run_all(runner *self, tr_error *err) {
    const cli_setup *setup = &self->setup;
    const char *trace = self->args->text[OPT_TRACE];
    if (trace) TR_TRY(tr_file_check_writable(trace, err));
    TR_TRY(cli_setup_choices(self->args, &self->setup, err));
    if (trace || self->args->text[OPT_EXPLAIN])
        TR_TRY(cli_need_accelerator(setup, trace ? "--trace" : "--explain", err));
    TR_TRY(cli_gate_open(&self->gate, setup, err));
    bool has_farm = false;
    for (size_t device = 0; device < setup->device_count; device++) {
        has_farm = has_farm || setup->offers[device];
        if (setup->offers[device]) TR_TRY(open_farm(self, device, err));
    }
    if (self->args->text[OPT_TIMEOUT] && !has_farm)
        return TR_FAIL(err, TR_ERR_INPUT, "run takes --timeout only with a farm");
    for (size_t workload = 0; workload < TR_LENGTH(setup->workloads, tr_workload); workload++) {
        drop_problem(self);
        for (size_t device = 0; device < setup->device_count; device++)
            TR_TRY(run_choice(self, &setup->choices[workload * setup->device_count + device],
                              device, err));
    }
    if (trace) TR_TRY(tr_trace_write(&self->trace, trace, err));
    TR_TRY(cli_gate_finish(&self->gate, err));
    const char *path = self->args->text[OPT_OUTPUT];
    return path ? tr_npy_write(path, &self->output, err) : TR_OK;
}

static tr_status run(const cli_args *args, tr_error *err) {
    runner self = {.args = args,
                   .report = CLI_REPORT(args, columns),
                   .side_by_side.args = args,
                   .gate.args = args};
    const tr_status status = run_all(&self, err);
    cli_report_finish(&self.report);
    cli_side_by_side_finish(&self.side_by_side, self.setup.targets);
    fputs(tr_buffer_text(&self.explanations), args->text[OPT_CSV] ? stderr : stdout);
    tr_buffer_free(&self.explanations);
    tr_trace_free(&self.trace);
    cli_gate_free(&self.gate);
    for (size_t i = 0; i < TR_COUNT(self.devices); i++) {
        tr_device_close(&self.devices[i]);
        tr_batch_close(&self.farms[i]);
    }
    drop_problem(&self);
    cli_setup_free(&self.setup);
    return status;
}

const cli_command cli_run = {
    .name = "run",
    .usage = "WORKLOAD...",
    .summary = "Runs, checks and times workloads on every device",
    .details =
        "The config is the one from --index or --knobs, the best in --log, or else the one "
        "that the device's\n"
        "model ranks first. With several -d, the table has a column for each.\n" CLI_WORKLOAD_HELP,
    .example = "resnet-18.C2 --knobs tile_h=8,tile_w=56,tile_co=2,oc_nthread=2",
    .options = {CONFIG_OPTIONS, TENSOR_OPTIONS, REPEAT_OPTIONS, RTL_OPTIONS, OPTION(WAVE),
                OPTION(EXPLAIN), OPTION(TRACE), OPTION(BASELINE), OPTION(TOLERANCE), OPTION(JUNIT),
                OPTION(FAILURES), OPTION(TIMEOUT), FARM_OPTIONS},
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = run};
