#include "cli/layer/network_report.h"

#include "cli/layer/commands.h"
#include "cli/layer/explain.h"
#include "cli/layer/network_costs.h"
#include "cli/layer/network_rows.h"
#include "cli/layer/network_table.h"

cli_title cli_network_title(const tr_network_run *run, const char *hw) {
    cli_title title;
    snprintf(title.text, sizeof title.text, "%s on %s", run->reference->model->graph.name,
             cli_name_device(run->device->target.board, hw).text);
    return title;
}

static tr_status explain_network(cli_reporter *reporter, const tr_network_run *run,
                                 const char *title, cJSON *row, tr_error *err) {
    if (run->trial.error_number || !run->cost.launches) return TR_OK;
    const cli_explained_run explained = {
        .subject = {run->device, .network = run, .recording = &run->recording},
        .title = title,
        .measured = run->device->target.host_timed ? 0 : run->cost.cycles,
        .useful_macs = cli_network_useful_macs(run)};
    return cli_explain_run(reporter, &explained, row, err);
}

static tr_status explain_layer(cli_reporter *reporter, const tr_network_run *run, const char *hw,
                               uint32_t node, cJSON *row, tr_error *err) {
    const tr_target *target = &run->device->target;
    if (!run->runs_layers || !tr_network_ran_alone(run, node) || run->alone[node].error_number)
        return TR_OK;
    const tr_choice *choice = tr_network_choice(run, node);
    cli_title title;
    snprintf(title.text, sizeof title.text, "%s alone on %s", tr_json_get_text(row, "workload"),
             cli_name_device(target->board, hw).text);
    const cli_explained_run explained = {
        .subject = {run->device, choice, .recording = &run->alone_recordings[node]},
        .title = title.text,
        .measured = target->host_timed ? 0 : run->alone[node].report.cycles,
        .useful_macs = tr_workload_useful_macs(&choice->task.workload),
        .without_trace = true};
    return cli_explain_run(reporter, &explained, row, err);
}

static tr_status list_layers(cli_reporter *reporter, const tr_network_run *run, const char *hw,
                             cJSON *rows, tr_error *err) {
    if (!run->is_built) return TR_OK;
    const double seconds = cli_network_layer_seconds(run);
    for (uint32_t node = 0; node < tr_graph_node_count(run->network.job.graph); node++) {
        cJSON *row = cli_network_layer_row(run, node, seconds);
        cli_add_hw_option(reporter->args, &run->device->spec, row);
        if (!cJSON_AddItemToArray(rows, row)) return TR_NO_MEMORY(err);
        TR_TRY(explain_layer(reporter, run, hw, node, row, err));
    }
    return TR_OK;
}

static void judge(const cli_network_report *report, const tr_network_run *run, const char *hw,
                  cJSON *row) {
    cli_reporter *reporter = report->reporter;
    const tr_resolved_model *model = run->reference->model;
    tr_result result = tr_result_of_network(model->graph.name, tr_resolved_model_macs(model));
    tr_result_set_trial(&result, &run->device->target, &run->trial);
    if (hw) result.hw = hw;
    cli_add_hw_option(report->args, &run->device->spec, row);
    if (run->first_wrong != TR_NO_NODE)
        cJSON_AddStringToObject(row, "first_wrong",
                                tr_graph_node(&model->folded, run->first_wrong)->name);
    if (reporter->label) reporter->label(reporter->label_context, 0, &result, row);
    tr_verdict verdict = tr_judge_result(&reporter->gate.judge, &result);
    cli_add_comparison(row, &verdict);
    cli_replay_offer_network(&reporter->failures, run, &verdict.text, row);
    cli_gate_report_result(&reporter->gate, &result, &verdict, row, run->trial.wall_seconds);
}

static void print_rows(cli_report *report, cJSON *rows) {
    while (rows && rows->child)
        cli_report_add(report, cJSON_DetachItemViaPointer(rows, rows->child));
}

static bool has_own_tables(const cli_network_report *report) {
    return !report->reporter->label && cli_prints_table(report->args);
}

/* A plan has one row for each run config, so it gets no rows for the layers. */
tr_status cli_network_report_add(cli_network_report *report, const tr_network_run *run,
                                 const char *hw, tr_error *err) {
    cli_reporter *reporter = report->reporter;
    const bool planned = reporter->label != NULL;
    const cli_title title = cli_network_title(run, hw);
    cJSON *total = cli_network_row(run), *layers = cJSON_CreateArray();
    judge(report, run, hw, total);
    tr_status status = explain_network(reporter, run, title.text, total, err);
    if (!status && !planned) status = list_layers(reporter, run, hw, layers, err);
    if (has_own_tables(report)) {
        const bool is_one_of_several = cli_side_by_side_wanted(report->args);
        if (reporter->has_network_table) printf("\n");
        /* The table for several devices has no room for what these two options add. */
        if (!is_one_of_several || run->runs_layers || report->args->text[OPT_BASELINE])
            cli_network_print_layers(run, layers, total);
        if (is_one_of_several) cli_network_add_times(&report->layers, report->setup, run, layers);
        cli_network_print_outcome(run, title.text, layers, total);
        reporter->has_network_table = true;
        cJSON_AddStringToObject(total, "title", title.text);
    } else {
        print_rows(&reporter->report, layers);
    }
    if (!report->totals) report->totals = cJSON_CreateArray();
    cJSON_AddItemToArray(report->totals, total);
    cJSON_Delete(layers);
    return status;
}

void cli_network_report_finish(cli_network_report *report) {
    if (report->layers.layers.size) printf("\n");
    cli_side_by_side_finish(&report->layers, report->setup);
    if (!has_own_tables(report))
        print_rows(&report->reporter->report, report->totals);
    else if (cJSON_GetArraySize(report->totals) > 1)
        cli_network_print_comparison(report->totals);
    cJSON_Delete(report->totals);
}
