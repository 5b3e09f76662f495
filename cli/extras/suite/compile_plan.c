/* `compile --plan`. */
#include <string.h>
#include <unistd.h>

#include "base/map.h"
#include "cli/common/console.h"
#include "cli/common/setup.h"
#include "cli/common/totals.h"
#include "cli/extras/jobs/jobs.h"
#include "cli/extras/suite/planned.h"
#include "extras/suite/module.h"

static const cli_column columns[] = {{"module", "module", CELL_TEXT},
                                     {"workload", NULL, CELL_TEXT},
                                     {"insn_count", "instructions", CELL_COUNT},
                                     {"code_bytes", "code bytes", CELL_COUNT},
                                     {"dram_bytes", "DRAM bytes", CELL_COUNT},
                                     {"read_bytes", NULL, CELL_COUNT},
                                     {"write_bytes", NULL, CELL_COUNT},
                                     {"uop_use", "uop", CELL_PERCENT},
                                     {"inp_use", "inp", CELL_PERCENT},
                                     {"wgt_use", "wgt", CELL_PERCENT},
                                     {"acc_use", "acc", CELL_PERCENT},
                                     {"model_cycles", "cycles", CELL_COUNT},
                                     CLI_SHARE_COLUMN,
                                     {"compile_seconds", "compile ms", CELL_MILLISECONDS},
                                     {"search_seconds", NULL, CELL_MILLISECONDS},
                                     {"slices", NULL, CELL_COUNT},
                                     {"config", NULL, CELL_TEXT},
                                     {"folder", NULL, CELL_TEXT},
                                     {"error", NULL, CELL_TEXT}};
static const cli_totals totals = {.name = "module",
                                  .measure = "model_cycles",
                                  .sums = {"insn_count", "code_bytes", "compile_seconds"}};

typedef struct {
    const cli_args *args;
    tr_suite suite;
    tr_map seen;
    tr_buffer jobs; /* Of cJSON *. */
    cli_report report, file;
    tr_path file_path;
    bool failed;
} builder;

static tr_status add_job(builder *self, const tr_run_config *config, tr_error *err) {
    cli_args args;
    tr_path folder;
    tr_device_spec spec = {.uri = tr_port_sim.name};
    tr_module_request request = {config->module_name, folder.text, &spec,
                                 .workload = &config->workload};
    TR_TRY(cli_planned_args(config, self->args, &args, err));
    TR_TRY(cli_read_hw(&args, &spec.hw, err));
    TR_TRY(cli_config_request(&args, &request.config, err));
    for (size_t i = 0; i < args.log_count; i++)
        if (access(args.logs[i], R_OK) != 0)
            return TR_FILE_FAIL(err, TR_ERR_INPUT, "read", args.logs[i]);
    TR_TRY(tr_path_format(&folder, err, "%s/%s", args.text[OPT_FOLDER],
                          tr_module_folder(config->module_name).text));
    spec.portable = args.text[OPT_PORTABLE] != NULL;
    spec.seed = (uint64_t)args.number[OPT_SEED];
    cJSON *job = cJSON_CreateObject();
    tr_module_describe(&request, job);
    return tr_buffer_add(&self->jobs, &job, sizeof(cJSON *), err);
}

static tr_status list_modules(builder *self, tr_error *err) {
    size_t others = 0;
    TR_EACH (const tr_run_config, config, self->suite.configs) {
        const char *name = config->module_name;
        if (tr_map_has(&self->seen, name, strlen(name))) continue;
        TR_TRY(tr_map_number(&self->seen, name, strlen(name), NULL, err));
        if (strcmp(config->backend, "accelerator") == 0 && !config->model)
            TR_TRY(add_job(self, config, err));
        else
            others++;
    }
    if (others)
        cli_say("note: %zu modules are networks, or are for a processor or a GPU; they are "
                "compiled when they run",
                others);
    return TR_OK;
}

static void describe_job(void *context, size_t number, cJSON *job) {
    const cJSON *member, *made = TR_ITEMS(((const builder *)context)->jobs, const cJSON *)[number];
    cJSON_ArrayForEach(member, made) {
        cJSON_AddItemToObject(job, member->string, cJSON_Duplicate(member, true));
    }
}

static tr_status take_result(void *context, size_t number, tr_status status, const cJSON *result,
                             tr_error *err) {
    builder *self = context;
    const cJSON *note, *notes = tr_json_get(result, "notes"),
                       *job = TR_ITEMS(self->jobs, const cJSON *)[number];
    cJSON_ArrayForEach(note, notes) {
        cli_say("note: %s", note->valuestring);
    }
    cJSON *row = cJSON_Duplicate(result, true);
    cJSON_DeleteItemFromObject(row, "notes");
    cJSON_DeleteItemFromObject(row, "failed");
    cJSON_AddStringToObject(row, "folder", tr_json_get_text(job, "folder"));
    if (status) {
        cJSON_AddStringToObject(row, "module", tr_json_get_text(job, "module"));
        cJSON_AddStringToObject(row, "workload", tr_json_get_text(job, "name"));
        cli_say("error: %s: %s", tr_json_get_text(job, "module"),
                tr_json_get_text(result, "error"));
        self->failed = true;
    }
    const tr_status written = cli_report_append(&self->file, row, err);
    cli_report_add(&self->report, row);
    return written;
}

/* If the file cannot be made, the folders that were made for it are removed again. */
static tr_status create_statistics(builder *self, const char *folder, tr_error *err) {
    TR_TRY(tr_path_format(&self->file_path, err, "%s/compile_stats.csv", folder));
    tr_buffer made = {0};
    tr_status status = tr_folder_make_parents(self->file_path.text, &made, err);
    if (!status) status = cli_report_create(&self->file, self->file_path.text, err);
    for (size_t i = TR_LENGTH(made, tr_path); status && i > 0; i--)
        (void)rmdir(TR_ITEMS(made, tr_path)[i - 1].text);
    tr_buffer_free(&made);
    return status;
}

static tr_status build_all(builder *self, tr_error *err) {
    const char *folder = self->args->text[OPT_FOLDER];
    if (self->args->text[OPT_DEVICE])
        return TR_FAIL(err, TR_ERR_INPUT, "modules are built without a device; leave -d out");
    TR_TRY(cli_planned_read(self->args, true, &self->suite, err));
    TR_TRY(list_modules(self, err));
    TR_TRY(create_statistics(self, folder, err));
    TR_TRY(cli_run_jobs(self->args,
                        (tr_job_batch){.kind = &tr_module_job,
                                       .job_count = TR_LENGTH(self->jobs, cJSON *),
                                       .describe = describe_job,
                                       .take = take_result,
                                       .context = self},
                        err));
    return self->failed ? CLI_FAIL_REPORTED(err, TR_ERR_MISMATCH) : TR_OK;
}

tr_status cli_compile_plan(const cli_args *args, tr_error *err) {
    builder self = {
        .args = args, .report = CLI_REPORT(args, columns), .file = CLI_REPORT(args, columns)};
    const tr_status status = build_all(&self, err);
    cli_report_add_totals(&self.report, &totals);
    cli_report_finish(&self.report);
    cli_report_finish(&self.file);
    TR_EACH (cJSON *, job, self.jobs)
        cJSON_Delete(*job);
    tr_buffer_free(&self.jobs);
    tr_map_free(&self.seen);
    tr_suite_free(&self.suite);
    return status;
}
