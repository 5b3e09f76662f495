#include <libgen.h>

#include "cli/common/console.h"
#include "cli/common/output_paths.h"
#include "cli/common/table.h"
#include "cli/extras/seismic/commands.h"
#include "extras/seismic/experiment/profiles.h"
#include "extras/seismic/operators/volume_keys.h"

static const cli_column columns[] = {
    {"id", "id", CELL_TEXT}, {"modules", "modules", CELL_TEXT}, {"results", "results", CELL_TEXT}};

static void print_scope(const cli_args *args, const tr_scope *scope) {
    if (!args->text[OPT_JSON] && !args->text[OPT_CSV]) {
        puts(scope->id);
        return;
    }
    cli_report report = CLI_REPORT(args, columns);
    cJSON *row = cJSON_CreateObject();
    cJSON_AddStringToObject(row, "id", scope->id);
    cJSON_AddStringToObject(row, "modules", scope->modules.text);
    cJSON_AddStringToObject(row, "results", scope->results.text);
    cli_report_add(&report, row);
    cli_report_finish(&report);
}

static tr_status create(const cli_args *args, tr_error *err) {
    const char *size = args->text[OPT_DATA_SIZE], *dtype = args->text[OPT_SCOPE_DTYPE];
    const char *profiles = args->text[OPT_PROFILES] ? args->text[OPT_PROFILES] : TR_USUAL_PROFILES;
    tr_volume volume = {0};
    tr_scope scope;
    TR_TRY(tr_volume_read_size(size ? size : "64-64-512", &volume, err));
    TR_TRY(tr_volume_read_dtype(dtype ? dtype : "float32", &volume, err));
    tr_path parent;
    TR_TRY(tr_path_format(&parent, err, "%s", profiles));
    if (!tr_path_exists(profiles)) TR_TRY(cli_check_folder(dirname(parent.text), err));
    TR_TRY(tr_scope_create(args->text[OPT_SCOPES], &volume, args->text[OPT_TAG], &scope, err));
    print_scope(args, &scope);
    if (tr_path_exists(profiles)) return TR_OK;
    TR_TRY(tr_profiles_write_starter(profiles, err));
    tr_note(&cli_notes, "wrote starter profiles to %s", profiles);
    return TR_OK;
}

const cli_command cli_experiment_new = {
    .name = "experiment new",
    .usage = "[--data-size X-Y-Z] [--dtype NAME]",
    .summary = "Records this machine, a shape and a type as a scope",
    .details = "Appends the scope to the index and prints its id. Writes starter profiles if there "
               "are none.",
    .example = "--data-size 64-64-256 --dtype float64 --tag 'first try'",
    .options = {OPT_SCOPES, OPT_PROFILES, OPT_DATA_SIZE, OPT_SCOPE_DTYPE, OPT_TAG},
    .common = {OPT_JSON, OPT_CSV},
    .run = create};
