#include <string.h>

#include "base/clock.h"
#include "base/process.h"
#include "base/text.h"
#include "cli/common/console.h"
#include "cli/common/table.h"
#include "cli/extras/seismic/commands.h"
#include "cli/extras/seismic/experiment.h"
#include "extras/seismic/experiment/profiles.h"

enum { MAX_QUOTED_LOG_BYTES = 16 << 20 };

static const cli_column columns[] = {{"build", "build", CELL_COUNT},
                                     {"spec", "spec", CELL_TEXT},
                                     {"operator", "operator", CELL_TEXT},
                                     {"arch", "arch", CELL_TEXT},
                                     {"device", "device", CELL_TEXT},
                                     {"built", "built", CELL_TEXT},
                                     {"build_seconds", "seconds", CELL_DECIMAL},
                                     {"module", NULL, CELL_TEXT},
                                     {"error", NULL, CELL_TEXT}};

typedef struct {
    const cli_args *args;
    tr_build_settings settings;
    tr_buffer failed;
    uint32_t number;
    tr_path program;
    cli_report report;
} build;

/* Replaces the error by the builder's last message, if it has one, and names its log. */
static void explain_failure(const char *log, tr_error *err) {
    static const char prefix[] = "error: ";
    const tr_error ending = *err;
    const char *cause = ending.text;
    tr_buffer text = {0};
    tr_file_read(log, MAX_QUOTED_LOG_BYTES, &text, NULL);
    for (char *rest = text.data, *line; (line = tr_text_split(&rest, '\n'));)
        if (strncmp(line, prefix, strlen(prefix)) == 0) cause = line + strlen(prefix);
    tr_error_set(err, "%.600s; see %s", cause, log);
    tr_buffer_free(&text);
}

static tr_status run_builder(const build *self, const tr_module_job *job, tr_path *module,
                             tr_error *err) {
    tr_path output, errors;
    TR_TRY(tr_module_job_path(job, "", ".so", module, err));
    TR_TRY(tr_module_job_path(job, "logs/", "_stdout.log", &output, err));
    TR_TRY(tr_module_job_path(job, "logs/", "_stderr.log", &errors, err));
    char *word = tr_module_job_format(job);
    if (!word) return TR_NO_MEMORY(err);
    const char *const command[] = {self->program.text, CLI_BUILDER_COMMAND, word, NULL};
    const tr_status status = tr_process_run_logged(command, output.text, errors.text, err);
    cJSON_free(word);
    if (status) explain_failure(errors.text, err);
    return status;
}

static void build_module(build *self, const tr_module_job *job) {
    char name[64];
    snprintf(name, sizeof name, "%s_%s", job->workload.op->name, tr_arch_name(job->arch));
    if (!self->args->text[OPT_QUIET]) cli_say("building %s", name);
    const double start = tr_clock_steady();
    tr_path module;
    tr_error cause;
    const bool built = run_builder(self, job, &module, &cause) == TR_OK;
    cJSON *row = cJSON_CreateObject();
    tr_json_add_count(row, "build", self->number);
    cJSON_AddStringToObject(row, "spec", self->settings.spec);
    cJSON_AddStringToObject(row, "operator", job->workload.op->name);
    cJSON_AddStringToObject(row, "arch", tr_arch_name(job->arch));
    cJSON_AddStringToObject(row, "device", job->device);
    cJSON_AddBoolToObject(row, "built", built);
    cJSON_AddNumberToObject(row, "build_seconds", tr_clock_steady() - start);
    cJSON_AddStringToObject(row, built ? "module" : "error", built ? module.text : cause.text);
    cli_report_add(&self->report, row);
    if (built) return;
    cli_say("error: %s: %s", name, cause.text);
    tr_buffer_list(&self->failed, name);
}

static tr_status build_all(build *self, tr_error *err) {
    const cli_args *args = self->args;
    const tr_build_request request = {
        args->text[OPT_PROFILES],
        args->text[OPT_SCHEDULER],
        {(int)args->number[OPT_CPU_PROFILE], (int)args->number[OPT_GPU_PROFILE]},
        (int)args->number[OPT_ANSOR_PROFILE],
        (uint64_t)args->number[OPT_MODULE_TRIALS]};
    tr_scope scope;
    tr_attribute_list attributes;
    if (args->text[OPT_DEVICE])
        return TR_FAIL(err, TR_ERR_INPUT, "-c and -g choose the devices here, not -d");
    TR_TRY(tr_process_own_path(&self->program, err));
    TR_TRY(tr_read_operators(args->text[OPT_OPERATORS], attributes, err));
    TR_TRY(tr_scope_read(args->text[OPT_SCOPES], args->text[OPT_EXPERIMENT_ID], &scope, err));
    TR_TRY(tr_build_settings_choose(&scope, &request, &cli_notes, &self->settings, err));

    const tr_series builds = tr_scope_builds(&scope);
    tr_module_job job = {.seed = (uint64_t)args->number[OPT_SEED],
                         .timeout_seconds = (uint64_t)args->number[OPT_MODULE_TIMEOUT],
                         .threads = (uint32_t)args->number[OPT_THREADS],
                         .scheduler = self->settings.scheduler,
                         .trials = self->settings.trials};
    tr_path logs;
    TR_TRY(tr_series_add(&builds, self->settings.spec, &self->number, err));
    TR_TRY(tr_series_path(&builds, self->number, &job.build, err));
    TR_TRY(tr_path_format(&logs, err, "%s/logs", job.build.text));
    TR_TRY(tr_folder_make(logs.text, err));
    if (!args->text[OPT_QUIET]) cli_say("%s: %s", job.build.text, self->settings.spec);
    for (size_t i = 0; attributes[i]; i++) {
        job.workload = tr_attribute_workload(attributes[i], scope.volume);
        for (job.arch = 0; job.arch < TR_ARCH_COUNT; job.arch++) {
            memcpy(job.device, self->settings.devices[job.arch], sizeof job.device);
            if (*job.device) build_module(self, &job);
        }
    }
    return self->failed.size
               ? TR_FAIL(err, TR_ERR_DEVICE, "not built: %s", tr_buffer_text(&self->failed))
               : TR_OK;
}

static tr_status run(const cli_args *args, tr_error *err) {
    build self = {.args = args, .report = CLI_REPORT(args, columns)};
    const tr_status status = build_all(&self, err);
    cli_report_finish(&self.report);
    tr_buffer_free(&self.failed);
    return status;
}

const cli_command cli_experiment_build = {
    .name = "experiment build",
    .usage = "[-c N] [-g N] [-s SCHEDULER]",
    .summary = "Builds a scope's seismic attributes as shared objects",
    .details =
        "Writes experiments/modules/ID/BuildNN/OPERATOR_ARCH.so, with each builder's output in "
        "logs/.\n"
        "Without --operators: envelope, inst-phase, cos-inst-phase, relative-amplitude-change,\n"
        "amplitude-acceleration and inst-bandwidth.",
    .example = "-c 1 -g 0 -s ansor -a 0",
    .options = {OPT_SCOPES, OPT_PROFILES, OPT_CPU_PROFILE, OPT_GPU_PROFILE, OPT_SCHEDULER,
                OPT_ANSOR_PROFILE, OPT_EXPERIMENT_ID, OPT_OPERATORS, OPT_MODULE_TRIALS,
                OPT_MODULE_TIMEOUT},
    .common = {OPT_SEED, OPT_JOBS, OPT_THREADS, OPT_JSON, OPT_CSV, OPT_QUIET},
    .run = run};
