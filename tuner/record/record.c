#include "tuner/record/record.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "driver/workload/keys.h"
#include "driver/workload/operators.h"
#include "tuner/record/vta_task.h"

enum { FORMAT_VERSION = 1 };

static const double failed_cost = 1e9;

static tr_status read_result(const cJSON *result, tr_record *record, tr_error *why) {
    const cJSON *costs = cJSON_GetArrayItem(result, 0), *cost;
    int64_t error_number;
    TR_TRY(tr_json_integer(cJSON_GetArrayItem(result, 1), "the error number", 0, INT32_MAX,
                           &error_number, why));
    record->error_number = (uint64_t)error_number;
    if (error_number) return TR_OK;
    double count = 0;
    cJSON_ArrayForEach(cost, costs) {
        record->seconds += (cJSON_GetNumberValue(cost) - record->seconds) / ++count;
    }
    return record->seconds > 0 && isfinite(record->seconds)
               ? TR_OK
               : TR_FAIL(why, TR_ERR_INPUT, "its costs are no times");
}

static tr_status read_fields(tr_record *record, tr_error *why) {
    const cJSON *input = tr_json_get(record->root, "input"),
                *config = tr_json_get(record->root, "config");
    const cJSON *ours = tr_json_get(record->root, "tilerig"),
                *result = tr_json_get(record->root, "result");
    record->target = cJSON_GetStringValue(cJSON_GetArrayItem(input, 0));
    record->task = cJSON_GetStringValue(cJSON_GetArrayItem(input, 1));
    record->args = cJSON_GetArrayItem(input, 2);
    record->entity = tr_json_get(config, "entity");
    if (!record->target || !record->task || !cJSON_IsArray(record->args) ||
        !cJSON_IsArray(record->entity) || !cJSON_IsArray(result))
        return TR_FAIL(why, TR_ERR_INPUT, "it lacks the input, config or result of a record");
    record->code_hash = tr_json_get_text(config, "code_hash");
    record->workload = tr_json_get_text(ours, "workload");
    record->name = tr_json_get_text(ours, "name");
    record->fingerprint = tr_json_get_text(ours, "fingerprint");
    record->portable = cJSON_IsTrue(tr_json_get(ours, "portable"));
    record->predicted = cJSON_IsTrue(tr_json_get(ours, "predicted"));
    record->worker_lost = cJSON_IsTrue(tr_json_get(ours, "worker_lost"));
    record->best_of = tr_json_get_count(ours, "best_of");
    record->time_limit = tr_json_get_number(ours, "time_limit");
    record->cycles = tr_json_get_count(ours, "cycles");
    record->gemm_steps = tr_json_get_count(ours, "gemm_steps");
    return read_result(result, record, why);
}

tr_line_kind tr_record_parse(const char *line, size_t length, tr_record *record, tr_error *why) {
    static const char space[] = " \t\r\n";
    *record = (tr_record){0};
    const size_t indent = strspn(line, space);
    if (indent >= length || line[indent] == '#') return TR_LINE_COMMENT;
    const char *end = line;
    record->root = cJSON_ParseWithLengthOpts(line, length, &end, false);
    if (!record->root || end + strspn(end, space) < line + length) {
        tr_error_set(why, "it is not valid JSON, or is cut off");
        return TR_LINE_DAMAGED;
    }
    if (tr_json_get_number(record->root, "v") == 0.1) return TR_LINE_VERSION_0_1;
    return read_fields(record, why) ? TR_LINE_DAMAGED : TR_LINE_RECORD;
}

void tr_record_free(tr_record *record) {
    cJSON_Delete(record->root);
    record->root = NULL;
}

typedef struct {
    char text[200];
} target_text;

/* TVM looks records up by key and model. Ours match none of its own, so it never applies a config
 * that it cannot build. */
static target_text format_target(const tr_target *target) {
    target_text out;
    snprintf(out.text, sizeof out.text, "ext_dev -keys=tilerig -model=%s", target->model);
    return out;
}

static tr_hash_digits code_hash_of(const tr_task *task, const tr_config *config) {
    const tr_target *target = &task->target;
    uint64_t hash = tr_hash_text(tr_hash_number(target->build, target->fingerprint), target->model);
    hash = tr_hash_text(tr_hash_number(hash, target->portable),
                        tr_workload_format(&task->workload).text);
    return tr_hash_format(tr_hash_text(hash, tr_config_format(&task->space, config).text));
}

static void add_input(cJSON *root, const tr_task *task) {
    cJSON *input = cJSON_AddArrayToObject(root, "input");
    cJSON_AddItemToArray(input, cJSON_CreateString(format_target(&task->target).text));
    cJSON_AddItemToArray(input, cJSON_CreateString(tr_workload_task(&task->workload)));
    cJSON_AddItemToArray(input, tr_vta_args(&task->workload, &task->target.hw));
    cJSON_AddItemToArray(input, cJSON_CreateObject());
}

static void add_config(cJSON *root, const tr_task *task, uint64_t index) {
    const tr_config values = tr_space_config(&task->space, index);
    cJSON *config = cJSON_AddObjectToObject(root, "config");
    tr_json_add_count(config, "index", index);
    cJSON_AddStringToObject(config, "code_hash", code_hash_of(task, &values).text);
    cJSON *entity = cJSON_AddArrayToObject(config, "entity");
    for (uint32_t k = 0; k < task->space.knob_count; k++) {
        const tr_knob *knob = &task->space.knobs[k];
        const int split[] = {-1, (int)values.values[k]};
        cJSON *item = cJSON_CreateArray();
        cJSON_AddItemToArray(item, cJSON_CreateString(knob->name));
        cJSON_AddItemToArray(item, cJSON_CreateString(knob->is_split ? "sp" : "ot"));
        cJSON_AddItemToArray(item, knob->is_split ? cJSON_CreateIntArray(split, 2)
                                                  : cJSON_CreateNumber(split[1]));
        cJSON_AddItemToArray(entity, item);
    }
}

static void add_result(cJSON *root, const tr_trial *trial) {
    cJSON *result = cJSON_AddArrayToObject(root, "result"), *costs = cJSON_CreateArray();
    if (trial->error_number) cJSON_AddItemToArray(costs, tr_json_float(failed_cost));
    for (uint32_t i = 0; !trial->error_number && i < trial->cost_count; i++)
        cJSON_AddItemToArray(costs, tr_json_float(trial->costs[i]));
    cJSON_AddItemToArray(result, costs);
    cJSON_AddItemToArray(result, cJSON_CreateNumber(trial->error_number));
    cJSON_AddItemToArray(result, tr_json_float(round(trial->wall_seconds * 1e6) / 1e6));
    cJSON_AddItemToArray(result, tr_json_float(tr_clock_unix()));
}

static void add_ours(cJSON *root, const tr_task *task, const tr_trial *trial) {
    cJSON *ours = cJSON_AddObjectToObject(root, "tilerig");
    tr_json_add_count(ours, "format", FORMAT_VERSION);
    cJSON_AddStringToObject(ours, "name", task->workload.name);
    cJSON_AddStringToObject(ours, "workload", tr_workload_format(&task->workload).text);
    cJSON_AddStringToObject(ours, "fingerprint", tr_hash_format(task->target.fingerprint).text);
    cJSON_AddBoolToObject(ours, "portable", task->target.portable);
    cJSON_AddBoolToObject(ours, "predicted", task->target.predicts);
    if (trial->dropped) cJSON_AddTrueToObject(ours, "dropped");
    if (trial->best_of) tr_json_add_count(ours, "best_of", trial->best_of);
    if (trial->error_number) {
        cJSON_AddStringToObject(ours, "error", trial->error.text);
        if (trial->worker_lost) cJSON_AddTrueToObject(ours, "worker_lost");
        if (trial->time_limit > 0) cJSON_AddNumberToObject(ours, "time_limit", trial->time_limit);
    } else if (trial->report.cycles) {
        tr_json_add_count(ours, "cycles", trial->report.cycles);
        tr_json_add_count(ours, "gemm_steps", trial->report.stats.gemm_steps);
    }
}

void tr_record_format(const tr_task *task, const tr_trial *trial, tr_buffer *line) {
    cJSON *root = cJSON_CreateObject();
    add_input(root, task);
    add_config(root, task, trial->index);
    add_result(root, trial);
    cJSON_AddNumberToObject(root, "version", 0.2);
    cJSON_AddStringToObject(root, "tvm_version", "tilerig-" TILERIG_VERSION);
    add_ours(root, task, trial);
    tr_json_format(line, root);
    cJSON_Delete(root);
}

tr_status tr_record_config(const tr_record *record, const tr_space *space, tr_config *config,
                           tr_error *err) {
    *config = tr_space_config(space, 0);
    const cJSON *knob;
    cJSON_ArrayForEach(knob, record->entity) {
        const char *name = cJSON_GetStringValue(cJSON_GetArrayItem(knob, 0));
        const cJSON *value = cJSON_GetArrayItem(knob, 2);
        if (!name) return TR_FAIL(err, TR_ERR_INPUT, "a knob has no name");
        /* Of a split only the last extent, the tile size, counts. */
        if (cJSON_IsArray(value)) value = cJSON_GetArrayItem(value, cJSON_GetArraySize(value) - 1);
        int64_t number;
        TR_TRY(tr_json_integer(value, name, INT32_MIN, INT32_MAX, &number, err));
        TR_TRY(tr_config_set(space, config, name, number, err));
    }
    return TR_OK;
}

void tr_record_model(const tr_record *record, char *model, size_t size) {
    const char *option = strstr(record->target, " -model");
    const char *value =
        option ? option + strlen(" -model") + strspn(option + strlen(" -model"), "= ") : "unknown";
    snprintf(model, size, "%.*s", (int)strcspn(value, " "), value);
}

bool tr_record_is_for(const tr_record *record, const tr_target *target) {
    return strcmp(record->target, format_target(target).text) == 0 &&
           strcmp(record->fingerprint, tr_hash_format(target->fingerprint).text) == 0 &&
           record->portable == target->portable;
}

bool tr_record_competes(const tr_record *record, const tr_task *task) {
    return tr_record_is_for(record, &task->target) &&
           strcmp(record->workload, tr_workload_format(&task->workload).text) == 0;
}

bool tr_record_is_current(const tr_record *record, const tr_task *task, tr_config *config) {
    return tr_record_competes(record, task) &&
           tr_record_config(record, &task->space, config, NULL) == TR_OK &&
           strcmp(record->code_hash, code_hash_of(task, config).text) == 0;
}
