#include "tuner/run_network.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "driver/port/port_rtl.h"

/* How often a device without cycles times its nodes. Each node's lowest time counts. */
enum { NODE_TIMINGS = 3 };

static const tr_resolved_model *model_of(const tr_network_run *run) {
    return run->reference->model;
}

tr_status tr_network_run_prepare(tr_network_run *run, const char *const *logs, size_t log_count,
                                 tr_error *err) {
    const tr_resolved_model *model = model_of(run);
    const tr_target *target = &run->device->target;
    const size_t count = TR_LENGTH(model->layers, tr_workload);
    if (run->device->offer)
        return TR_FAIL(err, TR_ERR_INPUT,
                       "%s runs single layers, not networks; tune the model there, and run it on a "
                       "device of this machine with --log",
                       run->device->spec.uri);
    TR_TRY(tr_device_network_check(target, err));
    run->choices = calloc(count + 1, sizeof *run->choices);
    if (!run->choices) return TR_NO_MEMORY(err);
    for (size_t i = 0; i < count; i++)
        tr_task_init(&run->choices[i].task, target, &TR_ITEMS(model->layers, tr_workload)[i]);
    const tr_config_request request = {.logs = logs, .log_count = count ? log_count : 0};
    return tr_resolve_requested_configs(&request, run->choices, count, run->notes, err);
}

const tr_choice *tr_network_choice(const tr_network_run *run, uint32_t node) {
    const uint32_t layer = model_of(run)->layer_of[node];
    return layer == TR_NOT_A_LAYER ? NULL : &run->choices[layer];
}

/* A layer without a legal config gets no task, and so goes to the host. */
static tr_status choose_configs(tr_network_run *run, tr_error *err) {
    const size_t count = TR_LENGTH(model_of(run)->layers, tr_workload);
    for (size_t i = 0; i < count; i++) {
        tr_choice *choice = &run->choices[i];
        if (tr_poll_interrupt(run->device->spec.poller, run->device->spec.interrupted))
            return TR_FAIL(err, TR_ERR_INTERRUPTED, "interrupted");
        tr_note(run->progress, "choosing the config of layer %zu of %zu", i + 1, count);
        tr_resolve_default_configs(choice, 1);
        if (choice->status && choice->status != TR_ERR_ILLEGAL)
            return TR_FAIL(err, choice->status, "%s: %s", choice->task.workload.name,
                           choice->error.text);
    }
    for (uint32_t node = 0; node < tr_graph_node_count(&model_of(run)->folded); node++) {
        const tr_choice *choice = tr_network_choice(run, node);
        if (choice && !choice->status)
            run->node_choices[node] = (tr_node_choice){&choice->task, choice->config};
    }
    return TR_OK;
}

static tr_status allocate(tr_network_run *run, tr_error *err) {
    const tr_graph *folded = &model_of(run)->folded;
    run->node_choices = calloc(tr_graph_node_count(folded) + 1, sizeof *run->node_choices);
    run->has_result = calloc(tr_graph_node_count(folded) + 1, sizeof *run->has_result);
    if (!run->node_choices || !run->has_result) return TR_NO_MEMORY(err);
    TR_TRY(tr_values_allocate(folded, &run->values, err));
    TR_TRY(tr_network_cost_allocate(folded, &run->cost, err));
    return tr_samples_allocate_outputs(folded, run->reference->inputs, &run->outputs, err);
}

static tr_status build(tr_network_run *run, tr_error *err) {
    const tr_network_job job = {&run->device->target, &model_of(run)->folded, run->node_choices};
    tr_note(run->progress, "compiling");
    TR_TRY(tr_device_network_build(&run->network, &job, err));
    run->is_built = true;
    tr_device_network_list_results(&run->network, run->has_result);
    return TR_OK;
}

tr_status tr_network_run_choose(tr_network_run *run, tr_error *err) {
    TR_TRY(allocate(run, err));
    return choose_configs(run, err);
}

tr_status tr_network_run_build(tr_network_run *run, tr_error *err) {
    TR_TRY(tr_network_run_choose(run, err));
    return build(run, err);
}

static tr_status build_and_load(tr_network_run *run, tr_error *err) {
    TR_TRY(build(run, err));
    tr_note(run->progress, "loading the constants");
    return tr_device_network_load(&run->network, &run->runner.device, err);
}

static tr_recording *port_recording(const tr_network_run *run) {
    return tr_port_recording(&run->runner.device.port);
}

/* Runs the sample that the reference holds. */
static tr_status run_checked(void *context, tr_timing *timing, tr_error *err) {
    tr_network_run *run = context;
    tr_network_reference_prepare(run->reference, run->values);
    tr_recording_clear(port_recording(run));
    const double start = tr_clock_steady();
    TR_TRY(tr_device_network_run(&run->network, run->values, &(tr_network_request){.poisons = true},
                                 &run->cost, err));
    timing->seconds =
        run->device->target.host_timed ? tr_clock_steady() - start : run->cost.seconds;
    timing->report.cycles = run->cost.cycles;
    return tr_network_reference_check(run->reference, run->values, run->has_result, err);
}

static tr_status time_runs(void *context, uint32_t count, double *seconds, tr_error *err) {
    tr_network_run *run = context;
    const tr_network_reference *reference = run->reference;
    const double start = tr_clock_steady();
    for (uint32_t i = 0; i < count; i++) {
        tr_samples_get_inputs(reference->inputs, reference->sample, run->network.job.graph,
                              run->values);
        TR_TRY(tr_device_network_run(&run->network, run->values, &(tr_network_request){0},
                                     &run->cost, err));
        tr_samples_set_outputs(&run->outputs, reference->sample, run->network.job.graph,
                               run->values);
    }
    *seconds = (tr_clock_steady() - start) / count;
    return tr_network_reference_check(reference, run->values, run->has_result, err);
}

static tr_status time_nodes(tr_network_run *run, tr_error *err) {
    const tr_network_request request = {.times_nodes = true};
    const tr_graph *folded = run->network.job.graph;
    tr_network_cost cost;
    tr_status status = tr_network_cost_allocate(folded, &cost, err);
    for (uint32_t turn = 0; !status && turn < NODE_TIMINGS; turn++) {
        status = tr_device_network_run(&run->network, run->values, &request, &cost, err);
        for (uint32_t node = 0; node < tr_graph_node_count(folded); node++) {
            double *lowest = &run->cost.node_seconds[node];
            *lowest = turn ? fmin(*lowest, cost.node_seconds[node]) : cost.node_seconds[node];
        }
    }
    tr_network_cost_free(&cost);
    return status;
}

/* Only the last sample is timed, so that its cost is the one that stays. */
static tr_status run_sample(tr_network_run *run, uint32_t sample, tr_error *err) {
    const tr_target *target = &run->device->target;
    const uint32_t count = run->outputs.count;
    tr_note(run->progress, "computing the reference for input %u of %u", sample + 1, count);
    TR_TRY(tr_network_reference_compute(run->reference, sample, err));
    tr_note(run->progress, "running input %u of %u", sample + 1, count);
    if (sample + 1 < count) return run_checked(run, &(tr_timing){0}, err);
    /* OpenBLAS's threads spin for a while after the reference, and would slow ours down. */
    if (strcmp(target->timing_lock, "cpu") == 0) tr_clock_await_quiet();
    const tr_timed_work work = {run, run_checked, target->host_timed ? time_runs : NULL};
    tr_repeats repeats = run->repeats;
    repeats.time_limit = 0;
    tr_trial_measure(&run->runner.device, target, &work, repeats, &run->trial);
    if (run->trial.error_number)
        return TR_FAIL(err, tr_trial_status(&run->trial), "%s", run->trial.error.text);
    return target->host_timed ? time_nodes(run, err) : TR_OK;
}

static tr_status run_samples(tr_network_run *run, tr_error *err) {
    TR_TRY(build_and_load(run, err));
    for (uint32_t sample = 0; sample < run->outputs.count; sample++) {
        const tr_status status = run_sample(run, sample, err);
        if (run->outputs.stacked) tr_error_locate(err, status, "with input [%u]", sample);
        TR_TRY(status);
        tr_samples_set_outputs(&run->outputs, sample, run->network.job.graph, run->values);
    }
    run->recording = tr_recording_take(port_recording(run));
    return TR_OK;
}

static bool runs_alone(const tr_network_run *run, uint32_t node) {
    return run->node_choices[node].task && (!run->is_built || run->network.on_device[node]);
}

bool tr_network_ran_alone(const tr_network_run *run, uint32_t node) {
    return run->alone && runs_alone(run, node);
}

tr_problem tr_network_layer_problem(const tr_network_run *run, uint32_t node) {
    const tr_graph *folded = &model_of(run)->folded;
    tr_problem problem = {.workload = tr_graph_node(folded, node)->workload};
    tr_node_bind(folded, node, run->reference->values, problem.tensors);
    return problem;
}

/* They run on the sample that the reference holds, which is the wrong one if one was. */
static tr_status run_layers(tr_network_run *run, tr_error *err) {
    const uint32_t count = tr_graph_node_count(&model_of(run)->folded);
    if (!run->reference->is_computed) TR_TRY(tr_network_reference_compute(run->reference, 0, err));
    run->alone = calloc(count + 1, sizeof *run->alone);
    run->alone_recordings = calloc(count + 1, sizeof *run->alone_recordings);
    if (!run->alone || !run->alone_recordings) return TR_NO_MEMORY(err);
    for (uint32_t node = 0; node < count; node++) {
        if (!runs_alone(run, node)) continue;
        const tr_node_choice *choice = &run->node_choices[node];
        const tr_problem problem = tr_network_layer_problem(run, node);
        const tr_run_request request = {choice->task, &choice->config, run->repeats, node};
        tr_trial *trial = &run->alone[node];
        tr_note(run->progress, "running %s alone", problem.workload.name);
        const tr_status status =
            tr_runner_measure(&run->runner, &request, &problem, trial, &trial->error);
        if (status == TR_ERR_LINK || status == TR_ERR_INTERRUPTED)
            return TR_FAIL(err, status, "%s", trial->error.text);
        if (status) tr_trial_set_status(trial, status);
        run->alone_recordings[node] = tr_recording_take(port_recording(run));
        if (trial->error_number && run->first_wrong == TR_NO_NODE) run->first_wrong = node;
    }
    return TR_OK;
}

/* Adds what the layers alone showed to the trial's error. */
static void conclude(tr_network_run *run) {
    const tr_error whole = run->trial.error;
    if (run->first_wrong == TR_NO_NODE) {
        if (run->trial.error_number)
            tr_error_set(&run->trial.error, "%s\n  every layer alone is right", whole.text);
        return;
    }
    const tr_node *node = tr_graph_node(&model_of(run)->folded, run->first_wrong);
    const tr_trial *alone = &run->alone[run->first_wrong];
    tr_error_set(&run->trial.error, "%.500s\n  the first wrong layer is %s (%s): %s",
                 run->trial.error_number ? whole.text : "the whole network is right", node->name,
                 node->op, alone->error.text);
    if (!run->trial.error_number) run->trial.error_number = alone->error_number;
}

static tr_status execute(tr_network_run *run, tr_error *err) {
    run->first_wrong = TR_NO_NODE;
    run->runner = (tr_runner){.resolved = run->device, .options.notes = run->notes};
    TR_TRY(allocate(run, err));
    tr_note(run->progress, "opening the device");
    TR_TRY(tr_runner_open(&run->runner, err));
    tr_port_start_recording(&run->runner.device.port); /* It gives each layer's cycles. */
    TR_TRY(choose_configs(run, err));
    tr_error why;
    const tr_status status = run_samples(run, &why);
    if (status == TR_ERR_LINK || status == TR_ERR_INTERRUPTED)
        return TR_FAIL(err, status, "%s", why.text);
    if (status) {
        tr_trial_set_status(&run->trial, status);
        run->trial.error = why;
    }
    if (!status && !run->runs_layers) return TR_OK;
    TR_TRY(run_layers(run, err));
    conclude(run);
    return TR_OK;
}

tr_status tr_network_run_execute(tr_network_run *run, tr_error *err) {
    const double start = tr_clock_steady();
    TR_TRY(execute(run, err));
    run->trial.wall_seconds = tr_clock_steady() - start;
    return TR_OK;
}

void tr_network_run_close(tr_network_run *run) {
    tr_device_network_close(&run->network);
    tr_runner_close(&run->runner);
    if (run->values) tr_values_free(&model_of(run)->folded, run->values);
    tr_network_cost_free(&run->cost);
    tr_samples_free(&run->outputs);
    free(run->choices);
    free(run->node_choices);
    free(run->has_result);
    free(run->alone);
    tr_recording_free(&run->recording);
    for (uint32_t node = 0;
         run->alone_recordings && node < tr_graph_node_count(&model_of(run)->folded); node++)
        tr_recording_free(&run->alone_recordings[node]);
    free(run->alone_recordings);
    *run = (tr_network_run){0};
}
