#include "cli/common/setup.h"
#include "cli/common/table.h"
#include "cli/layer/commands.h"

static const cli_column summary_columns[] = {{"workload", "workload", CELL_TEXT},
                                             {"device", "device", CELL_TEXT},
                                             {"upstream_space", "upstream's space", CELL_COUNT},
                                             {"upstream_legal", "legal", CELL_COUNT},
                                             {"space", "whole space", CELL_COUNT},
                                             {"legal", "legal", CELL_COUNT},
                                             {"knobs", NULL, CELL_TEXT},
                                             {"reason", "reason", CELL_TEXT},
                                             {"hw", NULL, CELL_TEXT},
                                             {"hw_name", NULL, CELL_TEXT}};

static const cli_column list_columns[] = {
    {"workload", "workload", CELL_TEXT}, {"index", "index", CELL_TEXT},
    {"knobs", NULL, CELL_TEXT},          {"config", "knobs", CELL_TEXT},
    {"legal", "legal", CELL_TEXT},       {"reason", "reason", CELL_TEXT},
    {"device", "device", CELL_TEXT},     {"hw", NULL, CELL_TEXT},
    {"hw_name", NULL, CELL_TEXT}};
enum { DEVICE_COLUMNS = 3 }; /* The last ones of the list, shown only with several devices. */

static void add_config(cli_report *report, const cJSON *head, const tr_task *task, uint64_t index,
                       bool legal) {
    const tr_config config = tr_space_config(&task->space, index);
    cJSON *row = cJSON_Duplicate(head, true);
    tr_json_add_count(row, "index", index);
    cJSON_AddItemToObject(row, "knobs", tr_config_to_json(&task->space, &config));
    cJSON_AddStringToObject(row, "config", tr_config_format(&task->space, &config).text);
    cJSON_AddBoolToObject(row, "legal", legal);
    tr_error why;
    if (!legal)
        cJSON_AddStringToObject(
            row, "reason",
            tr_task_check(task, &config, &why) ? why.text : "the same code as a lower index");
    cli_report_add(report, row);
}

static void list_configs(cli_report *report, const cJSON *head, const tr_task *task,
                         const tr_buffer *legal) {
    const uint64_t upstream = tr_space_upstream_size(&task->space);
    const size_t count = TR_LENGTH(*legal, uint64_t);
    for (uint64_t index = 0; index < upstream; index++)
        add_config(report, head, task, index, tr_legal_position(legal, index) < count);
    TR_EACH (const uint64_t, index, *legal)
        if (*index >= upstream) add_config(report, head, task, *index, true);
}

static void summarise(cli_report *report, const cJSON *head, const tr_task *task,
                      const tr_buffer *legal, const char *reason) {
    const tr_space *space = &task->space;
    size_t of_upstream = 0;
    TR_EACH (const uint64_t, index, *legal)
        of_upstream += *index < tr_space_upstream_size(space);
    cJSON *row = cJSON_Duplicate(head, true);
    tr_json_add_count(row, "space", tr_space_size(space));
    tr_json_add_count(row, "legal", TR_LENGTH(*legal, uint64_t));
    tr_json_add_count(row, "upstream_space", tr_space_upstream_size(space));
    tr_json_add_count(row, "upstream_legal", of_upstream);
    if (reason) cJSON_AddStringToObject(row, "reason", reason);

    const bool as_text = !report->args->text[OPT_JSON] && !report->args->text[OPT_CSV];
    cJSON *knobs = cJSON_AddObjectToObject(row, "knobs");
    if (as_text && tr_json_get(head, "hw"))
        printf("%s on %s\n", task->workload.name, tr_json_get_text(head, "device"));
    else if (as_text)
        printf("%s\n", task->workload.name);
    for (const tr_knob *knob = space->knobs; knob < space->knobs + space->knob_count; knob++) {
        cJSON *choices = cJSON_AddArrayToObject(knobs, knob->name);
        for (uint32_t choice = 0; choice < knob->count; choice++)
            cJSON_AddItemToArray(choices, cJSON_CreateNumber(knob->choices[choice]));
        tr_buffer text = {0};
        tr_knob_format_choices(knob, &text);
        if (as_text) printf("  %-11s %s\n", knob->name, tr_buffer_text(&text));
        tr_buffer_free(&text);
    }
    if (as_text) printf("\n");
    cli_report_add(report, row);
}

static tr_status describe(const cli_args *args, tr_error *err) {
    cli_setup setup = {0};
    cli_report report =
        args->text[OPT_LIST] ? CLI_REPORT(args, list_columns) : CLI_REPORT(args, summary_columns);
    tr_status status = cli_setup_tasks(args, &setup, err);
    if (args->text[OPT_LIST] && setup.device_count == 1) report.column_count -= DEVICE_COLUMNS;
    for (size_t i = 0; !status && i < setup.task_count; i++) {
        tr_task task;
        tr_buffer legal = {0};
        tr_task_init(&task, &setup.devices[i % setup.device_count].target,
                     &TR_ITEMS(setup.workloads, tr_workload)[i / setup.device_count]);
        cJSON *head = cJSON_CreateObject(); /* What each of the task's rows starts with. */
        cJSON_AddStringToObject(head, "workload", task.workload.name);
        cli_setup_add_device(args, &setup, i % setup.device_count, head);
        const tr_status listed = tr_task_list_legal(&task, &legal, err);
        if (listed && listed != TR_ERR_ILLEGAL)
            status = listed;
        else if (args->text[OPT_LIST])
            list_configs(&report, head, &task, &legal);
        else
            summarise(&report, head, &task, &legal, listed ? err->text : NULL);
        cJSON_Delete(head);
        tr_buffer_free(&legal);
    }
    cli_report_finish(&report);
    cli_setup_free(&setup);
    return status;
}

const cli_command cli_space = {
    .name = "space",
    .usage = "WORKLOAD...",
    .summary = "Lists a workload's knobs and counts its legal configs",
    .details =
        "Configs that give the same code count once. No device is opened.\n" CLI_WORKLOAD_HELP,
    .example = "resnet-18.C2",
    .options = {OPT_TVM_COMPATIBLE, OPT_LIST, FARM_OPTIONS},
    .common = {OPT_DEVICE, OPT_HW, OPT_PORTABLE, OPT_THREADS, OPT_JSON, OPT_CSV},
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .takes_several_hw = true,
    .run = describe};
