/* The entry for tuning. It checks the logs, starts the workers, and tunes each workload on each
 * target. Devices with equal targets share one pool of workers, and so share the trials. */
#pragma once

#include "tuner/resolve/devices.h"
#include "tuner/tune_task.h"

/** One workload on one target, and how far its tuning has come. */
typedef struct {
    tr_task task;
    size_t number, count; /* It is task `number` of `count`, counted from 1. */
    size_t workload;      /* Its index in the request. */
    size_t device;        /* The first of the devices that have its target. */
    tr_log_pair logs;
    tr_tune_state state;
} tr_tuned_task;

typedef struct {
    const tr_resolved_device *devices;
    size_t device_count;
    const tr_workload *workloads;
    size_t workload_count;
    const char *log;         /* NULL for BOARD.OP.log. */
    const char *network;     /* If it is not NULL, that default is BOARD.NETWORK.log instead. */
    const tr_log_pair *logs; /* If it is not NULL, it names both files in place of `log`. */
    bool fresh;              /* Renames the logs first, so that nothing is resumed. */
    const char *const *worker_command;
    size_t jobs;             /* -j, or 0. */
    tr_tune_options options; /* Without a strategy, each target gets its default one. */

    /* Each callback gets the `context` of the options, and may be NULL. */
    /** Called before a task. It may change the options for that task. */
    void (*task_begins)(void *context, const tr_tuned_task *tuned, tr_tune_options *options);
    /** Called after a task, with its status. Tuning goes on if it returns TR_OK. */
    tr_status (*task_ends)(void *context, const tr_tuned_task *tuned, tr_status status,
                           const tr_error *why);
    /** Called when no device of a target can be reached any more; tuning then goes on with the next
     * target. Without this callback it ends with TR_ERR_LINK. */
    void (*target_lost)(void *context, const tr_error *why);
} tr_tune_request;

/** Finds all bad input before it changes a file. `tuned` holds the current task while it works, and
 * the last one afterwards. */
tr_status tr_tune(const tr_tune_request *request, tr_tuned_task *tuned, tr_error *err);
