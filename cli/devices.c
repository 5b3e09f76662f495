#include "cli/command.h"
#include "cli/report.h"
#include "cli/setup.h"
#include "isa/hw_file.h"

static const cli_column columns[] = {
    {"device", "device", CELL_TEXT},           {"alias", "alias", CELL_TEXT},
    {"available", "available", CELL_TEXT},     {"hardware", "hardware", CELL_TEXT},
    {"description", "description", CELL_TEXT}, {"detail", "detail", CELL_TEXT}};

static tr_status list(const cli_args *args, tr_error *err) {
    tr_device_spec spec = {.hw_name = args->text[OPT_HW]};
    TR_TRY(cli_read_hw(args, &spec.hw, err));
    cli_report report = CLI_REPORT(args, columns);
    const tr_port_driver *driver;
    for (size_t i = 0; (driver = tr_port_driver_at(i)); i++) {
        tr_buffer detail = {0};
        tr_error lack;
        const bool available = driver->probe(&spec, &detail, &lack) == TR_OK;
        cJSON *row = cJSON_CreateObject();
        cJSON_AddStringToObject(row, "device", driver->name);
        if (driver->alias) cJSON_AddStringToObject(row, "alias", driver->alias);
        cJSON_AddBoolToObject(row, "available", available);
        if (!driver->exclusive)
            cJSON_AddStringToObject(row, "hardware", tr_hw_geometry(&spec.hw).text);
        cJSON_AddStringToObject(row, "description", driver->summary);
        cJSON_AddStringToObject(row, "detail", available ? tr_buffer_text(&detail) : lack.text);
        cli_report_add(&report, row);
        tr_buffer_free(&detail);
    }
    cli_report_finish(&report);
    return TR_OK;
}

const cli_command cli_devices = {.name = "devices",
                                 .usage = "",
                                 .summary = "Lists the devices",
                                 .details = "Says for each what it runs with, or what it lacks.",
                                 .example = "--hw icebreaker",
                                 .run = list};
