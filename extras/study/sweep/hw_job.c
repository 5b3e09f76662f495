/* The job that tunes a table on one hardware config with the timing model. Its result is "cycles",
 * summed over the table with each layer's repeat count. */
#include "extras/study/sweep/hw_space.h"

#include <math.h>

#include "extras/jobs/job_task.h"
#include "tuner/search/task_search.h"

void tr_hw_job_describe(const tr_hw *hw, bool portable, const tr_buffer *workloads, cJSON *job) {
    const tr_device_spec spec = {.uri = tr_port_sim.name, .hw = *hw, .portable = portable};
    tr_job_add_device(job, &spec, NULL);
    cJSON *list = cJSON_AddArrayToObject(job, "workloads");
    TR_EACH (tr_workload, workload, *workloads) {
        cJSON *entry = cJSON_CreateObject();
        tr_job_add_workload(entry, workload);
        tr_json_add_count(entry, "repeat", tr_workload_repeat(workload));
        cJSON_AddItemToArray(list, entry);
    }
}

static tr_status add_best_cycles(const tr_target *target, const cJSON *entry, uint64_t *cycles,
                                 tr_error *err) {
    tr_task task;
    tr_config config;
    double seconds;
    TR_TRY(tr_job_read_task(entry, target, &task, err));
    TR_TRY(tr_task_default_config(&task, &config, err));
    TR_TRY(task.lowering->estimate(&task, &config, &seconds, err));
    *cycles += tr_json_get_count(entry, "repeat") *
               (uint64_t)llround(seconds * target->hw.clock_mhz * 1e6);
    return TR_OK;
}

static tr_status run(const cJSON *job, cJSON *result, tr_error *err) {
    tr_device_spec spec;
    tr_target target;
    TR_TRY(tr_device_spec_from_json(tr_json_get(job, "device"), &spec, err));
    TR_TRY(tr_target_describe(&spec, &target, err));
    const cJSON *list = tr_json_get(job, "workloads"), *entry;
    uint64_t cycles = 0;
    cJSON_ArrayForEach(entry, list) {
        TR_TRY_AT(add_best_cycles(&target, entry, &cycles, err), err, "%s",
                  tr_json_get_text(entry, "name"));
    }
    tr_json_add_count(result, "cycles", cycles);
    return TR_OK;
}

const tr_job_kind tr_job_hw_point = {"hw_point", run};
