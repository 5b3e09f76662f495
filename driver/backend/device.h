/* From a device's name to its target, its tasks and the open device. */
#pragma once

#include "driver/backend/backend.h"

enum { TR_USUAL_SEED = 204 };

/** NULL past the last. */
const tr_backend *tr_backend_at(size_t index);
tr_status tr_backend_find(const char *uri, const tr_backend **backend, tr_error *err);

tr_status tr_target_describe(const tr_device_spec *spec, tr_target *target, tr_error *err);
/** Whether it runs instruction streams. */
bool tr_target_is_accelerator(const tr_target *target);
/** Whether trials on one hold for the other. */
bool tr_target_equal(const tr_target *a, const tr_target *b);

void tr_task_init(tr_task *task, const tr_target *target, const tr_workload *workload);
/** The back end's list, in rising order. TR_ERR_ILLEGAL, with the smallest tile's reason, if it is
 * empty. */
tr_status tr_task_list_legal(const tr_task *task, tr_buffer *indices, tr_error *err);
/** Where `index` is in such a list; its length if it is not there. */
size_t tr_legal_position(const tr_buffer *indices, uint64_t index);
/** The same for an array. */
size_t tr_index_position(const uint64_t *all, size_t count, uint64_t index);

typedef struct {
    const tr_backend *backend;
    void *self;
    /* Told of waits for the timing lock, and of long ones. */
    tr_pause_watcher pauses;
    const tr_notes *notes;
} tr_device;

tr_status tr_device_open(const tr_device_spec *spec, const tr_notes *notes, tr_device *device,
                         tr_error *err);
/** Accepts {0}. */
void tr_device_close(tr_device *device);
