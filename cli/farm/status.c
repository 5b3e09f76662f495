#include "cli/common/console.h"
#include "cli/common/setup.h"
#include "cli/common/table.h"
#include "cli/farm/commands.h"

static const cli_column columns[] = {
    {"key", "key", CELL_TEXT},           {"workers", "workers", CELL_COUNT},
    {"busy", "busy", CELL_COUNT},        {"tuners", "tuners", CELL_COUNT},
    {"backlog", "backlog", CELL_COUNT},  {"hw_name", "name", CELL_TEXT},
    {"hardware", "hardware", CELL_TEXT}, {"version", "version", CELL_TEXT},
    {"devices", "devices", CELL_TEXT},   {"hw_name", NULL, CELL_TEXT}};

static bool is_alike(const cJSON *a, const cJSON *b) {
    return cJSON_Compare(tr_json_get(a, "host"), tr_json_get(b, "host"), true) &&
           cJSON_Compare(tr_json_get(a, "device"), tr_json_get(b, "device"), true);
}

/* "ftdi:A on lab1, 8 x rtl on lab2". */
static void summarise_members(cJSON *row) {
    const cJSON *member, *members = tr_json_get(row, "members");
    tr_buffer text = {0};
    size_t alike = 0;
    cJSON_ArrayForEach(member, members) {
        alike++;
        if (is_alike(member, member->next)) continue;
        tr_buffer_list(&text, "");
        if (alike > 1) tr_buffer_printf(&text, "%zu x ", alike);
        tr_buffer_printf(&text, "%s on %s", tr_json_get_text(member, "device"),
                         tr_json_get_text(member, "host"));
        alike = 0;
    }
    cJSON_AddStringToObject(row, "devices", tr_buffer_text(&text));
    tr_buffer_free(&text);
}

static tr_status show(const cli_args *args, tr_error *err) {
    const tr_farm_access access = cli_farm_access(args);
    cJSON *keys;
    TR_TRY(tr_farm_status(&access, &keys, err));
    if (cJSON_GetArraySize(keys) == 0)
        cli_say("note: no key is on offer, until `tilerig farm serve` runs");
    cli_report report = CLI_REPORT(args, columns);
    for (cJSON *row; (row = cJSON_DetachItemFromArray(keys, 0));) {
        summarise_members(row);
        cli_report_add(&report, row);
    }
    cli_report_finish(&report);
    cJSON_Delete(keys);
    return TR_OK;
}

const cli_command cli_farm_status = {
    .name = "farm status",
    .usage = "",
    .summary = "Lists a farm's keys, workers, hardware and backlog",
    .details =
        "The backlog is the jobs that wait for a worker. --json also gives each worker's state.",
    .example = "--server nats://lab-server",
    .options = {FARM_OPTIONS},
    .common = {OPT_JSON, OPT_CSV},
    .run = show};
