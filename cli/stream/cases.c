/* What the commands on case folders share. */
#include "cli/common/console.h"
#include "cli/common/device_specs.h"
#include "cli/stream/commands.h"

tr_status cli_each_case(const cli_args *args, cli_case_visitor *visit, void *context,
                        tr_error *err) {
    tr_hw defaults;
    TR_TRY(cli_read_hw(args, &defaults, err));
    tr_status worst = TR_OK;
    for (size_t i = 0; i < args->operand_count; i++) {
        const char *folder = args->operands[i];
        tr_case found = {0};
        tr_status status = tr_case_read(folder, &defaults, &found, err);
        bool is_reported = false;
        if (!status) {
            status = visit(context, folder, &found, err);
            is_reported = status && strcmp(err->text, CLI_REPORTED_TEXT) == 0;
            tr_error_locate(err, status, "%s", folder);
        }
        tr_case_free(&found);
        if (status && !is_reported) cli_say("error: %s", err->text);
        if (status && worst != TR_ERR_INPUT) worst = status;
        if (status == TR_ERR_LINK) break;
    }
    return CLI_FAIL_REPORTED(err, worst);
}

cJSON *cli_case_row(const char *folder, const tr_case *found) {
    cJSON *row = cJSON_CreateObject();
    cJSON_AddStringToObject(row, "case", folder);
    cJSON_AddStringToObject(row, "name", tr_buffer_text(&found->name));
    return row;
}
