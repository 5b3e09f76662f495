#include "driver/backend/target_json.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "driver/backend/device.h"
#include "driver/backend/target.h"
#include "isa/hw_file.h"

enum {
    TILES_A_FORM = TR_CPU_MAX_TILE_VECTORS * TR_CPU_MAX_TILE_PIXELS,
    TILES = TR_CPU_FORM_COUNT * TILES_A_FORM
};

#define TILE_AT(kernel, at)                                                               \
    (kernel)->multiply[(at) / TILES_A_FORM][(at) % TILES_A_FORM / TR_CPU_MAX_TILE_PIXELS] \
                      [(at) % TR_CPU_MAX_TILE_PIXELS]

static const char *name_of(const tr_backend *backend) {
    return backend->name ? backend->name : "accelerator";
}

static cJSON *cpu_to_json(const tr_cpu_traits *traits) {
    const tr_cpu_kernel *kernel = traits->kernel;
    char tiles[TILES + 1] = "";
    for (size_t at = 0; at < TILES; at++)
        tiles[at] = TILE_AT(kernel, at) ? '1' : '0';
    cJSON *object = cJSON_CreateObject();
    tr_json_add_count(object, "threads", traits->threads);
    tr_json_add_count(object, "l1_bytes", traits->l1_bytes);
    tr_json_add_count(object, "l2_bytes", traits->l2_bytes);
    cJSON_AddStringToObject(object, "kernel", kernel->name);
    tr_json_add_count(object, "lanes", kernel->lanes);
    cJSON_AddBoolToObject(object, "quads", kernel->quads);
    cJSON_AddNumberToObject(object, "cycles_a_step", kernel->cycles_a_step);
    cJSON_AddNumberToObject(object, "cycles_a_quad", kernel->cycles_a_quad);
    cJSON_AddStringToObject(object, "tiles", tiles);
    return object;
}

static cJSON *gpu_to_json(const tr_gpu_traits *traits) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddStringToObject(object, "name", traits->name);
    cJSON_AddStringToObject(object, "software", traits->software);
    tr_json_add_count(object, "architecture", traits->architecture);
    tr_json_add_count(object, "units", traits->units);
    tr_json_add_count(object, "clock_mhz", traits->clock_mhz);
    tr_json_add_count(object, "group_threads", traits->group_threads);
    tr_json_add_count(object, "group_registers", traits->group_registers);
    tr_json_add_count(object, "group_local_bytes", traits->group_local_bytes);
    tr_json_add_count(object, "memory_bytes", traits->memory_bytes);
    tr_json_add_count(object, "buffer_bytes", traits->buffer_bytes);
    cJSON_AddBoolToObject(object, "is_processor", traits->is_processor);
    cJSON_AddBoolToObject(object, "lacks_double", traits->lacks_double);
    return object;
}

cJSON *tr_target_to_json(const tr_target *target) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddStringToObject(object, "backend", name_of(target->backend));
    cJSON_AddStringToObject(object, "board", target->board);
    cJSON_AddStringToObject(object, "model", target->model);
    cJSON_AddStringToObject(object, "hw_name", target->hw_name.text);
    cJSON_AddBoolToObject(object, "portable", target->portable);
    cJSON_AddBoolToObject(object, "predicts", target->predicts);
    cJSON_AddBoolToObject(object, "exclusive", target->exclusive);
    cJSON_AddBoolToObject(object, "host_timed", target->host_timed);
    cJSON_AddStringToObject(object, "fingerprint", tr_hash_format(target->fingerprint).text);
    cJSON_AddStringToObject(object, "build", tr_hash_format(target->build).text);
    cJSON_AddStringToObject(object, "rtl", tr_hash_format(target->rtl).text);
    cJSON_AddItemToObject(object, "traits",
                          tr_target_is_accelerator(target)     ? tr_hw_to_json(&target->hw)
                          : target->backend == &tr_backend_cpu ? cpu_to_json(&target->cpu)
                                                               : gpu_to_json(&target->gpu));
    return object;
}

/* These become parts of file names and of target strings. */
static tr_status read_word(const cJSON *object, const char *key, char *word, size_t size,
                           tr_error *err) {
    const char *text = tr_json_get_text(object, key);
    bool plain = isalnum((unsigned char)*text) && strlen(text) < size;
    for (const char *at = text; *at; at++)
        plain = plain && (isalnum((unsigned char)*at) || strchr("-_.", *at));
    if (!plain) return TR_FAIL(err, TR_ERR_INPUT, "%s must be a plain word", key);
    snprintf(word, size, "%s", text);
    return TR_OK;
}

static tr_status read_count(const cJSON *object, const char *key, uint32_t least, uint32_t most,
                            uint32_t *count, tr_error *err) {
    int64_t value;
    TR_TRY(tr_json_integer(tr_json_get(object, key), key, least, most, &value, err));
    *count = (uint32_t)value;
    return TR_OK;
}

/* A blocking only asks whether a tile exists. Nothing calls this: a device runs the kernel that it
 * was opened with, never the target's. */
static void foreign_tile(tr_cpu_product *product, size_t first, size_t tiles) {
    (void)product, (void)first, (void)tiles;
}

static tr_status read_cpu(const cJSON *object, tr_foreign_target *foreign, tr_error *err) {
    tr_cpu_traits *traits = &foreign->target.cpu;
    tr_cpu_kernel *kernel = &foreign->kernel;
    const char *tiles = tr_json_get_text(object, "tiles");
    *kernel = (tr_cpu_kernel){.name = foreign->kernel_name,
                              .quads = cJSON_IsTrue(tr_json_get(object, "quads")),
                              .cycles_a_step = (float)tr_json_get_number(object, "cycles_a_step"),
                              .cycles_a_quad = (float)tr_json_get_number(object, "cycles_a_quad")};
    for (size_t at = 0; at < TILES && tiles[at]; at++)
        TILE_AT(kernel, at) = tiles[at] == '1' ? foreign_tile : NULL;
    traits->kernel = kernel;
    TR_TRY(read_word(object, "kernel", foreign->kernel_name, sizeof foreign->kernel_name, err));
    TR_TRY(read_count(object, "lanes", 1, TR_CPU_MAX_LANES, &kernel->lanes, err));
    TR_TRY(read_count(object, "threads", 1, TR_CPU_MAX_THREADS, &traits->threads, err));
    TR_TRY(read_count(object, "l1_bytes", 1, UINT32_MAX, &traits->l1_bytes, err));
    return read_count(object, "l2_bytes", 1, UINT32_MAX, &traits->l2_bytes, err);
}

static tr_status read_gpu(const cJSON *object, tr_gpu_traits *traits, tr_error *err) {
    snprintf(traits->name, sizeof traits->name, "%s", tr_json_get_text(object, "name"));
    snprintf(traits->software, sizeof traits->software, "%s", tr_json_get_text(object, "software"));
    traits->memory_bytes = tr_json_get_count(object, "memory_bytes");
    traits->buffer_bytes = tr_json_get_count(object, "buffer_bytes");
    traits->is_processor = cJSON_IsTrue(tr_json_get(object, "is_processor"));
    traits->lacks_double = cJSON_IsTrue(tr_json_get(object, "lacks_double"));
    TR_TRY(read_count(object, "architecture", 0, UINT32_MAX, &traits->architecture, err));
    TR_TRY(read_count(object, "units", 1, UINT32_MAX, &traits->units, err));
    TR_TRY(read_count(object, "clock_mhz", 0, UINT32_MAX, &traits->clock_mhz, err));
    TR_TRY(read_count(object, "group_threads", 1, UINT32_MAX, &traits->group_threads, err));
    TR_TRY(read_count(object, "group_registers", 0, UINT32_MAX, &traits->group_registers, err));
    return read_count(object, "group_local_bytes", 0, UINT32_MAX, &traits->group_local_bytes, err);
}

tr_status tr_target_from_json(const cJSON *object, tr_foreign_target *foreign, tr_error *err) {
    tr_target *target = &foreign->target;
    const char *name = tr_json_get_text(object, "backend");
    const cJSON *traits = tr_json_get(object, "traits");
    *target =
        (tr_target){.hw_name = tr_hw_name_from_text(tr_json_get_text(object, "hw_name")),
                    .hw = tr_hw_default(),
                    .portable = cJSON_IsTrue(tr_json_get(object, "portable")),
                    .predicts = cJSON_IsTrue(tr_json_get(object, "predicts")),
                    .exclusive = cJSON_IsTrue(tr_json_get(object, "exclusive")),
                    .host_timed = cJSON_IsTrue(tr_json_get(object, "host_timed")),
                    .fingerprint = strtoull(tr_json_get_text(object, "fingerprint"), NULL, 16),
                    .build = strtoull(tr_json_get_text(object, "build"), NULL, 16),
                    .rtl = strtoull(tr_json_get_text(object, "rtl"), NULL, 16)};
    for (size_t i = 0; tr_backend_at(i); i++)
        if (strcmp(name, name_of(tr_backend_at(i))) == 0) target->backend = tr_backend_at(i);
    if (!target->backend) return TR_FAIL(err, TR_ERR_INPUT, "unknown back end \"%.40s\"", name);
    TR_TRY(read_word(object, "board", target->board, sizeof target->board, err));
    TR_TRY(read_word(object, "model", target->model, sizeof target->model, err));
    if (tr_target_is_accelerator(target)) return tr_hw_apply(&target->hw, NULL, traits, err);
    return target->backend == &tr_backend_cpu ? read_cpu(traits, foreign, err)
                                              : read_gpu(traits, &target->gpu, err);
}
