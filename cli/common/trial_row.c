#include "cli/common/trial_row.h"

#include "base/hash.h"
#include "driver/workload/keys/keys.h"

double cli_gops(const tr_task *task, const tr_trial *trial) {
    return 2e-9 * (double)task->workload.op->macs(&task->workload) / tr_trial_seconds(trial);
}

double cli_lanes(const tr_target *target, uint64_t useful_macs, uint64_t cycles) {
    return (double)useful_macs / (double)tr_hw_multipliers(&target->hw) / (double)cycles;
}

const char *cli_cycles_origin(const tr_target *target) {
    return target->predicts ? "predicted" : target->exclusive ? "counted" : "simulated";
}

void cli_add_counters(cJSON *row, const tr_run_report *report) {
    if (!report->has_counters) return;
    cJSON *counters = cJSON_AddObjectToObject(row, "counters");
    for (tr_counter counter = 0; counter < TR_COUNTER_COUNT; counter++)
        tr_json_add_count(counters, tr_counter_names[counter], report->counters[counter]);
}

void cli_add_link_cost(cJSON *row, const tr_link_cost *link) {
    if (!link->bytes) return;
    tr_json_add_count(row, "link_bytes", link->bytes);
    cJSON_AddNumberToObject(row, "link_seconds", link->seconds);
    cJSON_AddBoolToObject(row, "link_emulated", link->is_emulated);
}

cJSON *cli_trial_row(const tr_task *task, const tr_trial *trial, const char *error) {
    static const char *const measures[] = {"seconds", "gops", "cycles", "utilization", "lanes"};
    const size_t measure_count = task->target.host_timed ? 2 : TR_COUNT(measures);
    const bool correct = trial && trial->error_number == TR_TRIAL_OK;
    cJSON *row = cJSON_CreateObject();
    cJSON_AddStringToObject(row, "workload", task->workload.name);
    cJSON_AddStringToObject(row, "device", task->target.board);
    if (trial) {
        const tr_config config = tr_space_config(&task->space, trial->index);
        tr_json_add_count(row, "index", trial->index);
        cJSON_AddItemToObject(row, "knobs", tr_config_to_json(&task->space, &config));
        cJSON_AddStringToObject(row, "config", tr_config_format(&task->space, &config).text);
    } else {
        cJSON_AddNullToObject(row, "index");
        cJSON_AddNullToObject(row, "knobs");
    }
    cJSON_AddBoolToObject(row, "correct", correct);
    tr_json_add_count(row, "macs", task->workload.op->macs(&task->workload));
    cJSON_AddBoolToObject(row, "predicted", task->target.predicts);
    cJSON_AddBoolToObject(row, "portable", task->target.portable);
    cJSON_AddStringToObject(row, "fingerprint", tr_hash_format(tr_task_fingerprint(task)).text);
    cJSON_AddStringToObject(row, "hw_name", task->target.hw_name.text);
    cJSON_AddStringToObject(row, "shape", tr_workload_format(&task->workload).text);
    tr_workload_add_repeat(&task->workload, row);
    if (!correct) {
        for (size_t i = 0; i < measure_count; i++)
            cJSON_AddNullToObject(row, measures[i]);
        tr_json_add_count(row, "error_number", trial ? trial->error_number : TR_TRIAL_ILLEGAL);
        cJSON_AddStringToObject(row, "error", trial ? trial->error.text : error);
        return row;
    }
    const double cycles = (double)trial->report.cycles;
    const double values[TR_COUNT(measures)] = {
        tr_trial_seconds(trial), cli_gops(task, trial), cycles,
        (double)trial->report.stats.gemm_steps / cycles,
        cli_lanes(&task->target, tr_workload_useful_macs(&task->workload), trial->report.cycles)};
    for (size_t i = 0; i < measure_count; i++)
        cJSON_AddNumberToObject(row, measures[i], values[i]);
    cli_add_counters(row, &trial->report);
    cli_add_link_cost(row, &trial->link);
    return row;
}
