/* The tuner's side: worker processes, started when needed, and replaced when they die or overrun.
 */
#pragma once

#include "tuner/measure/message.h"

typedef struct tr_pool tr_pool;

typedef struct {
    const char *const *command;    /* Calls tr_worker_serve on TR_CHILD_CHANNEL. */
    const tr_device_spec *devices; /* Dealt out to the workers in turn. */
    size_t device_count, worker_count;
    double timeout_seconds; /* For one trial, once its tensors are on the device. */
    const tr_notes *notes;  /* Told of a device that is lost while others remain. */
} tr_pool_options;

/** What the options point at must outlive the pool. */
tr_status tr_pool_open(const tr_pool_options *options, tr_pool **pool, tr_error *err);
size_t tr_pool_running(const tr_pool *pool);
bool tr_pool_is_full(const tr_pool *pool);
/** The pool must not be full. It fills in the job's device and time limit. */
tr_status tr_pool_submit(tr_pool *pool, const tr_job *job, tr_error *err);
/** Waits a moment for a trial; `*finished` says whether one came. A worker that crashes or overruns
 * gives a failed trial. The trial of a device that is lost goes to another. An error means that
 * workers cannot even start one, or that no device is left. */
tr_status tr_pool_wait(tr_pool *pool, tr_trial *trial, bool *finished, tr_error *err);
/** Ends the workers; their trials are dropped. Accepts NULL. */
void tr_pool_close(tr_pool *pool);
