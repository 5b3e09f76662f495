#include "cli/layer/compile_bundle.h"

#include "base/file.h"
#include "cli/common/activity.h"
#include "cli/common/clashes.h"
#include "cli/common/console.h"
#include "cli/common/table.h"
#include "cli/layer/networks.h"
#include "driver/runtime/bundle.h"
#include "isa/hw_file.h"
#include "tuner/bundle.h"

static const cli_column columns[] = {{"network", "network", CELL_TEXT},
                                     {"bundle", "bundle", CELL_TEXT},
                                     {"bytes", "bytes", CELL_COUNT},
                                     {"hw_name", "name", CELL_TEXT},
                                     {"hardware", "hardware", CELL_TEXT},
                                     {"portable", "portable", CELL_TEXT},
                                     {"launches", "launches", CELL_COUNT},
                                     {"dram_bytes", "DRAM bytes", CELL_COUNT},
                                     {"constants_stay", "constants stay", CELL_TEXT},
                                     {"hw_name", NULL, CELL_TEXT}};

typedef struct {
    cli_network network;
    cli_setup setup;
    tr_bundle bundle;
} compilation;

static void report_bundle(const cli_args *args, const tr_bundle *bundle, const tr_target *target) {
    const tr_compiled *compiled = &bundle->compiled;
    uint64_t launches = 0;
    TR_EACH (const tr_network_step, step, compiled->steps)
        launches += step->kind == TR_STEP_LAUNCH;
    cli_report report = CLI_REPORT(args, columns);
    cJSON *row = cJSON_CreateObject();
    cJSON_AddStringToObject(row, "network", compiled->graph.name);
    cJSON_AddStringToObject(row, "bundle", args->text[OPT_FOLDER]);
    tr_json_add_count(row, "bytes", bundle->file.size);
    cJSON_AddStringToObject(row, "hardware", tr_hw_geometry(&compiled->hw).text);
    cJSON_AddStringToObject(row, "hw_name", target->hw_name.text);
    cJSON_AddBoolToObject(row, "portable", compiled->portable);
    tr_json_add_count(row, "launches", launches);
    tr_json_add_count(row, "dram_bytes", compiled->device_bytes);
    cJSON_AddBoolToObject(row, "constants_stay", compiled->constants_stay);
    cli_report_add(&report, row);
    cli_report_finish(&report);
}

static tr_status check_options(const cli_args *args, tr_error *err) {
    const char *model = args->operands[0], *path = args->text[OPT_FOLDER];
    if (tr_is_bundle_file(model))
        return TR_FAIL(err, TR_ERR_INPUT,
                       "%s is already compiled; give the model that it was made from", model);
    if (!path || !tr_path_has_suffix(path, ".tilerig"))
        return TR_FAIL(
            err, TR_ERR_INPUT,
            "%s is a network, which compiles to a bundle; name that with -o FILE.tilerig", model);
    if (args->text[OPT_OUTPUT])
        return TR_FAIL(err, TR_ERR_INPUT,
                       "--output is for single layers; a bundle holds its sample's result");
    TR_TRY(cli_refuse_overwriting(args, OPT_FOLDER, "the model", model, err));
    for (const cli_given *given = args->given; given < args->given + args->given_count; given++)
        if (given->option == OPT_LOG || given->option == OPT_INPUT || given->option == OPT_HW)
            TR_TRY(cli_refuse_overwriting(args, OPT_FOLDER, "the input", given->text, err));
    return tr_file_check_writable(path, err);
}

/* The bundle is read back before it is saved, so that no file is written that would be refused. */
static tr_status compile(compilation *self, const cli_args *args, tr_error *err) {
    cli_args without_operands = *args;
    without_operands.operand_count = 0;
    TR_TRY(check_options(args, err));
    TR_TRY(cli_network_read(&self->network, args, args->operands[0], err));
    TR_TRY(cli_setup_tasks(&without_operands, &self->setup, err));
    cli_activity activity;
    const tr_bundle_request request = {&self->network.model,
                                       &self->setup.devices->target,
                                       args->logs,
                                       args->log_count,
                                       &self->network.inputs,
                                       &cli_notes,
                                       &activity.steps,
                                       args->text[OPT_HW]};
    cli_activity_start(&activity, self->network.model.graph.name, args->text[OPT_QUIET] != NULL);
    const tr_status status = tr_bundle_compile(&request, &self->bundle.file, err);
    cli_activity_stop(&activity);
    TR_TRY(status);
    TR_TRY(tr_bundle_parse(&self->bundle, err));
    TR_TRY(tr_file_replace(args->text[OPT_FOLDER], self->bundle.file.data, self->bundle.file.size,
                           err));
    report_bundle(args, &self->bundle, &self->setup.devices[0].target);
    return TR_OK;
}

tr_status cli_compile_bundle(const cli_args *args, tr_error *err) {
    compilation self = {0};
    const tr_status status = compile(&self, args, err);
    tr_bundle_free(&self.bundle);
    cli_setup_free(&self.setup);
    cli_network_free(&self.network);
    return status;
}
