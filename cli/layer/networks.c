#include "cli/layer/networks.h"

#include <stdlib.h>

#include "base/path.h"
#include "cli/common/activity.h"
#include "cli/common/console.h"
#include "cli/layer/commands.h"
#include "cli/layer/network_report.h"

/* Lists the files of --input or --output, which are none or one for each of `values`. */
static tr_status list_files(const cli_args *args, cli_option option, const tr_graph *graph,
                            const tr_buffer *values, const char **paths, tr_error *err) {
    const size_t wanted = TR_LENGTH(*values, uint32_t);
    size_t given = 0;
    for (const cli_given *each; (each = cli_nth(args, option, given)); given++)
        paths[given] = each->text;
    if (given == 0 || given == wanted) return TR_OK;
    tr_buffer names = {0};
    TR_EACH (const uint32_t, value, *values)
        tr_buffer_list(&names, tr_graph_value(graph, *value)->name);
    const char *word = cli_options[option].name;
    tr_error_set(err, "%s has %zu %s%s, but --%s is given %zu time%s; give one for each of: %s",
                 graph->name, wanted, word, wanted == 1 ? "" : "s", word, given,
                 given == 1 ? "" : "s", tr_buffer_text(&names));
    tr_buffer_free(&names);
    return TR_ERR_INPUT;
}

static tr_status refuse_shared_outputs(const cli_args *args, tr_error *err) {
    const cli_given *later;
    for (size_t i = 1; (later = cli_nth(args, OPT_OUTPUT, i)); i++)
        for (const cli_given *earlier = args->given; earlier < later; earlier++)
            if (earlier->option == OPT_OUTPUT && tr_path_same_file(earlier->text, later->text))
                return TR_FAIL(err, TR_ERR_INPUT, "--output %s would overwrite --output %s",
                               later->text, earlier->text);
    return TR_OK;
}

tr_status cli_network_check_options(const cli_args *args, const char *path, tr_error *err) {
    static const cli_option_list for_layers = {OPT_INDEX, OPT_KNOBS, OPT_WEIGHTS, OPT_BIAS,
                                               OPT_TVM_COMPATIBLE};
    for (const cli_option *id = for_layers; *id; id++)
        if (args->text[*id])
            return TR_FAIL(err, TR_ERR_INPUT, "--%s is for single layers, but %s is a network%s",
                           cli_options[*id].name, path,
                           *id == OPT_INDEX || *id == OPT_KNOBS ? "; give its configs with --log"
                                                                : "");
    if (args->operand_count > 1 && (args->text[OPT_INPUT] || args->text[OPT_OUTPUT]))
        return TR_FAIL(err, TR_ERR_INPUT, "tensor files belong to one workload, but %zu are named",
                       args->operand_count);
    return refuse_shared_outputs(args, err);
}

tr_status cli_network_read_inputs(const cli_args *args, const tr_graph *graph, tr_samples *inputs,
                                  tr_error *err) {
    const char *paths[CLI_MAX_GIVEN];
    TR_TRY(list_files(args, OPT_OUTPUT, graph, &graph->outputs, paths, err));
    TR_TRY(list_files(args, OPT_INPUT, graph, &graph->inputs, paths, err));
    return args->text[OPT_INPUT] ? tr_samples_read(graph, paths, inputs, err) : TR_OK;
}

tr_status cli_network_read(cli_network *network, const cli_args *args, const char *path,
                           tr_error *err) {
    const tr_graph *graph = &network->model.graph;
    TR_TRY(cli_network_check_options(args, path, err));
    TR_TRY(tr_resolve_model(path, &network->model, err));
    network->reference = (tr_network_reference){&network->model, .inputs = &network->inputs};
    TR_TRY(cli_network_read_inputs(args, graph, &network->inputs, err));
    if (args->text[OPT_INPUT]) return TR_OK;
    return tr_samples_generate(graph, (uint64_t)args->number[OPT_SEED], &network->inputs, err);
}

tr_status cli_network_prepare(cli_network *network, const cli_args *args, const cli_setup *setup,
                              tr_error *err) {
    network->runs = calloc(setup->device_count, sizeof *network->runs);
    if (!network->runs) return TR_NO_MEMORY(err);
    network->run_count = setup->device_count;
    for (size_t device = 0; device < setup->device_count; device++) {
        tr_network_run *run = &network->runs[device];
        *run = (tr_network_run){.device = &setup->devices[device],
                                .reference = &network->reference,
                                .repeats = cli_repeats(args),
                                .runs_layers = args->text[OPT_LAYERS] != NULL,
                                .notes = &cli_notes};
        TR_TRY(tr_network_run_prepare(run, args->logs, args->log_count, err));
    }
    return TR_OK;
}

static tr_status execute(tr_network_run *run, const cli_args *args, const char *title,
                         tr_error *err) {
    cli_activity activity;
    cli_activity_start(&activity, title, args->text[OPT_QUIET] != NULL);
    run->progress = &activity.steps;
    const tr_status status = tr_network_run_execute(run, err);
    run->progress = NULL;
    cli_activity_stop(&activity);
    return status;
}

tr_status cli_network_write_outputs(const cli_args *args, const tr_samples *outputs, bool failed,
                                    tr_error *err) {
    const char *paths[CLI_MAX_GIVEN];
    const cli_given *each;
    if (!args->text[OPT_OUTPUT]) return TR_OK;
    if (failed) {
        cli_say("note: the run failed, so --output was not written");
        return TR_OK;
    }
    for (size_t i = 0; (each = cli_nth(args, OPT_OUTPUT, i)); i++)
        paths[i] = each->text;
    return tr_samples_write(outputs, paths, err);
}

tr_status cli_network_run(cli_network *network, cli_reporter *reporter, const cli_args *args,
                          const cli_setup *setup, tr_error *err) {
    cli_network_report report = {.reporter = reporter, .args = args, .setup = setup};
    tr_status status = TR_OK;
    for (size_t device = 0; !status && device < network->run_count; device++) {
        tr_network_run *run = &network->runs[device];
        const char *hw = cli_setup_hw_label(setup, device);
        status = execute(run, args, cli_network_title(run, hw).text, err);
        reporter->failures.port = &run->runner.device.port;
        if (!status) status = cli_network_report_add(&report, run, hw, err);
        if (!status && device + 1 == network->run_count)
            status = cli_network_write_outputs(args, &run->outputs, reporter->gate.failed, err);
        tr_network_run_close(run);
    }
    cli_network_report_finish(&report);
    tr_network_reference_free(&network->reference);
    return status;
}

void cli_network_free(cli_network *network) {
    for (size_t device = 0; device < network->run_count; device++)
        tr_network_run_close(&network->runs[device]);
    free(network->runs);
    tr_network_reference_free(&network->reference);
    tr_samples_free(&network->inputs);
    tr_resolved_model_free(&network->model);
}
