#include "extras/logtool/row.h"

#include "base/csv.h"

static const char *const columns[] = {
    "line",  "format",   "target",  "model",     "task",     "args",      "index",
    "knobs", "error_no", "seconds", "costs",     "all_cost", "timestamp", "tvm_version",
    "name",  "workload", "cycles",  "predicted", "error",    "hw_name"};

static void add_copy(cJSON *row, const char *key, const cJSON *value) {
    cJSON_AddItemToObject(row, key, tr_json_copy(value));
}

cJSON *tr_row_of_record(const tr_log_line *line) {
    static const char *const from_ours[] = {"name",      "workload", "cycles",
                                            "predicted", "error",    "hw_name"};
    const tr_record *record = line->record;
    char model[256];
    tr_record_model(record, model, sizeof model);
    cJSON *row = cJSON_CreateObject();
    tr_json_add_count(row, "line", line->number);
    cJSON_AddStringToObject(row, "format", tr_record_form(record));
    cJSON_AddStringToObject(row, "target", record->target);
    cJSON_AddStringToObject(row, "model", model);
    cJSON_AddStringToObject(row, "task", record->task);
    add_copy(row, "args", record->args);
    add_copy(row, "index", tr_json_get(record->config, "index"));
    cJSON *knobs = cJSON_AddObjectToObject(row, "knobs");
    for (const cJSON *knob = record->entity->child; knobs && knob; knob = knob->next)
        add_copy(knobs, knob->child->valuestring, cJSON_GetArrayItem(knob, 2));
    tr_json_add_count(row, "error_no", record->error_number);
    cJSON_AddItemToObject(row, "seconds",
                          record->error_number ? cJSON_CreateNull()
                                               : cJSON_CreateNumber(record->seconds));
    add_copy(row, "costs", record->error_number ? NULL : cJSON_GetArrayItem(record->result, 0));
    add_copy(row, "all_cost", cJSON_GetArrayItem(record->result, 2));
    add_copy(row, "timestamp", cJSON_GetArrayItem(record->result, 3));
    add_copy(row, "tvm_version", record->is_0_1 ? NULL : tr_json_get(record->root, "tvm_version"));
    for (size_t i = 0; i < TR_COUNT(from_ours); i++)
        add_copy(row, from_ours[i],
                 tr_json_get(tr_json_get(record->root, "tilerig"), from_ours[i]));
    return row;
}

static void append_cell(const cJSON *value, tr_buffer *text) {
    if (cJSON_IsString(value)) {
        tr_csv_append_text(text, value->valuestring);
    } else if (cJSON_IsArray(value) || cJSON_IsObject(value)) {
        tr_buffer json = {0};
        tr_json_format(&json, value);
        tr_csv_append_text(text, tr_buffer_text(&json));
        text->failed |= json.failed;
        tr_buffer_free(&json);
    } else if (!cJSON_IsNull(value)) {
        tr_json_format(text, value);
    }
}

void tr_row_append_csv(const cJSON *row, tr_buffer *text) {
    for (size_t i = 0; i < TR_COUNT(columns); i++) {
        if (row)
            append_cell(tr_json_get(row, columns[i]), text);
        else
            tr_csv_append_text(text, columns[i]);
        tr_buffer_append(text, i + 1 < TR_COUNT(columns) ? "," : "\n", 1);
    }
}
