#include "cli/layer/reporter.h"

#include "cli/common/totals.h"
#include "cli/common/trial_row.h"
#include "cli/layer/commands.h"
#include "cli/layer/explain.h"

static const cli_column columns[] = {{"workload", "workload", CELL_TEXT},
                                     {"network", "network", CELL_TEXT},
                                     {"device", "device", CELL_TEXT},
                                     {"correct", "exact", CELL_TEXT},
                                     {"repeat", "repeat", CELL_COUNT},
                                     {"cycles", "cycles", CELL_COUNT},
                                     {"seconds", "ms", CELL_MILLISECONDS},
                                     CLI_SHARE_COLUMN,
                                     {"link_bytes", "link bytes", CELL_COUNT},
                                     {"link_seconds", "link ms", CELL_MILLISECONDS},
                                     {"macs", NULL, CELL_COUNT},
                                     {"gops", "GOPS", CELL_DECIMAL},
                                     {"utilization", "busy", CELL_PERCENT},
                                     {"lanes", "lanes", CELL_PERCENT},
                                     {"index", "index", CELL_TEXT},
                                     {"knobs", NULL, CELL_TEXT},
                                     {"config", "knobs", CELL_TEXT},
                                     {"predicted", NULL, CELL_TEXT},
                                     {"source", NULL, CELL_TEXT},
                                     {"tuned_on", NULL, CELL_TEXT},
                                     {"error", NULL, CELL_TEXT},
                                     {"baseline_cycles", "baseline", CELL_COUNT},
                                     {"change", "change", CELL_PERCENT},
                                     {"case", NULL, CELL_TEXT},
                                     {"portable", NULL, CELL_TEXT},
                                     {"fingerprint", NULL, CELL_TEXT},
                                     {"shape", NULL, CELL_TEXT},
                                     {"uri", NULL, CELL_TEXT},
                                     {"run_config", NULL, CELL_TEXT},
                                     {"target_device", NULL, CELL_TEXT},
                                     {"position", NULL, CELL_COUNT},
                                     {"flags", "flags", CELL_TEXT},
                                     {"slower", NULL, CELL_TEXT},
                                     {"error_number", NULL, CELL_COUNT},
                                     {"not_compared", NULL, CELL_TEXT},
                                     {"plan_id", NULL, CELL_TEXT},
                                     {"plan_size", NULL, CELL_COUNT},
                                     {"shard", NULL, CELL_COUNT},
                                     {"shards", NULL, CELL_TEXT},
                                     {"hw", NULL, CELL_TEXT},
                                     {"lanes", NULL, CELL_PERCENT},
                                     {"network", NULL, CELL_TEXT},
                                     {"layer_of", NULL, CELL_TEXT},
                                     {"op", NULL, CELL_TEXT},
                                     {"placed", NULL, CELL_TEXT},
                                     {"rescaled_by", NULL, CELL_TEXT},
                                     {"reason", NULL, CELL_TEXT},
                                     {"time_share", NULL, CELL_PERCENT},
                                     {"alone_cycles", NULL, CELL_COUNT},
                                     {"alone_seconds", NULL, CELL_MILLISECONDS},
                                     {"inputs", NULL, CELL_COUNT},
                                     {"launches", NULL, CELL_COUNT},
                                     {"host_ops", NULL, CELL_TEXT},
                                     {"host_rescales", NULL, CELL_COUNT},
                                     {"host_seconds", NULL, CELL_MILLISECONDS},
                                     {"link_bytes", NULL, CELL_COUNT},
                                     {"link_seconds", NULL, CELL_MILLISECONDS},
                                     {"first_wrong", NULL, CELL_TEXT},
                                     {"link_emulated", NULL, CELL_TEXT},
                                     {"total_seconds", NULL, CELL_MILLISECONDS},
                                     {"hw_name", NULL, CELL_TEXT},
                                     {"repeat", NULL, CELL_COUNT}};

static void add_change(cJSON *total) {
    const double before = tr_json_get_number(total, "baseline_cycles");
    if (before > 0 && tr_json_get(total, "cycles"))
        cJSON_AddNumberToObject(total, "change", tr_json_get_number(total, "cycles") / before - 1);
}

static const cli_totals totals = {
    .name = "workload",
    .measure = "seconds",
    .groups = {"device", "hw_name", "flags"},
    .sums = {"cycles", "link_bytes", "link_seconds", "baseline_cycles"},
    .rates = {"gops", "utilization", "lanes"},
    .complete = add_change};

cli_reporter cli_reporter_start(const cli_args *args) {
    return (cli_reporter){.args = args,
                          .report = CLI_REPORT(args, columns),
                          .gate.args = args,
                          .failures.args = args};
}

static tr_status explain(cli_reporter *reporter, const tr_subject *subject, const tr_result *result,
                         cJSON *row, tr_error *err) {
    if (result->outcome != TR_RESULT_CORRECT) return TR_OK;
    const tr_task *task = &subject->layer->task;
    char title[576];
    snprintf(title, sizeof title, "%s on %s", task->workload.name,
             cli_name_device(task->target.board, result->hw).text);
    const cli_explained_run run = {*subject, title, result->cycles,
                                   .useful_macs = tr_workload_useful_macs(&task->workload)};
    return cli_explain_run(reporter, &run, row, err);
}

tr_status cli_reporter_add(cli_reporter *reporter, const cli_setup *setup, const tr_choice *choice,
                           const tr_problem *problem, const tr_trial *trial,
                           const tr_recording *recording, tr_error *err) {
    const size_t number = (size_t)(choice - setup->choices), device = number % setup->device_count;
    const char *hw = cli_setup_hw_label(setup, device);
    tr_result result = tr_result_of_trial(&choice->task, trial);
    if (hw) result.hw = hw;
    cJSON *row = cli_trial_row(&choice->task, choice->status ? NULL : trial, result.error);
    cJSON_AddStringToObject(row, "uri", setup->devices[device].spec.uri);
    cli_add_hw_option(reporter->args, &setup->devices[device].spec, row);
    cJSON_AddStringToObject(row, "source", choice->source);
    if (*choice->tuned_on) cJSON_AddStringToObject(row, "tuned_on", choice->tuned_on);
    if (reporter->label)
        reporter->label(reporter->label_context, number / setup->device_count, &result, row);

    tr_verdict verdict = tr_judge_result(&reporter->gate.judge, &result);
    cli_add_comparison(row, &verdict);
    if (tr_verdict_fails(&verdict) && !choice->status) {
        const cli_failed_run run = {choice, &setup->devices[device].spec, problem, trial};
        cli_replay_offer(&reporter->failures, &run, &verdict.text, row);
    }
    cli_gate_report_result(&reporter->gate, &result, &verdict, row, trial->wall_seconds);

    const tr_subject subject = {&setup->devices[device], choice, .recording = recording};
    const tr_status status = explain(reporter, &subject, &result, row, err);
    if (cli_side_by_side_wanted(reporter->args)) {
        const cli_layer_time time = cli_time_of_run(choice, trial);
        cli_side_by_side_add(&reporter->side_by_side, setup, number / setup->device_count, device,
                             &time);
        cJSON_Delete(row);
    } else {
        reporter->has_emulated_link |= trial->link.is_emulated;
        if (hw && cli_prints_table(reporter->args))
            cJSON_ReplaceItemInObject(
                row, "device",
                cJSON_CreateString(cli_name_device(choice->task.target.board, hw).text));
        cli_report_add(&reporter->report, row);
    }
    return status;
}

void cli_reporter_finish(cli_reporter *reporter) {
    const bool has_table = reporter->report.rows != NULL;
    cli_report_add_totals(&reporter->report, &totals);
    cli_report_finish(&reporter->report);
    if (has_table && reporter->has_emulated_link) puts("The link is " CLI_EMULATED_LINK ".");
    fputs(tr_buffer_text(&reporter->explanations), reporter->args->text[OPT_CSV] ? stderr : stdout);
    tr_buffer_free(&reporter->explanations);
    tr_map_free(&reporter->failures.taken);
    tr_trace_free(&reporter->trace);
    cli_gate_free(&reporter->gate);
}
