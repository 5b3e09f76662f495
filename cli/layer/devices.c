#include "cli/common/setup.h"
#include "cli/common/table.h"
#include "cli/layer/commands.h"

static const cli_column columns[] = {
    {"device", "device", CELL_TEXT},       {"alias", "alias", CELL_TEXT},
    {"available", "available", CELL_TEXT}, {"hw_name", "name", CELL_TEXT},
    {"hardware", "hardware", CELL_TEXT},   {"description", "description", CELL_TEXT},
    {"detail", "detail", CELL_TEXT},       {"hw_name", NULL, CELL_TEXT}};

static tr_status list(const cli_args *args, tr_error *err) {
    tr_device_spec spec = {.hw_name = args->text[OPT_HW],
                           .threads = (uint32_t)args->number[OPT_THREADS]};
    TR_TRY(cli_read_hw(args, &spec.hw, err));
    tr_buffer entries = {0};
    for (size_t i = 0; tr_backend_at(i); i++)
        tr_backend_at(i)->list_devices(&spec, &entries);
    cli_report report = CLI_REPORT(args, columns);
    TR_EACH (const tr_device_entry, entry, entries) {
        cJSON *row = cJSON_CreateObject();
        cJSON_AddStringToObject(row, "device", entry->name);
        if (entry->alias) cJSON_AddStringToObject(row, "alias", entry->alias);
        cJSON_AddBoolToObject(row, "available", entry->available);
        if (*entry->hw_name.text) cJSON_AddStringToObject(row, "hw_name", entry->hw_name.text);
        if (*entry->hardware) cJSON_AddStringToObject(row, "hardware", entry->hardware);
        cJSON_AddStringToObject(row, "description", entry->summary);
        cJSON_AddStringToObject(row, "detail", entry->detail.text);
        cli_report_add(&report, row);
    }
    cli_report_finish(&report);
    const tr_status status = tr_buffer_status(&entries, err);
    tr_buffer_free(&entries);
    return status;
}

const cli_command cli_devices = {.name = "devices",
                                 .usage = "",
                                 .summary = "Lists the devices",
                                 .details = "Says for each what it runs with, or what it lacks.",
                                 .example = "--hw icebreaker",
                                 .common = {OPT_HW, OPT_THREADS, OPT_JSON, OPT_CSV},
                                 .run = list};
