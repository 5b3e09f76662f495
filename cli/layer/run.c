#include "cli/layer/run.h"

#include <assert.h>
#include <stdlib.h>

#include "cli/common/console.h"
#include "cli/layer/bundles.h"
#include "cli/layer/commands.h"
#include "cli/layer/networks.h"
#include "driver/port/port_rtl.h"
#include "driver/workload/tensor/npy.h"

typedef struct {
    cli_reporter *reporter;
    const cli_args *args;
    cli_setup *setup;
    tr_runner devices[CLI_MAX_DEVICES];
    tr_problem problem; /* Of the current workload; the local devices share it. */
    bool has_problem;
    const tr_tensor *output; /* Of the last run. */
} runner;

static tr_run_request request_of(const runner *self, const tr_choice *choice) {
    return (tr_run_request){&choice->task, &choice->config, cli_repeats(self->args),
                            (size_t)(choice - self->setup->choices)};
}

static tr_status measure(runner *self, const tr_choice *choice, size_t which, tr_trial *trial,
                         tr_error *err) {
    const tr_workload *workload = &choice->task.workload;
    if (!self->args->text[OPT_QUIET]) cli_show_status(workload->name);
    if (!self->has_problem && !self->setup->devices[which].offer) {
        TR_TRY(cli_make_problem(self->args, self->setup, workload, &self->problem, err));
        self->has_problem = true;
    }
    const tr_run_request request = request_of(self, choice);
    self->output = &self->devices[which].output;
    return tr_runner_measure(&self->devices[which], &request, &self->problem, trial, err);
}

static tr_status run_all(runner *self, tr_error *err) {
    cli_setup *setup = self->setup;
    const size_t devices = setup->device_count;
    assert(devices > 0);
    cli_setup_rank(setup);
    /* A farm gets all its jobs at once, so that each of its workers takes one. */
    for (size_t i = 0; i < setup->task_count; i++) {
        if (setup->choices[i].status) continue;
        const tr_run_request request = request_of(self, &setup->choices[i]);
        TR_TRY(tr_runner_queue(&self->devices[i % devices], &request, err));
    }
    for (size_t i = 0; i < setup->task_count; i++) {
        const tr_choice *choice = &setup->choices[i];
        if (i % devices == 0) {
            tr_problem_free(&self->problem);
            self->has_problem = false;
        }
        tr_trial trial = {.error_number = TR_TRIAL_ILLEGAL, .error = choice->error};
        if (!choice->status) TR_TRY(measure(self, choice, i % devices, &trial, err));
        self->reporter->failures.port = &self->devices[i % devices].device.port;
        TR_TRY(cli_reporter_add(self->reporter, setup, choice, &self->problem, &trial,
                                tr_port_recording(&self->devices[i % devices].device.port), err));
    }
    const char *path = self->args->text[OPT_OUTPUT];
    return path && !self->reporter->gate.failed ? tr_npy_write(path, self->output, err) : TR_OK;
}

tr_status cli_run_setup(cli_reporter *reporter, const cli_args *args, cli_setup *setup,
                        tr_error *err) {
    runner self = {reporter, args, .setup = setup};
    for (size_t i = 0; i < setup->device_count; i++)
        self.devices[i] = cli_setup_runner(args, setup, i, NULL);
    const tr_status status = run_all(&self, err);
    cli_side_by_side_finish(&reporter->side_by_side, setup);
    for (size_t i = 0; i < setup->device_count; i++)
        tr_runner_close(&self.devices[i]);
    tr_problem_free(&self.problem);
    return status;
}

/* The operands of `run`. Its set-up has only those that are no models. */
typedef struct {
    cli_args layer_args;
    cli_setup setup;
    cli_network *networks;
    size_t network_count;
    tr_buffer bundles; /* Of cli_bundle *. */
} operands;

static tr_status check_baseline(const cli_gate *gate, const operands *all, tr_error *err) {
    tr_result wanted = {0};
    TR_EACH (cli_bundle *const, bundle, all->bundles) {
        wanted = tr_result_of_network((*bundle)->bundle.compiled.graph.name, 0);
        if (tr_baseline_knows(&gate->judge.baseline, &wanted)) return TR_OK;
    }
    for (size_t i = all->network_count; i-- > 0;) {
        wanted = tr_result_of_network(all->networks[i].model.graph.name, 0);
        if (tr_baseline_knows(&gate->judge.baseline, &wanted)) return TR_OK;
    }
    for (size_t i = TR_LENGTH(all->setup.workloads, tr_workload); i-- > 0;) {
        wanted = tr_result_of_workload(&TR_ITEMS(all->setup.workloads, tr_workload)[i]);
        if (tr_baseline_knows(&gate->judge.baseline, &wanted)) return TR_OK;
    }
    return cli_gate_refuse_baseline(gate, wanted.workload, err);
}

static tr_status check_setup(cli_reporter *reporter, const operands *all, tr_error *err) {
    const char *const *text = reporter->args->text;
    const cli_setup *setup = &all->setup;
    if (text[OPT_TRACE] || text[OPT_EXPLAIN])
        TR_TRY(cli_need_accelerator(setup, text[OPT_TRACE] ? "--trace" : "--explain", err));
    const tr_repeats repeats = cli_repeats(reporter->args);
    for (size_t device = 0; device < setup->device_count; device++)
        if (setup->devices[device].offer)
            TR_TRY(tr_repeats_check(&setup->devices[device].target, repeats, err));
    return text[OPT_BASELINE] ? check_baseline(&reporter->gate, all, err) : TR_OK;
}

static tr_status read_bundle(const cli_args *args, const char *path, operands *all, tr_error *err) {
    cli_bundle **bundle = tr_buffer_extend(&all->bundles, sizeof(cli_bundle *));
    if (!bundle || !(*bundle = calloc(1, sizeof **bundle))) return TR_NO_MEMORY(err);
    return cli_bundle_read(*bundle, args, path, err);
}

static tr_status read_operands(const cli_args *args, operands *all, tr_error *err) {
    cli_args *layers = &all->layer_args;
    for (size_t i = 0; i < args->operand_count; i++) {
        if (tr_names_bundle(args->operands[i]))
            TR_TRY(read_bundle(args, args->operands[i], all, err));
        else if (tr_names_model(args->operands[i]))
            TR_TRY(cli_network_read(&all->networks[all->network_count++], args, args->operands[i],
                                    err));
        else
            layers->operands[layers->operand_count++] = args->operands[i];
    }
    if (args->text[OPT_LAYERS] && !all->network_count)
        return TR_FAIL(err, TR_ERR_INPUT, "--layers needs a model, such as a .tflite file");
    if (!layers->operand_count && !all->network_count) return TR_OK;
    TR_TRY((layers->operand_count ? cli_setup_choices : cli_setup_tasks)(layers, &all->setup, err));
    for (size_t i = 0; i < all->network_count; i++)
        TR_TRY(cli_network_prepare(&all->networks[i], args, &all->setup, err));
    return TR_OK;
}

static tr_status run_each(cli_reporter *reporter, operands *all, tr_error *err) {
    TR_TRY(read_operands(reporter->args, all, err));
    TR_TRY(check_setup(reporter, all, err));
    for (size_t i = 0; i < all->network_count; i++)
        TR_TRY(cli_network_run(&all->networks[i], reporter, reporter->args, &all->setup, err));
    TR_EACH (cli_bundle *const, bundle, all->bundles)
        TR_TRY(cli_bundle_run(*bundle, reporter, err));
    if (!all->setup.task_count) return TR_OK;
    if (reporter->has_network_table) printf("\n");
    return cli_run_setup(reporter, &all->layer_args, &all->setup, err);
}

static tr_status run_operands(cli_reporter *reporter, tr_error *err) {
    const cli_args *args = reporter->args;
    bool has_farm = false;
    for (size_t device = 0; device < args->device_count; device++)
        has_farm = has_farm || tr_farm_key_of(args->devices[device]);
    if (args->text[OPT_TIMEOUT] && !has_farm)
        return TR_FAIL(err, TR_ERR_INPUT, "run takes --timeout only with a farm");
    TR_TRY(cli_gate_open(&reporter->gate, err));
    operands all = {*args, .networks = calloc(args->operand_count, sizeof *all.networks)};
    all.layer_args.operands = calloc(args->operand_count, sizeof(char *));
    all.layer_args.operand_count = 0;
    const tr_status status =
        all.networks && all.layer_args.operands ? run_each(reporter, &all, err) : TR_NO_MEMORY(err);
    for (size_t i = 0; i < all.network_count; i++)
        cli_network_free(&all.networks[i]);
    TR_EACH (cli_bundle *const, bundle, all.bundles) {
        if (*bundle) cli_bundle_free(*bundle);
        free(*bundle);
    }
    tr_buffer_free(&all.bundles);
    cli_setup_free(&all.setup);
    free(all.networks);
    free(all.layer_args.operands);
    return status;
}

tr_status cli_run_and_report(const cli_args *args, cli_run_step *run_workloads, tr_error *err) {
    const char *trace = args->text[OPT_TRACE];
    cli_reporter reporter = cli_reporter_start(args);
    tr_status status = run_workloads(&reporter, err);
    if (!status && trace) status = tr_trace_write(&reporter.trace, trace, err);
    if (!status) status = cli_gate_finish(&reporter.gate, err);
    cli_reporter_finish(&reporter);
    return status;
}

static tr_status run(const cli_args *args, tr_error *err) {
    return cli_run_and_report(args, run_operands, err);
}

const cli_command cli_run = {
    .name = "run",
    .usage = "WORKLOAD...",
    .summary = "Runs, checks and times layers and networks on every device",
    .details = "The config is the one from --index or --knobs, the best in --log, or else the one "
               "that the device's\n"
               "model ranks first. With several -d or --hw, the table has a column for "
               "each.\nA model runs as a whole. Its --input files have its own shapes and types, "
               "or stack several runs on a\nnew first axis. A bundle from `compile` runs the "
               "sample that it holds, and then any --input.\n" CLI_WORKLOAD_HELP,
    .example = "resnet-18.C2 --knobs tile_h=8,tile_w=56,tile_co=2,oc_nthread=2",
    .options = {OPT_TIMEOUT, CONFIG_OPTIONS, TENSOR_OPTIONS, REPEAT_OPTIONS, OPT_LAYERS,
                OPT_EXPLAIN, OPT_TRACE, OPT_BASELINE, OPT_TOLERANCE, OPT_JUNIT, FAILURE_OPTIONS,
                RTL_OPTIONS, OPT_WAVE, FARM_OPTIONS},
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .takes_several_hw = true,
    .run = run};
