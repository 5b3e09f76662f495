#include "driver/device_spec.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "isa/hw_file.h"

bool tr_device_has_scheme(const char *uri, const char *name) {
    const size_t length = strcspn(uri, ":");
    return name && strlen(name) == length && strncasecmp(uri, name, length) == 0;
}

const char *tr_device_argument(const char *uri) {
    const char *colon = strchr(uri, ':');
    return colon ? colon + 1 : NULL;
}

cJSON *tr_device_spec_to_json(const tr_device_spec *spec) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddStringToObject(object, "uri", spec->uri);
    cJSON_AddItemToObject(object, "hw", tr_hw_to_json(&spec->hw));
    cJSON_AddBoolToObject(object, "portable", spec->portable);
    cJSON_AddBoolToObject(object, "tvm_compatible", spec->tvm_compatible);
    if (*spec->tvm_board) cJSON_AddStringToObject(object, "tvm_board", spec->tvm_board);
    if (spec->rtl_folder) cJSON_AddStringToObject(object, "rtl_folder", spec->rtl_folder);
    if (spec->hw_name) cJSON_AddStringToObject(object, "hw_name", spec->hw_name);
    if (spec->wave) cJSON_AddStringToObject(object, "wave", spec->wave);
    if (spec->coverage) cJSON_AddStringToObject(object, "coverage", spec->coverage);
    tr_json_add_count(object, "stall_percent", spec->stall_percent);
    tr_json_add_count(object, "threads", spec->threads);
    tr_json_add_count(object, "seed", spec->seed);
    return object;
}

tr_status tr_device_spec_from_json(const cJSON *object, tr_device_spec *spec, tr_error *err) {
    *spec = (tr_device_spec){.uri = tr_json_get_text(object, "uri"),
                             .hw = tr_hw_default(),
                             .portable = cJSON_IsTrue(tr_json_get(object, "portable")),
                             .rtl_folder = cJSON_GetStringValue(tr_json_get(object, "rtl_folder")),
                             .hw_name = cJSON_GetStringValue(tr_json_get(object, "hw_name")),
                             .wave = cJSON_GetStringValue(tr_json_get(object, "wave")),
                             .coverage = cJSON_GetStringValue(tr_json_get(object, "coverage")),
                             .stall_percent = (uint32_t)tr_json_get_count(object, "stall_percent"),
                             .threads = (uint32_t)tr_json_get_count(object, "threads"),
                             .seed = tr_json_get_count(object, "seed")};
    spec->tvm_compatible = cJSON_IsTrue(tr_json_get(object, "tvm_compatible"));
    snprintf(spec->tvm_board, sizeof spec->tvm_board, "%s", tr_json_get_text(object, "tvm_board"));
    return tr_hw_apply(&spec->hw, NULL, tr_json_get(object, "hw"), err);
}
