/* Reads a plan back into a suite. */
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#include "tuner/suite/export.h"
#include "tuner/suite/list.h"
#include "tuner/suite/pack.h"

enum { MAX_PLAN_BYTES = 1 << 30 };

static tr_status read_device(const tr_export_choice *choice, const cJSON *device, tr_suite *suite,
                             tr_error *err) {
    const cJSON *shard, *shards = tr_json_get(device, "shards");
    bool found = !choice->has_shard;
    if (!cJSON_IsArray(shards))
        return TR_FAIL(err, TR_ERR_INPUT, "it is not what `tilerig export` writes");
    cJSON_ArrayForEach(shard, shards) {
        if (choice->has_shard && tr_json_get_count(shard, "index") != choice->shard) continue;
        TR_TRY(tr_pack_read(shard, suite, err));
        found = true;
    }
    return found ? TR_OK
                 : TR_FAIL(err, TR_ERR_INPUT, "%.60s has the shards 0 to %d, not %" PRIu64,
                           device->string, cJSON_GetArraySize(shards) - 1, choice->shard);
}

static tr_status read_plan(const tr_export_choice *choice, const cJSON *plan, tr_suite *suite,
                           tr_error *err) {
    if (!cJSON_IsObject(plan))
        return TR_FAIL(err, TR_ERR_INPUT, "it is not what `tilerig export` writes");
    if (cJSON_IsArray(tr_json_get(plan, "module_dir_paths"))) {
        if (choice->takes_modules && !choice->device && !choice->has_shard)
            return tr_pack_read(plan, suite, err);
        return TR_FAIL(
            err, TR_ERR_INPUT,
            "it lists modules, not runs on devices; write one with `tilerig export execution`");
    }
    const cJSON *device;
    cJSON *names = tr_suite_keep(suite, cJSON_CreateArray());
    cJSON_ArrayForEach(device, plan) {
        cJSON_AddItemToArray(names, cJSON_CreateString(device->string));
    }
    if (choice->device) TR_TRY(tr_list_check_known("device", choice->device, names, err));
    if (choice->has_shard && !choice->device && cJSON_GetArraySize(names) != 1)
        return TR_FAIL(err, TR_ERR_INPUT, "--shard needs --target-device");
    cJSON_ArrayForEach(device, plan) {
        if (!choice->device || strcmp(choice->device, device->string) == 0)
            TR_TRY(read_device(choice, device, suite, err));
    }
    return TR_OK;
}

static int compare_positions(const void *a, const void *b) {
    const uint64_t x = ((const tr_run_config *)a)->position,
                   y = ((const tr_run_config *)b)->position;
    return (x > y) - (x < y);
}

tr_status tr_export_read(const tr_export_choice *choice, tr_suite *suite, tr_error *err) {
    tr_json_file file = {0};
    const tr_status status = tr_json_file_read(&file, choice->path, MAX_PLAN_BYTES, err);
    const cJSON *plan = tr_suite_keep(suite, file.root);
    file.root = NULL;
    tr_json_file_free(&file);
    TR_TRY(status);
    TR_TRY_AT(read_plan(choice, plan, suite, err), err, "%s", choice->path);
    if (tr_suite_length(suite))
        qsort(suite->configs.data, tr_suite_length(suite), sizeof(tr_run_config),
              compare_positions);
    return TR_OK;
}
