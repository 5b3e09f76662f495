/* From a pack back to run configs. */
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "driver/workload/keys/key_table.h"
#include "driver/workload/keys/keys.h"
#include "extras/suite/pack.h"

/* `index` gives a pointer to each object of the pack by its "TYPE:ID". */
static tr_status follow(tr_map *index, const char *type, const char *id, const cJSON **object,
                        tr_error *err) {
    char key[200];
    snprintf(key, sizeof key, "%s:%s", type, id);
    const void **found = tr_map_get(index, key, strlen(key), sizeof *found);
    if (!found) return TR_FAIL(err, TR_ERR_INPUT, "the object %s is missing", key);
    *object = *found;
    return TR_OK;
}

static tr_status read_flags(const cJSON *object, const char *key, const cJSON **flags,
                            tr_error *err) {
    const cJSON *flag;
    *flags = tr_json_get(object, key);
    cJSON_ArrayForEach(flag, *flags) {
        if (!cJSON_IsString(flag)) return TR_FAIL(err, TR_ERR_INPUT, "%s must be strings", key);
    }
    return TR_OK;
}

static tr_status read_module(tr_map *index, const char *id, tr_run_config *config, tr_error *err) {
    const cJSON *module, *imported, *model, *compile;
    TR_TRY(follow(index, TR_PACKED_GENERATION, id, &module, err));
    TR_TRY(follow(index, TR_PACKED_IMPORTED, tr_json_get_text(module, "imported_model"), &imported,
                  err));
    TR_TRY(follow(index, TR_PACKED_MODEL, tr_json_get_text(imported, "model"), &model, err));
    TR_TRY(follow(index, TR_PACKED_COMPILE, tr_json_get_text(module, "compile_config"), &compile,
                  err));
    const char *backend = tr_json_get_text(
        cJSON_GetArrayItem(tr_json_get(compile, "compile_targets"), 0), "target_backend");
    const char *shape = tr_json_get_text(model, "workload");
    config->name = config->module_name = tr_json_get_text(module, "name");
    config->backend = tr_text_same_name(backend, "accelerator") ? "accelerator" : backend;
    config->model = cJSON_GetStringValue(tr_json_get(model, "model_file"));
    if (!*shape && !config->model)
        return TR_FAIL(err, TR_ERR_INPUT,
                       "the module \"%.300s\" has no workload; give it one in the suite",
                       config->name);
    if (!config->model) TR_TRY(tr_workload_parse(shape, &config->workload, err));
    TR_TRY(tr_workload_set_name(&config->workload, tr_json_get_text(model, "name"), err));
    return read_flags(module, "compile_flags", &config->compile_flags, err);
}

static tr_status read_repeat(const cJSON *run, tr_workload *workload, tr_error *err) {
    const uint64_t repeat = tr_json_get(run, "repeat") ? tr_json_get_count(run, "repeat") : 1;
    if (repeat < 1 || repeat > MAX_SIZE)
        return TR_FAIL(err, TR_ERR_INPUT, "repeat must be from 1 to %d", MAX_SIZE);
    workload->repeat = (uint32_t)repeat;
    return TR_OK;
}

static tr_status read_run(tr_map *index, const char *id, tr_run_config *config, tr_error *err) {
    const cJSON *run, *execution, *device;
    TR_TRY(follow(index, TR_PACKED_RUN, id, &run, err));
    TR_TRY(read_module(index, tr_json_get_text(run, "module_generation_config"), config, err));
    TR_TRY(follow(index, TR_PACKED_EXECUTION, tr_json_get_text(run, "module_execution_config"),
                  &execution, err));
    TR_TRY(
        follow(index, TR_PACKED_DEVICE, tr_json_get_text(run, "target_device_spec"), &device, err));
    config->name = tr_json_get_text(run, "name");
    config->position = tr_json_get_count(run, "position");
    TR_TRY(read_repeat(run, &config->workload, err));
    config->uri = tr_json_get_text(execution, "uri");
    config->device = tr_json_get_text(device, "device_name");
    return read_flags(run, "run_flags", &config->run_flags, err);
}

static tr_status read_roots(tr_map *index, const cJSON *pack, bool of_runs, tr_suite *suite,
                            tr_error *err) {
    const cJSON *item, *roots = tr_json_get(pack, "root_obj"),
                       *objects = tr_json_get(pack, "keyed_obj_map");
    if (!cJSON_IsArray(roots) || !cJSON_IsObject(objects))
        return TR_FAIL(err, TR_ERR_INPUT, "it is not what `tilerig export` writes");
    cJSON_ArrayForEach(item, objects) {
        const void **slot = tr_map_put(index, item->string, strlen(item->string), sizeof *slot);
        if (!slot) return TR_NO_MEMORY(err);
        if (!*slot) *slot = item;
    }
    cJSON_ArrayForEach(item, roots) {
        tr_run_config config = {.position = tr_suite_length(suite), .device = "", .uri = ""};
        TR_TRY((of_runs ? read_run : read_module)(
            index, cJSON_IsString(item) ? item->valuestring : "", &config, err));
        tr_buffer_append(&suite->configs, &config, sizeof config);
    }
    return tr_buffer_status(&suite->configs, err);
}

tr_status tr_pack_read(const cJSON *owner, tr_suite *suite, tr_error *err) {
    const cJSON *runs = tr_json_get(owner, "run_configs");
    tr_map index = {0};
    const tr_status status = read_roots(
        &index, runs ? runs : tr_json_get(owner, "generation_configs"), runs != NULL, suite, err);
    tr_map_free(&index);
    return status;
}
