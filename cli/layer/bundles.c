#include "cli/layer/bundles.h"

#include "base/decimal.h"
#include "cli/common/activity.h"
#include "cli/common/console.h"
#include "cli/common/trial_row.h"
#include "cli/layer/commands.h"
#include "cli/layer/network_costs.h"
#include "cli/layer/network_report.h"
#include "cli/layer/network_rows.h"
#include "cli/layer/network_table.h"
#include "cli/layer/networks.h"
#include "tuner/run_bundle.h"

static tr_status check_options(const cli_args *args, const char *path, tr_error *err) {
    static const cli_option_list for_models = {OPT_LOG,    OPT_INDEX,   OPT_KNOBS,
                                               OPT_LAYERS, OPT_EXPLAIN, OPT_TRACE};
    for (const cli_option *id = for_models; *id; id++)
        if (args->text[*id])
            return TR_FAIL(
                err, TR_ERR_INPUT,
                "--%s does not apply to %s, which is already compiled; give the model instead",
                cli_spec(args->folder, *id)->name, path);
    return cli_network_check_options(args, path, err);
}

static tr_status find_devices(cli_bundle *self, const cli_args *args, const char *path,
                              tr_error *err) {
    const tr_compiled *compiled = &self->bundle.compiled;
    cli_setup *setup = &self->setup;
    tr_device_spec specs[CLI_MAX_DEVICES];
    TR_TRY(cli_device_specs_by_hw(args, specs, &setup->device_count, err));
    for (size_t i = 0; i < setup->device_count; i++) {
        tr_resolved_device *device = &setup->devices[i];
        const tr_port_driver *driver;
        *device = (tr_resolved_device){.spec = specs[i], .access = cli_farm_access(args)};
        device->spec.wants_details = false;
        if (!args->text[OPT_HW] && tr_port_driver_find(specs[i].uri, &driver, NULL) == TR_OK &&
            !driver->exclusive) {
            device->spec.hw = compiled->hw;
            device->spec.portable |= compiled->portable;
        }
        if (!tr_farm_key_of(specs[i].uri)) TR_TRY(tr_resolve_device(device, err));
        const char *hw = args->hw_count > 1 && specs[i].hw_name ? specs[i].hw_name : "";
        TR_TRY_AT(tr_bundle_check_device(compiled, device, err), err, "%s%s%s", path,
                  *hw ? " with --hw " : "", hw);
    }
    return TR_OK;
}

tr_status cli_bundle_read(cli_bundle *bundle, const cli_args *args, const char *path,
                          tr_error *err) {
    TR_TRY(check_options(args, path, err));
    TR_TRY(tr_bundle_read(path, &bundle->bundle, err));
    TR_TRY(cli_network_read_inputs(args, &bundle->bundle.compiled.graph, &bundle->inputs, err));
    return find_devices(bundle, args, path, err);
}

static void add_host_work(const tr_graph *graph, cJSON *row) {
    cJSON *ops = cJSON_AddArrayToObject(row, "host_ops");
    uint64_t rescaled = 0;
    TR_EACH (const tr_node, node, graph->nodes) {
        rescaled += !node->host_only;
        if (node->host_only && *node->op) cli_network_list_op(ops, node->op);
    }
    tr_json_add_count(row, "host_rescales", rescaled);
}

static void add_cost(const tr_bundle_run *run, cJSON *row) {
    const tr_inference_cost *cost = &run->cost;
    const bool host_timed = run->device->target.host_timed;
    const double seconds = tr_trial_seconds(&run->trial);
    if (!host_timed) tr_json_add_count(row, "cycles", cost->cycles);
    cJSON_AddNumberToObject(row, "seconds", seconds);
    if (run->compiled->macs && seconds > 0)
        cJSON_AddNumberToObject(row, "gops", 2e-9 * (double)run->compiled->macs / seconds);
    tr_json_add_count(row, "launches", cost->launches);
    cJSON_AddNumberToObject(row, "host_seconds", cost->host_seconds);
    cli_add_link_cost(row,
                      &(tr_link_cost){cost->link_bytes, cost->link_seconds, run->link_is_emulated});
    cJSON_AddNumberToObject(row, "total_seconds",
                            seconds + (host_timed ? 0 : cost->link_seconds + cost->host_seconds));
    if (cost->recoveries) tr_json_add_count(row, "recoveries", cost->recoveries);
}

static cJSON *make_row(const tr_bundle_run *run) {
    const tr_target *target = &run->device->target;
    cJSON *row = cJSON_CreateObject();
    cJSON_AddStringToObject(row, "network", run->compiled->graph.name);
    cJSON_AddStringToObject(row, "device", target->board);
    cli_network_add_outcome(&run->trial, row);
    tr_json_add_count(row, "macs", run->compiled->macs);
    tr_json_add_count(row, "inputs", run->outputs.count);
    tr_json_add_count(row, "unchecked_inputs", run->inputs ? run->inputs->count : 0);
    if (!run->trial.error_number) {
        add_cost(run, row);
    } else {
        if (!target->host_timed) cJSON_AddNullToObject(row, "cycles");
        cJSON_AddNullToObject(row, "seconds");
    }
    add_host_work(&run->compiled->graph, row);
    cli_network_add_target(target, row);
    cJSON_AddStringToObject(row, "uri", run->device->spec.uri);
    return row;
}

static void print_result(const tr_bundle_run *run, const char *title, const cJSON *row) {
    const tr_target *target = &run->device->target;
    const uint64_t launches = run->cost.launches;
    if (run->trial.error_number) {
        printf("%s: %s\n", title, run->trial.error_number == TR_TRIAL_WRONG ? "wrong" : "failed");
        return;
    }
    printf("%s: exact for the bundle's sample; %s launch%s; ", title,
           tr_format_count(launches).text, launches == 1 ? "" : "es");
    if (!target->host_timed)
        printf("%s %s cycles at %u MHz, ", tr_format_count(run->cost.cycles).text,
               cli_cycles_origin(target), target->hw.clock_mhz);
    printf("%.4f ms\n", 1000 * tr_trial_seconds(&run->trial));
    cli_network_print_host_work(row);
    cli_network_print_sum(row);
}

static void report_run(cli_network_report *report, const tr_bundle_run *run, const char *title,
                       const char *hw) {
    cli_reporter *reporter = report->reporter;
    cJSON *row = make_row(run);
    tr_result result = tr_result_of_network(run->compiled->graph.name, run->compiled->macs);
    tr_result_set_trial(&result, &run->device->target, &run->trial);
    if (hw) result.hw = hw;
    cli_add_hw_option(report->args, &run->device->spec, row);
    tr_verdict verdict = tr_judge_result(&reporter->gate.judge, &result);
    cli_add_comparison(row, &verdict);
    cli_replay_offer_bundle(&reporter->failures, run->compiled, run->device, &run->trial,
                            &verdict.text, row);
    cli_gate_report_result(&reporter->gate, &result, &verdict, row, run->trial.wall_seconds);
    if (run->cost.recoveries)
        cli_say("note: %s started again after %u fault%s of the board or its link", title,
                run->cost.recoveries, run->cost.recoveries == 1 ? "" : "s");
    if (!report->args->text[OPT_JSON] && !report->args->text[OPT_CSV]) {
        if (reporter->has_network_table) printf("\n");
        reporter->has_network_table = true;
        print_result(run, title, row);
        cJSON_AddStringToObject(row, "title", title);
    }
    if (!report->totals) report->totals = cJSON_CreateArray();
    cJSON_AddItemToArray(report->totals, row);
}

/* `first` takes the outputs of the first device that succeeds. */
static tr_status run_on(const cli_bundle *self, size_t device, cli_network_report *report,
                        tr_samples *first, tr_error *err) {
    const cli_args *args = report->args;
    const char *hw = cli_setup_hw_label(&self->setup, device);
    cli_activity activity;
    tr_bundle_run run = {&self->setup.devices[device],
                         &self->bundle.compiled,
                         self->inputs.count ? &self->inputs : NULL,
                         first->count ? first : NULL,
                         cli_repeats(args),
                         &cli_notes,
                         .progress = &activity.steps};
    cli_title title;
    snprintf(title.text, sizeof title.text, "%s on %s", run.compiled->graph.name,
             cli_name_device(run.device->target.board, hw).text);
    cli_activity_start(&activity, title.text, args->text[OPT_QUIET] != NULL);
    const tr_status status = tr_bundle_run_execute(&run, err);
    cli_activity_stop(&activity);
    if (!status) report_run(report, &run, title.text, hw);
    if (!status && !run.trial.error_number && !first->count)
        *first = run.outputs;
    else
        tr_samples_free(&run.outputs);
    return status;
}

tr_status cli_bundle_run(const cli_bundle *bundle, cli_reporter *reporter, tr_error *err) {
    const cli_args *args = reporter->args;
    cli_network_report report = {.reporter = reporter, .args = args, .setup = &bundle->setup};
    tr_samples outputs = {0};
    tr_status status = TR_OK;
    for (size_t device = 0; !status && device < bundle->setup.device_count; device++)
        status = run_on(bundle, device, &report, &outputs, err);
    cli_network_report_finish(&report);
    if (!status && outputs.count && bundle->inputs.count)
        cli_say("note: only the bundle's sample is checked; the results for --input are not "
                "checked against a reference");
    if (!status) status = cli_network_write_outputs(args, &outputs, reporter->gate.failed, err);
    tr_samples_free(&outputs);
    return status;
}

void cli_bundle_free(cli_bundle *bundle) {
    tr_bundle_free(&bundle->bundle);
    tr_samples_free(&bundle->inputs);
    cli_setup_free(&bundle->setup);
}
