#include <string.h>

#include "base/json.h"
#include "base/process.h"
#include "base/text.h"
#include "cli/common/console.h"
#include "cli/common/table.h"
#include "cli/extras/seismic/commands.h"
#include "cli/extras/seismic/experiment.h"
#include "extras/seismic/experiment/timings.h"

static const cli_column columns[] = {{"attr", "attr", CELL_TEXT},
                                     {"env", "env", CELL_TEXT},
                                     {"device", "device", CELL_TEXT},
                                     {"threads", "threads", CELL_COUNT},
                                     {"correct", "correct", CELL_TEXT},
                                     {"seconds", "ms", CELL_MILLISECONDS},
                                     {"mean_error", "mean error", CELL_SCIENTIFIC},
                                     {"std_error", "deviation", CELL_SCIENTIFIC},
                                     {"max_error", "maximum", CELL_SCIENTIFIC},
                                     {"max_relative_error", "relative", CELL_SCIENTIFIC},
                                     {"config", NULL, CELL_TEXT},
                                     {"error", NULL, CELL_TEXT}};

typedef struct {
    const cli_args *args;
    tr_attribute_list attributes;
    tr_buffer jobs, label, failed;
    tr_path program;
    cJSON *rows;
    cli_report report;
} timing_run;

/* The row is the child's last line of JSON. Whatever else it printed is passed on. */
static cJSON *run_timer(const timing_run *self, const tr_module_job *job) {
    char *word = tr_module_job_format(job);
    const char *const command[] = {self->program.text, CLI_TIMER_COMMAND, word, NULL};
    tr_buffer output = {0};
    tr_error cause = {"its process crashed, or a call overran --timeout"};
    bool succeeded = false;
    tr_process_run(command, NULL, &output, &succeeded, &cause);
    cJSON *row = NULL;
    for (char *rest = output.data, *line; (line = tr_text_split(&rest, '\n'));) {
        cJSON *parsed =
            succeeded && *line == '{' ? tr_json_line_parse(line, strlen(line), false) : NULL;
        if (parsed) {
            cJSON_Delete(row);
            row = parsed;
        } else if (*line) {
            cli_say("%s", line);
        }
    }
    tr_buffer_free(&output);
    cJSON_free(word);
    if (row) return row;
    row = tr_timing_row(job);
    cJSON_AddStringToObject(row, "error", cause.text);
    return row;
}

static void time_module(timing_run *self, const tr_module_job *job) {
    char name[64];
    snprintf(name, sizeof name, "%s_%s", job->workload.op->name, tr_arch_name(job->arch));
    if (!self->args->text[OPT_QUIET]) cli_say("timing %s", name);
    cJSON *row = run_timer(self, job);
    const bool correct = tr_json_get(row, "timings") != NULL;
    cJSON_AddBoolToObject(row, "correct", correct);
    if (!correct) {
        cli_say("error: %s: %s", name, tr_json_get_text(row, "error"));
        tr_buffer_list(&self->failed, name);
    }
    cli_report_add(&self->report, cJSON_Duplicate(row, true));
    cJSON_AddItemToArray(self->rows, row);
}

/* A log without a module is an operator that failed to build, which gets a row too. */
static tr_status list_jobs(timing_run *self, const tr_volume *volume, tr_module_job *job,
                           tr_error *err) {
    for (size_t i = 0; self->attributes[i]; i++) {
        job->workload = tr_attribute_workload(self->attributes[i], *volume);
        for (job->arch = 0; job->arch < TR_ARCH_COUNT; job->arch++) {
            tr_path module, log;
            TR_TRY(tr_module_job_path(job, "", ".so", &module, err));
            TR_TRY(tr_module_job_path(job, "logs/", "_stdout.log", &log, err));
            if (tr_path_exists(module.text) || tr_path_exists(log.text))
                tr_buffer_append(&self->jobs, job, sizeof *job);
        }
    }
    TR_TRY(tr_buffer_status(&self->jobs, err));
    return self->jobs.size ? TR_OK
                           : TR_FAIL(err, TR_ERR_INPUT, "%s has no such modules", job->build.text);
}

static tr_status time_all(timing_run *self, tr_error *err) {
    const cli_args *args = self->args;
    tr_scope scope;
    if (args->text[OPT_DEVICE] || args->text[OPT_THREADS])
        return TR_FAIL(err, TR_ERR_INPUT,
                       "a module's device and threads are fixed when it is built");
    TR_TRY(tr_process_own_path(&self->program, err));
    TR_TRY(tr_read_operators(args->text[OPT_OPERATORS] ? args->text[OPT_OPERATORS] : "all",
                             self->attributes, err));
    TR_TRY(tr_scope_read(args->text[OPT_SCOPES], args->text[OPT_EXPERIMENT_ID], &scope, err));
    const tr_series builds = tr_scope_builds(&scope), runs = tr_scope_runs(&scope);
    tr_module_job job = {.seed = (uint64_t)args->number[OPT_SEED],
                         .timeout_seconds = (uint64_t)args->number[OPT_MODULE_TIMEOUT],
                         .repeat = (uint32_t)args->number[OPT_TIMINGS]};
    uint32_t build = (uint32_t)args->number[OPT_BUILD], number;
    TR_TRY(tr_series_find(&builds, &build, &self->label, err));
    TR_TRY(tr_series_path(&builds, build, &job.build, err));
    TR_TRY(list_jobs(self, &scope.volume, &job, err));

    tr_path results;
    tr_buffer_printf(&self->label, "_build-%u", build);
    TR_TRY(tr_series_add(&runs, tr_buffer_text(&self->label), &number, err));
    TR_TRY(tr_series_path(&runs, number, &results, err));
    if (!args->text[OPT_QUIET]) cli_say("%s: %s", results.text, tr_buffer_text(&self->label));
    TR_EACH (tr_module_job, each, self->jobs) {
        time_module(self, each);
        /* After each, so that an interruption loses nothing. */
        TR_TRY(tr_timings_write(self->rows, job.repeat, results.text, err));
    }
    return self->failed.size
               ? TR_FAIL(err, TR_ERR_MISMATCH, "failed: %s", tr_buffer_text(&self->failed))
               : TR_OK;
}

static tr_status run(const cli_args *args, tr_error *err) {
    timing_run self = {
        .args = args, .rows = cJSON_CreateArray(), .report = CLI_REPORT(args, columns)};
    const tr_status status = time_all(&self, err);
    cli_report_finish(&self.report);
    cJSON_Delete(self.rows);
    tr_buffer_free(&self.jobs);
    tr_buffer_free(&self.label);
    tr_buffer_free(&self.failed);
    return status;
}

const cli_command cli_experiment_run = {
    .name = "experiment run",
    .usage = "[-b N]",
    .summary = "Validates and times a build's modules",
    .details = "Writes experiments/results/ID/RunNN.csv, and prints each module's fastest time and "
               "its errors\n"
               "against the reference. A module that fails is a row of -1.",
    .example = "-b 2 --repeat 10",
    .options = {OPT_SCOPES, OPT_EXPERIMENT_ID, OPT_OPERATORS, OPT_MODULE_TIMEOUT, OPT_BUILD,
                OPT_TIMINGS},
    .common = {OPT_SEED, OPT_JSON, OPT_CSV, OPT_QUIET},
    .run = run};
