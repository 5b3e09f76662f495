#include "extras/suite/export.h"
#include "cli/common/clashes.h"
#include "cli/common/console.h"
#include "cli/extras/suite/commands.h"
#include "cli/extras/suite/planned.h"
#include "extras/suite/suite.h"

typedef tr_status exporter(tr_suite *suite, const tr_export_request *request, cJSON **plan,
                           tr_error *err);

static tr_status write_plan(const char *path, const cJSON *plan, tr_error *err) {
    tr_buffer text = {0};
    tr_json_format_indented(&text, plan);
    if (path) return tr_file_save(path, &text, err);
    const tr_status status = tr_buffer_status(&text, err);
    if (!status) puts(text.data);
    tr_buffer_free(&text);
    return status;
}

static tr_status refuse_suite_clashes(const cli_args *args, const tr_suite *suite, tr_error *err) {
    TR_EACH (const char *, file, suite->files)
        TR_TRY(cli_refuse_overwriting(args, OPT_OUTPUT_FILE, "the suite's", *file, err));
    return tr_buffer_status(&suite->files, err);
}

static tr_status export_with(exporter *make_plan, const cli_args *args, tr_error *err) {
    const char *const *text = args->text;
    const tr_export_request request = {text[OPT_PRESETS], text[OPT_TARGET_DEVICE_NAMES],
                                       text[OPT_SHARD_COUNT]};
    tr_suite suite = {0};
    cJSON *plan = NULL;
    if (text[OPT_DEVICE] || text[OPT_HW] || text[OPT_PORTABLE])
        return TR_FAIL(err, TR_ERR_INPUT,
                       "the suite gives the devices and their options; --target_device_names picks "
                       "among them");
    tr_status status = tr_suite_read(text[OPT_SUITE], &cli_notes, &suite, err);
    for (size_t i = 0; !status && i < tr_suite_length(&suite); i++)
        status = cli_planned_check(tr_suite_at(&suite, i), err);
    if (!status) status = refuse_suite_clashes(args, &suite, err);
    if (!status) status = make_plan(&suite, &request, &plan, err);
    if (!status) status = write_plan(text[OPT_OUTPUT_FILE], plan, err);
    cJSON_Delete(plan);
    tr_suite_free(&suite);
    return status;
}

static tr_status export_execution(const cli_args *args, tr_error *err) {
    return export_with(tr_export_execution, args, err);
}

static tr_status export_compilation(const cli_args *args, tr_error *err) {
    return export_with(tr_export_compilation, args, err);
}

const cli_command cli_export_execution = {
    .name = "export execution",
    .usage = "",
    .summary = "Writes a suite's run configs as a plan, by device and shard",
    .details = "`run --plan` runs a shard, and `merge` joins the results. The shipped suite has "
               "the presets\n"
               "smoke, regression, boards, cpu and gpu.",
    .example = "--presets regression --shard_count rtl=3 --output plan.json",
    .options = {OPT_SUITE, OPT_PRESETS, OPT_TARGET_DEVICE_NAMES, OPT_SHARD_COUNT, OPT_OUTPUT_FILE},
    .common = {OPT_HELP},
    .run = export_execution};

const cli_command cli_export_compilation = {
    .name = "export compilation",
    .usage = "",
    .summary = "Writes a suite's modules as a plan for compile statistics",
    .details = "`compile --plan` builds them. The presets are comp-stats and comp-stats-large.",
    .example = "--presets comp-stats --output modules.json",
    .options = {OPT_SUITE, OPT_PRESETS, OPT_OUTPUT_FILE},
    .common = {OPT_HELP},
    .run = export_compilation};
