#include "tuner/record/lookup.h"

#include <string.h>

#include "base/file.h"
#include "driver/workload/keys.h"
#include "isa/hw_file.h"
#include "tuner/record/log_reader.h"
#include "tuner/record/vta_task.h"

typedef struct {
    tr_lookup *lookups;
    size_t count;
} search;

static tr_distance measure_distance(const tr_record *record, const char *model,
                                    const tr_task *task) {
    tr_config config;
    return (tr_distance){
        .other_geometry = !tr_path_has_suffix(model, tr_hw_geometry(&task->target.hw).text),
        .other_hardware =
            strcmp(record->fingerprint, tr_hash_format(task->target.fingerprint).text) != 0,
        .other_mode = *record->workload && record->portable != task->target.portable,
        .other_workload = strcmp(record->workload, tr_workload_format(&task->workload).text) != 0,
        .predicted = record->predicted,
        .older_build =
            tr_record_competes(record, task) && !tr_record_is_current(record, task, &config)};
}

static void consider(tr_lookup *lookup, const tr_log_line *line) {
    const tr_record *record = line->record;
    const tr_task *task = lookup->task;
    tr_lookup found = {.task = task,
                       .found = true,
                       .path = line->path,
                       .line = line->number,
                       .seconds = record->seconds};
    tr_record_model(record, found.model, sizeof found.model);
    found.distance = measure_distance(record, found.model, task);
    const int order = memcmp(&found.distance, &lookup->distance, sizeof found.distance);
    if (lookup->found && (order > 0 || (order == 0 && found.seconds >= lookup->seconds))) return;

    tr_status status =
        record->error_number
            ? TR_FAIL(&lookup->refusal, TR_ERR_INPUT, "it failed with error %" PRIu64,
                      record->error_number)
            : tr_record_config(record, &task->space, &found.config, &lookup->refusal);
    if (!status) status = task->target.backend->check(task, &found.config, &lookup->refusal);
    tr_error_locate(&lookup->refusal, status, "line %zu is for these shapes, but cannot be used",
                    line->number);
    if (!status) *lookup = found;
}

static tr_status visit(void *context, const tr_log_line *line, tr_error *err) {
    (void)err;
    const search *self = context;
    const tr_record *record = line->record;
    if (!record || !tr_vta_is_task(record->task)) return TR_OK;
    /* Our own records say exactly what they are for; ARGS are padded and lack some keys. */
    tr_vta_task logged = {.batch = 1, .block = 1};
    if (*record->workload ? tr_workload_parse(record->workload, &logged.workload, NULL)
                          : tr_vta_task_read(record->task, record->args, &logged, NULL))
        return TR_OK;
    for (tr_lookup *lookup = self->lookups; lookup < self->lookups + self->count; lookup++) {
        const tr_workload *wanted = &lookup->task->workload;
        if (wanted->op->attribute || logged.workload.op->attribute) {
            if (strcmp(tr_workload_format(wanted).text, record->workload) == 0)
                consider(lookup, line);
            continue;
        }
        const bool unexplained = !lookup->found && !*lookup->refusal.text && !record->error_number;
        const char *near_miss = unexplained ? tr_vta_task_near_miss(&logged, wanted) : NULL;
        if (near_miss)
            tr_error_set(&lookup->refusal, "%s:%zu differs only in its %s", line->path,
                         line->number, near_miss);
        else if (tr_vta_task_fits(&logged, wanted))
            consider(lookup, line);
    }
    return TR_OK;
}

tr_status tr_log_look_up(const char *path, tr_lookup *lookups, size_t count, const tr_notes *notes,
                         tr_error *err) {
    search self = {lookups, count};
    return tr_log_read(path, &(tr_log_scan){.visit = visit, .context = &self, .notes = notes}, err);
}
