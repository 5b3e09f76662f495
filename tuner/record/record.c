#include "tuner/record/record.h"

#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "driver/workload/keys/keys.h"
#include "driver/workload/layer/layer.h"
#include "tuner/record/target_string.h"
#include "tuner/record/vta_task.h"

enum { FORMAT_VERSION = 1 };

static const double failed_cost = 1e9;

typedef struct {
    char text[224];
} target_text;

/* TVM looks records up by key and model. Our key matches none of its own, so TVM never applies a
 * config that it cannot build. With --tvm-compatible it can build all, so its keys are used. */
static target_text format_target(const tr_target *target) {
    target_text out;
    snprintf(out.text, sizeof out.text, "ext_dev %s -model=%s",
             target->tvm_compatible ? "-keys=vta,cpu -device=vta" : "-keys=tilerig", target->model);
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
    const tr_operator *op = task->workload.op;
    const bool grouped = op->grouped_task && tr_layer_of(&task->workload)->groups > 1;
    cJSON_AddItemToArray(input, cJSON_CreateString(grouped ? op->grouped_task : op->task));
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

static void add_tilerig_key(cJSON *root, const tr_task *task, const tr_trial *trial) {
    cJSON *ours = cJSON_AddObjectToObject(root, "tilerig");
    tr_json_add_count(ours, "format", FORMAT_VERSION);
    cJSON_AddStringToObject(ours, "name", task->workload.name);
    cJSON_AddStringToObject(ours, "workload", tr_workload_format(&task->workload).text);
    cJSON_AddStringToObject(ours, "fingerprint", tr_hash_format(tr_task_fingerprint(task)).text);
    cJSON_AddStringToObject(ours, "hw_name", task->target.hw_name.text);
    cJSON_AddStringToObject(ours, "build", tr_hash_format(task->target.build).text);
    if (task->target.rtl)
        cJSON_AddStringToObject(ours, "rtl", tr_hash_format(task->target.rtl).text);
    cJSON_AddBoolToObject(ours, "portable", task->target.portable);
    if (task->target.tvm_compatible) cJSON_AddStringToObject(ours, "device", task->target.board);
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
    add_tilerig_key(root, task, trial);
    tr_json_format(line, root);
    cJSON_Delete(root);
}

tr_status tr_record_workload(const tr_record *record, tr_workload *workload, tr_error *err) {
    if (*record->workload) {
        TR_TRY(tr_workload_parse(record->workload, workload, err));
        return *record->name ? tr_workload_set_name(workload, record->name, err) : TR_OK;
    }
    tr_vta_task logged;
    TR_TRY(tr_vta_task_read(record->task, record->args, &logged, err));
    *workload = logged.workload;
    return TR_OK;
}

tr_status tr_record_config(const tr_record *record, const tr_space *space, tr_config *config,
                           tr_error *err) {
    *config = tr_space_config(space, 0);
    for (const cJSON *knob = record->entity->child; knob; knob = knob->next) {
        const char *name = knob->child->valuestring;
        const cJSON *value = cJSON_GetArrayItem(knob, 2);
        /* Only the last extent of a split matters; it is the tile size. */
        if (cJSON_IsArray(value)) value = cJSON_GetArrayItem(value, cJSON_GetArraySize(value) - 1);
        int64_t number;
        TR_TRY(tr_json_integer(value, name, INT32_MIN, INT32_MAX, &number, err));
        TR_TRY(tr_config_set(space, config, name, number, err));
    }
    return TR_OK;
}

void tr_record_model(const tr_record *record, char *model, size_t size) {
    tr_target_string target = {0};
    const tr_status status = tr_target_string_parse(record->target, &target, NULL);
    snprintf(model, size, "%s", status ? TR_UNKNOWN_MODEL : tr_buffer_text(&target.model));
    tr_target_string_free(&target);
}

bool tr_record_is_for(const tr_record *record, const tr_task *task) {
    const tr_target *target = &task->target;
    return !record->is_0_1 && !record->pickled &&
           strcmp(record->tvm_device, target->tvm_compatible ? target->board : "") == 0 &&
           strcmp(record->target, format_target(target).text) == 0 &&
           strcmp(record->fingerprint, tr_hash_format(tr_task_fingerprint(task)).text) == 0 &&
           record->portable == target->portable;
}

/* If a record has no hash of its RTL, the build's hash is compared, as that covers the RTL. */
static bool has_same_rtl(const tr_record *record, const tr_target *target) {
    if (*record->rtl) return strcmp(record->rtl, tr_hash_format(target->rtl).text) == 0;
    return !target->rtl || strcmp(record->build, tr_hash_format(target->build).text) == 0;
}

bool tr_record_competes(const tr_record *record, const tr_task *task) {
    return tr_record_is_for(record, task) && has_same_rtl(record, &task->target) &&
           strcmp(record->workload, tr_workload_format(&task->workload).text) == 0;
}

bool tr_record_is_current(const tr_record *record, const tr_task *task, tr_config *config) {
    return tr_record_competes(record, task) &&
           tr_record_config(record, &task->space, config, NULL) == TR_OK &&
           strcmp(record->code_hash, code_hash_of(task, config).text) == 0;
}
