#include "extras/suite/pack.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "driver/workload/keys/keys.h"

#define NO_ID "00000000-0000-0000-0000-000000000000"
#define STATS_TAG "compile-stats"

/* The ids and names of a module's objects. */
typedef struct {
    tr_workload_text shape;
    const char *model_name, *model_file; /* The file is NULL for a layer. */
    tr_buffer name, compile_name, compile_id;
    tr_sha256_digits id, model_id, imported_id;
    bool for_stats;
} module;

tr_sha256_digits tr_composite_id(const char *const *parts, size_t count) {
    tr_buffer text = {0};
    for (size_t i = 0; i < count; i++)
        if (strcmp(parts[i], NO_ID) != 0)
            tr_buffer_printf(&text, "%s%zu-%s", text.size ? ":" : "", i, parts[i]);
    const tr_sha256_digits id = tr_sha256(text.data, text.size);
    tr_buffer_free(&text);
    return id;
}

static tr_sha256_digits id_of_two(const char *first, const char *second) {
    return tr_composite_id((const char *[]){first, second}, 2);
}

static void add_stats_tag(tr_buffer *name) {
    const bool has_tags = name->size && name->data[name->size - 1] == ']';
    if (has_tags) tr_buffer_truncate(name, name->size - 1);
    tr_buffer_printf(name, has_tags ? "," STATS_TAG "]" : "[" STATS_TAG "]");
}

static module describe_module(const tr_run_config *config, bool for_stats) {
    module self = {.model_name =
                       *config->workload.name ? config->workload.name : config->module_name,
                   .model_file = config->model,
                   .for_stats = for_stats};
    if (config->workload.op) self.shape = tr_workload_format(&config->workload);
    tr_buffer_printf(&self.name, "%s", config->module_name);
    tr_name_compile_config(config, &self.compile_name);
    /* Two modules may differ only in the names that the suite gives them, so such a name goes into
     * the id. */
    const bool named_by_us =
        strstr(config->module_name, tr_buffer_text(&self.compile_name)) != NULL;
    tr_buffer_printf(
        &self.compile_id, "%s%s",
        id_of_two(tr_buffer_text(&self.compile_name), named_by_us ? NO_ID : config->module_name)
            .text,
        for_stats ? "-" STATS_TAG : "");
    if (for_stats) add_stats_tag(&self.name);
    if (for_stats) add_stats_tag(&self.compile_name);
    self.model_id = id_of_two(self.model_name, config->model ? config->model : self.shape.text);
    self.imported_id = id_of_two(self.model_id.text, NO_ID);
    self.id = id_of_two(self.imported_id.text, tr_buffer_text(&self.compile_id));
    return self;
}

static void free_module(module *self) {
    tr_buffer_free(&self->name);
    tr_buffer_free(&self->compile_name);
    tr_buffer_free(&self->compile_id);
}

/* Returns NULL if the object is stored already. Callers need not check, since cJSON adds nothing to
 * NULL. */
static cJSON *store(tr_pack *pack, const char *type, const char *id_key, const char *id,
                    const char *name) {
    char key[160];
    const size_t length = (size_t)snprintf(key, sizeof key, "%s:%s", type, id);
    if (tr_map_has(&pack->stored, key, length) ||
        tr_map_number(&pack->stored, key, length, NULL, NULL))
        return NULL;
    if (!pack->objects) pack->objects = cJSON_CreateObject();
    cJSON *object = cJSON_AddObjectToObject(pack->objects, key);
    cJSON_AddStringToObject(object, id_key, id);
    cJSON_AddStringToObject(object, "name", name);
    return object;
}

/* `list` may be NULL. */
static cJSON *add_list(cJSON *object, const char *key, const cJSON *list) {
    cJSON *copy = cJSON_AddArrayToObject(object, key);
    for (const cJSON *item = copy && list ? list->child : NULL; item; item = item->next)
        cJSON_AddItemToArray(copy, cJSON_Duplicate(item, false));
    return copy;
}

static void add_enumeration(cJSON *object, const char *key, const char *first, const char *second) {
    char name[128];
    snprintf(name, sizeof name, "%s%s%s", first, *second ? "_" : "", second);
    for (char *at = name; *at; at++)
        *at = (char)(isalnum((unsigned char)*at) ? toupper((unsigned char)*at) : '_');
    cJSON_AddStringToObject(object, key, name);
}

static void store_model(tr_pack *pack, const module *self) {
    cJSON *object =
        store(pack, TR_PACKED_IMPORTED, "composite_id", self->imported_id.text, self->model_name);
    cJSON_AddStringToObject(object, "model", self->model_id.text);
    cJSON_AddStringToObject(object, "import_config", NO_ID);
    object = store(pack, TR_PACKED_MODEL, "id", self->model_id.text, self->model_name);
    add_list(object, "tags", NULL);
    cJSON_AddStringToObject(object, "workload", self->shape.text);
    if (self->model_file) cJSON_AddStringToObject(object, "model_file", self->model_file);
    store(pack, TR_PACKED_IMPORT, "id", NO_ID, "none");
}

static bool store_module(tr_pack *pack, const tr_run_config *config, const module *self,
                         const cJSON *presets) {
    cJSON *object = store(pack, TR_PACKED_GENERATION, "composite_id", self->id.text,
                          tr_buffer_text(&self->name));
    if (!object) return false;
    add_list(object, "tags", NULL);
    add_list(object, "presets", presets);
    cJSON_AddStringToObject(object, "imported_model", self->imported_id.text);
    cJSON_AddStringToObject(object, "compile_config", tr_buffer_text(&self->compile_id));
    add_list(object, "compile_flags", config->compile_flags);
    store_model(pack, self);
    if (!pack->folders) pack->folders = cJSON_CreateArray();
    cJSON_AddItemToArray(pack->folders,
                         cJSON_CreateString(tr_module_folder(tr_buffer_text(&self->name)).text));

    object = store(pack, TR_PACKED_COMPILE, "id", tr_buffer_text(&self->compile_id),
                   tr_buffer_text(&self->compile_name));
    if (!object) return true;
    cJSON *tags = add_list(object, "tags", NULL), *target = cJSON_CreateObject();
    if (self->for_stats) cJSON_AddItemToArray(tags, cJSON_CreateString(STATS_TAG));
    add_enumeration(target, "target_backend", config->backend, "");
    cJSON_AddItemToArray(add_list(object, "compile_targets", NULL), target);
    add_list(object, "extra_flags", config->compile_flags);
    return true;
}

static void add_root(tr_pack *pack, const char *id) {
    if (!pack->roots) pack->roots = cJSON_CreateArray();
    cJSON_AddItemToArray(pack->roots, cJSON_CreateString(id));
}

void tr_pack_add_stats_module(tr_pack *pack, const tr_run_config *config, const cJSON *presets) {
    module stats_module = describe_module(config, true);
    if (store_module(pack, config, &stats_module, presets)) add_root(pack, stats_module.id.text);
    free_module(&stats_module);
}

void tr_pack_add_run(tr_pack *pack, const tr_run_config *config) {
    module own = describe_module(config, false);
    tr_buffer execution = {0};
    tr_name_execution_config(config, &execution);
    const bool named_by_us = strstr(config->name, tr_buffer_text(&execution)) != NULL;
    const tr_sha256_digits execution_id = id_of_two(tr_buffer_text(&execution),
                                                    named_by_us ? NO_ID : config->name),
                           device_id = id_of_two(config->device, config->platform);
    const tr_sha256_digits id =
        tr_composite_id((const char *[]){own.id.text, execution_id.text, device_id.text, NO_ID}, 4);
    add_root(pack, id.text);
    cJSON *object = store(pack, TR_PACKED_RUN, "composite_id", id.text, config->name);
    add_list(object, "tags", config->tags);
    add_list(object, "presets", config->presets);
    cJSON_AddStringToObject(object, "module_generation_config", own.id.text);
    cJSON_AddStringToObject(object, "module_execution_config", execution_id.text);
    cJSON_AddStringToObject(object, "target_device_spec", device_id.text);
    cJSON_AddStringToObject(object, "input_data", NO_ID);
    add_list(object, "run_flags", config->run_flags);
    cJSON_AddStringToObject(object, "tool", "TILERIG_RUN");
    tr_json_add_count(object, "position", config->position);
    tr_workload_add_repeat(&config->workload, object);
    store_module(pack, config, &own, NULL);

    object = store(pack, TR_PACKED_EXECUTION, "id", execution_id.text, tr_buffer_text(&execution));
    add_list(object, "tags", config->tags);
    cJSON_AddStringToObject(object, "uri", config->uri);
    add_list(object, "extra_flags", config->run_flags);
    object = store(pack, TR_PACKED_DEVICE, "id", device_id.text, config->device);
    cJSON_AddStringToObject(object, "device_name", config->device);
    add_list(object, "tags", NULL);
    add_enumeration(object, "host_environment", config->platform, config->architecture);
    store(pack, TR_PACKED_INPUT, "id", NO_ID, "default");
    tr_buffer_free(&execution);
    free_module(&own);
}

static int compare_texts(const void *a, const void *b) {
    return strcmp((*(const cJSON *const *)a)->valuestring, (*(const cJSON *const *)b)->valuestring);
}

void tr_pack_finish(tr_pack *pack, const char *key, cJSON *owner) {
    tr_json_sort(pack->folders, compare_texts);
    cJSON_AddItemToObject(owner, "module_dir_paths",
                          pack->folders ? pack->folders : cJSON_CreateArray());
    cJSON *packed = cJSON_AddObjectToObject(owner, key);
    cJSON_AddItemToObject(packed, "root_obj", pack->roots ? pack->roots : cJSON_CreateArray());
    cJSON_AddItemToObject(packed, "keyed_obj_map",
                          pack->objects ? pack->objects : cJSON_CreateObject());
    tr_map_free(&pack->stored);
}
