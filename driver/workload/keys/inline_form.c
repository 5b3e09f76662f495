/* A workload as "dense:batch=4,...", and as a row of a table. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/text.h"
#include "driver/workload/keys/key_table.h"

/* Cuts off the next KEY=VALUE. A comma inside brackets is part of the value, unless KEY= follows.
 */
static char *next_pair(char **cursor) {
    char *pair = tr_text_split(cursor, ',');
    int64_t depth = pair ? tr_sizes_open_brackets(pair) : 0;
    while (depth > 0 && *cursor && (*cursor)[strcspn(*cursor, ",=")] != '=') {
        char *more = tr_text_split(cursor, ',');
        depth += tr_sizes_open_brackets(more);
        more[-1] = ',';
    }
    return pair;
}

static tr_status parse_pairs(char *text, tr_workload *workload, tr_error *err) {
    tr_draft draft = {0};
    TR_TRY(tr_draft_set(&draft, "op", tr_text_trim(tr_text_split(&text, ':')), err));
    for (char *value; (value = next_pair(&text));) {
        const char *key = tr_text_trim(tr_text_split(&value, '='));
        if (!value && !*key) continue;
        if (!value) return TR_FAIL(err, TR_ERR_INPUT, "expected KEY=VALUE, not \"%.60s\"", key);
        TR_TRY(tr_draft_set(&draft, key, tr_text_trim(value), err));
    }
    return tr_draft_finish(&draft, workload, err);
}

tr_status tr_workload_parse(const char *text, tr_workload *workload, tr_error *err) {
    char *copy = strdup(text);
    const tr_status status = copy ? parse_pairs(copy, workload, err) : TR_NO_MEMORY(err);
    free(copy);
    return status;
}

tr_workload_text tr_workload_format(const tr_workload *workload) {
    cJSON *row = cJSON_CreateObject();
    tr_buffer text = {0};
    workload->op->write_keys(workload, row);
    tr_buffer_printf(&text, "%s", workload->op->name);
    for (const cJSON *key = row ? row->child : NULL; key; key = key->next) {
        tr_buffer_printf(&text, "%c%s=", key == row->child ? ':' : ',', key->string);
        if (cJSON_IsString(key))
            tr_buffer_printf(&text, "%s", key->valuestring);
        else if (key->valuedouble == key->valueint)
            tr_buffer_printf(&text, "%d", key->valueint);
        else
            tr_buffer_printf(&text, "%.15g", key->valuedouble);
    }
    tr_workload_text out;
    snprintf(out.text, sizeof out.text, "%s", tr_buffer_text(&text));
    tr_buffer_free(&text);
    cJSON_Delete(row);
    return out;
}

cJSON *tr_workload_to_json(const tr_workload *workload) {
    cJSON *row = cJSON_CreateObject();
    cJSON_AddStringToObject(row, tr_keys[NAME].name, workload->name);
    cJSON_AddStringToObject(row, tr_keys[OP].name, workload->op->name);
    workload->op->write_keys(workload, row);
    tr_workload_add_repeat(workload, row);
    return row;
}

void tr_workload_add_repeat(const tr_workload *workload, cJSON *row) {
    if (workload->repeat > 1) tr_json_add_count(row, tr_keys[REPEAT].name, workload->repeat);
}

cJSON *tr_tensor_task_arg(tr_dtype dtype, const uint32_t *shape, size_t rank) {
    cJSON *tensor = cJSON_CreateArray(), *sizes = cJSON_CreateArray();
    for (size_t axis = 0; axis < rank; axis++)
        cJSON_AddItemToArray(sizes, cJSON_CreateNumber(shape[axis]));
    cJSON_AddItemToArray(tensor, cJSON_CreateString("TENSOR"));
    cJSON_AddItemToArray(tensor, sizes);
    cJSON_AddItemToArray(tensor, cJSON_CreateString(tr_dtype_name(dtype)));
    return tensor;
}
