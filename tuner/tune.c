#include "tuner/tune.h"

#include <string.h>

#include "tuner/run.h"

static bool is_first_of_its_target(const tr_resolved_device *devices, size_t device) {
    for (size_t earlier = 0; earlier < device; earlier++)
        if (tr_target_equal(&devices[earlier].target, &devices[device].target)) return false;
    return true;
}

static tr_status name_logs(const tr_tune_request *request, size_t device, size_t workload,
                           tr_log_pair *logs, tr_error *err) {
    const tr_target *target = &request->devices[device].target;
    const char *path = request->log;
    tr_path named;
    if (request->logs) {
        *logs = *request->logs;
        return TR_OK;
    }
    if (!path && request->network) {
        TR_TRY(tr_path_format(&named, err, "%s.%s.log", target->board, request->network));
        path = named.text;
    }
    return tr_log_pair_name(path, target, &request->workloads[workload], logs, err);
}

/* Checks a pair of logs and adds it to `checked`, unless it is there already. */
static tr_status check_logs(const tr_log_pair *logs, const tr_notes *notes, tr_buffer *checked,
                            tr_error *err) {
    TR_EACH (const tr_log_pair, earlier, *checked)
        if (strcmp(earlier->best.text, logs->best.text) == 0) return TR_OK;
    TR_TRY(tr_buffer_add(checked, logs, sizeof *logs, err));
    return tr_log_pair_check(logs, notes, err);
}

static tr_status prepare(const tr_tune_request *request, tr_buffer *checked, tr_tuned_task *tuned,
                         tr_error *err) {
    const tr_resolved_device *devices = request->devices;
    const tr_notes *notes = request->options.notes;
    for (size_t device = 0; device < request->device_count; device++) {
        if (!is_first_of_its_target(devices, device)) continue;
        TR_TRY(tr_repeats_check(&devices[device].target, request->options.repeats, err));
        for (size_t workload = 0; workload < request->workload_count; workload++) {
            TR_TRY(name_logs(request, device, workload, &tuned->logs, err));
            TR_TRY(check_logs(&tuned->logs, notes, checked, err));
        }
        tuned->count += request->workload_count;
    }
    for (size_t device = 0; device < request->device_count; device++)
        if (is_first_of_its_target(devices, device))
            TR_TRY(tr_try_device(&devices[device], notes, err));
    TR_EACH (const tr_log_pair, logs, *checked)
        if (request->fresh) TR_TRY(tr_log_pair_set_aside(logs, notes, err));
    return TR_OK;
}

static tr_status tune_workload(const tr_tune_request *request, size_t workload, tr_pool *pool,
                               tr_tune_options options, tr_tuned_task *tuned, tr_error *err) {
    tuned->number++;
    tuned->workload = workload;
    tr_task_init(&tuned->task, &request->devices[tuned->device].target,
                 &request->workloads[workload]);
    TR_TRY(name_logs(request, tuned->device, workload, &tuned->logs, err));
    if (request->task_begins) request->task_begins(options.context, tuned, &options);
    const tr_status status =
        tr_tune_task(&tuned->task, pool, &tuned->logs, &options, &tuned->state, err);
    return request->task_ends ? request->task_ends(options.context, tuned, status, err) : status;
}

static tr_status tune_target(const tr_tune_request *request, tr_tuned_task *tuned, tr_error *err) {
    const tr_resolved_device *first = &request->devices[tuned->device];
    tr_tune_options options = request->options;
    if (!options.strategy) options.strategy = tr_strategy_default(&first->target, options.notes);
    const tr_pool_options workers = {request->worker_command, request->jobs, request->workloads,
                                     request->workload_count, options.notes};
    tr_pool *pool;
    TR_TRY(tr_resolve_pool(first, request->device_count - tuned->device, &workers, &pool, err));
    tr_status status = TR_OK;
    for (size_t workload = 0; !status && workload < request->workload_count; workload++)
        status = tune_workload(request, workload, pool, options, tuned, err);
    tr_pool_close(pool);
    return status;
}

tr_status tr_tune(const tr_tune_request *request, tr_tuned_task *tuned, tr_error *err) {
    *tuned = (tr_tuned_task){0};
    tr_buffer checked_logs = {0};
    tr_status status = prepare(request, &checked_logs, tuned, err);
    tr_buffer_free(&checked_logs);
    for (size_t device = 0; !status && device < request->device_count; device++) {
        if (!is_first_of_its_target(request->devices, device)) continue;
        tuned->device = device;
        status = tune_target(request, tuned, err);
        if (status == TR_ERR_LINK && request->target_lost) {
            request->target_lost(request->options.context, err);
            status = TR_OK;
        }
    }
    return status;
}
