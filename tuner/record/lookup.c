#include "tuner/record/lookup.h"

#include <string.h>

#include "base/file.h"
#include "driver/workload/keys/keys.h"
#include "isa/hw_file.h"
#include "sim/verilator/sources.h"
#include "tuner/record/log_reader.h"
#include "tuner/record/vta_task.h"

enum { GEOMETRY_KEYS = 6, MAX_LISTED_KEYS = 4 };

static bool has_fingerprint(const tr_record *record, uint64_t fingerprint) {
    return strcmp(record->fingerprint, tr_hash_format(fingerprint).text) == 0;
}

/* Finds a board by the fingerprint of our own record, or by the start of AutoTVM's model. */
static bool find_board(const tr_record *record, const char *model, tr_hw *hw) {
    const size_t length = strcspn(model, "_");
    tr_hw_name board;
    for (uint32_t i = 0; tr_hw_board(i, &board); i++) {
        if (tr_hw_load(board.text, hw, NULL)) continue;
        if (*record->workload ? tr_hw_has_fingerprint(hw, record->fingerprint)
                              : strlen(board.text) == length && !strncmp(model, board.text, length))
            return true;
    }
    return false;
}

static void list_keys(const tr_hw *there, const tr_hw *here, uint32_t key_count, tr_buffer *text) {
    uint32_t differing = 0;
    for (uint32_t key = 0; key < key_count && tr_hw_key(key); key++) {
        if (tr_hw_get(there, key) == tr_hw_get(here, key) || ++differing > MAX_LISTED_KEYS)
            continue;
        tr_buffer_printf(text, "%s%s is %u there and %u here", differing > 1 ? ", " : "",
                         tr_hw_key(key), tr_hw_get(there, key), tr_hw_get(here, key));
    }
    if (differing > MAX_LISTED_KEYS)
        tr_buffer_printf(text, ", and %u more", differing - MAX_LISTED_KEYS);
}

/* Appends how the record's machine differs from the target, such as "LOG_BLOCK is 3 there and 4
 * here". A record of AutoTVM's tells only a board's name and a geometry. */
static void describe_differences(const tr_record *record, const char *model, const tr_task *task,
                                 tr_buffer *text) {
    const tr_target *target = &task->target;
    if (has_fingerprint(record, tr_task_fingerprint(task))) return;
    if (has_fingerprint(record, target->fingerprint)) {
        tr_buffer_printf(text, "the core rescales in another way");
        return;
    }
    const bool ours = *record->workload;
    if (!tr_target_is_accelerator(target)) {
        const bool same_model = strcmp(model, target->model) == 0;
        tr_buffer_printf(text, same_model ? "its processor or number of threads differs"
                                          : "the device differs");
        return;
    }
    tr_hw there;
    const bool is_board = find_board(record, model, &there);
    if (!is_board) there = target->hw;
    (void)tr_hw_read_geometry(model, &there);
    /* Knobs are counted in the block sizes of the arguments, so those override the model's. */
    tr_vta_task logged;
    if (tr_vta_task_read(record->task, record->args, &logged, NULL) == TR_OK)
        (void)tr_hw_set_blocks(&there, logged.batch, logged.block);
    /* On a board, the memory is whatever the host could allocate, and AutoTVM does not log it. */
    if (!ours) there.log_memory_bytes = target->hw.log_memory_bytes;
    there.rescale = target->hw.rescale; /* Records hold with and without the unit. */
    there.alu_scale = target->hw.alu_scale;
    list_keys(&there, &target->hw, is_board ? UINT32_MAX : GEOMETRY_KEYS, text);
    if (text->size || (is_board && !ours)) return;
    tr_buffer_printf(text, "%s",
                     !ours      ? "only the board's name is known to differ"
                     : is_board ? "--back-pressure differs"
                                : "the geometry is the same, but other settings differ");
}

typedef struct {
    tr_lookup *lookups;
    size_t count;
    uint64_t built_in_rtl; /* The RTL that the timing model describes. */
} search;

static tr_distance measure_distance(const search *self, const tr_record *record, const char *model,
                                    const tr_task *task) {
    const tr_target *target = &task->target;
    const uint64_t rtl = target->predicts ? self->built_in_rtl : target->rtl;
    const bool other_workload =
        strcmp(record->workload, tr_workload_format(&task->workload).text) != 0;
    tr_config config;
    return (tr_distance){
        .other_geometry = !tr_path_has_suffix(model, tr_hw_geometry(&target->hw).text),
        .other_hardware = !has_fingerprint(record, tr_task_fingerprint(task)),
        .other_mode = *record->workload && record->portable != task->target.portable,
        .other_workload = other_workload,
        .predicted = record->predicted,
        .other_rtl = *record->rtl && strcmp(record->rtl, tr_hash_format(rtl).text) != 0,
        .older_build = !other_workload && tr_record_is_for(record, task) &&
                       !tr_record_is_current(record, task, &config)};
}

/* A record with a knob that the space lacks is for another kind of device, such as a CPU. */
static bool is_for_other_device(const tr_record *record, const char *model, const tr_task *task) {
    if (strcmp(model, task->target.model) == 0) return false;
    const cJSON *knob;
    cJSON_ArrayForEach(knob, record->entity) {
        if (tr_space_find(&task->space, knob->child->valuestring) >= task->space.knob_count)
            return true;
    }
    return false;
}

static void consider(const search *self, tr_lookup *lookup, const tr_log_line *line) {
    const tr_record *record = line->record;
    const tr_task *task = lookup->task;
    tr_lookup found = {.task = task,
                       .found = true,
                       .path = line->path,
                       .line = line->number,
                       .hw_name = tr_hw_name_from_text(record->hw_name),
                       .seconds = record->seconds};
    tr_record_model(record, found.model, sizeof found.model);
    if (is_for_other_device(record, found.model, task)) {
        memcpy(lookup->other_model, found.model, sizeof found.model);
        return;
    }
    found.distance = measure_distance(self, record, found.model, task);
    const int order = memcmp(&found.distance, &lookup->distance, sizeof found.distance);
    if (lookup->found && (order > 0 || (order == 0 && found.seconds >= lookup->seconds))) return;

    tr_status status =
        record->error_number
            ? TR_FAIL(&lookup->refusal, TR_ERR_INPUT, "it failed with error %" PRIu64,
                      record->error_number)
            : tr_record_config(record, &task->space, &found.config, &lookup->refusal);
    if (!status) status = tr_task_check(task, &found.config, &lookup->refusal);
    tr_error_locate(&lookup->refusal, status, "line %zu is for these shapes, but cannot be used",
                    line->number);
    lookup->refused = status != TR_OK;
    if (status) return;
    tr_buffer text = {0};
    describe_differences(record, found.model, task, &text);
    snprintf(found.differences, sizeof found.differences, "%s", tr_buffer_text(&text));
    tr_buffer_free(&text);
    *lookup = found;
}

static tr_status visit(void *context, const tr_log_line *line, tr_error *err) {
    (void)err;
    const search *self = context;
    const tr_record *record = line->record;
    if (!record || !tr_vta_is_task(record->task)) return TR_OK;
    /* Our own records name their exact workload. AutoTVM's arguments are padded and say less. */
    tr_vta_task logged = {.batch = 1, .block = 1};
    if (*record->workload ? tr_workload_parse(record->workload, &logged.workload, NULL)
                          : tr_vta_task_read(record->task, record->args, &logged, NULL))
        return TR_OK;
    for (tr_lookup *lookup = self->lookups; lookup < self->lookups + self->count; lookup++) {
        const tr_workload *wanted = &lookup->task->workload;
        if (!tr_is_layer(wanted) || !tr_is_layer(&logged.workload)) {
            if (strcmp(tr_workload_format(wanted).text, record->workload) == 0)
                consider(self, lookup, line);
            continue;
        }
        const char *aspect;
        const size_t differing = tr_vta_task_compare(&logged, wanted, &aspect);
        if (differing == 0) consider(self, lookup, line);
        if (differing == 1 && !lookup->found && !*lookup->refusal.text && !record->error_number)
            tr_error_set(&lookup->refusal, "%s:%zu differs only in its %s", line->path,
                         line->number, aspect);
    }
    return TR_OK;
}

tr_status tr_log_look_up(const char *path, tr_lookup *lookups, size_t count, const tr_notes *notes,
                         tr_error *err) {
    tr_rtl_sources sources = {0};
    const tr_status status = tr_rtl_sources_read(NULL, &sources, err);
    search self = {lookups, count, sources.digest};
    tr_rtl_sources_free(&sources);
    TR_TRY(status);
    return tr_log_read(path, &(tr_log_scan){.visit = visit, .context = &self, .notes = notes}, err);
}
