#include "tuner/locate.h"

#include <stdio.h>

#include "driver/locate/capture.h"
#include "driver/locate/edit.h"
#include "driver/runtime/runtime.h"

typedef struct {
    tr_locate_request request;
    const tr_notes *notes;
    const char *name;
    const tr_graph *graph; /* Only for a network. */
    tr_finding *finding;
    tr_case *launch;
    size_t passed; /* Launches in which nothing was found. */
    bool has_found;
} search;

static tr_status search_launch(void *context, const tr_case *launched, tr_error *err) {
    search *self = context;
    tr_case *launch = self->launch;
    tr_buffer_truncate(&launch->name, 0);
    tr_buffer_printf(&launch->name, "%s, launch %zu", self->name, self->passed + 1);
    TR_TRY(tr_case_copy(launch, launched, err));
    self->request.failed = launch;
    TR_TRY(tr_locate(&self->request, self->notes, self->finding, err));
    if (!self->finding->kind) {
        self->passed++;
        return TR_OK;
    }
    TR_TRY(tr_buffer_add(&launch->after, launched->after.data, launched->after.size, err));
    launch->has_after = self->has_found = true;
    return TR_FAIL(err, TR_ERR_MISMATCH, "the launch is wrong");
}

tr_status tr_locate_in_layer(const tr_task *task, const tr_config *config,
                             const tr_problem *problem, const tr_locate_request *request,
                             const tr_notes *notes, tr_finding *finding, tr_case *launch,
                             tr_error *err) {
    search self = {*request, notes, task->workload.name, NULL, finding, .launch = launch};
    tr_runner runner = {.device.is_open = true};
    tr_finding_clear(finding);
    tr_status status = tr_capture_open(&task->target.hw, task->target.portable, search_launch,
                                       &self, &runner.device.port, err);
    if (!status) status = tr_runner_load(&runner, task, problem, err);
    if (!status) status = tr_runner_run_once(&runner, config, &(tr_timing){0}, err);
    tr_runner_close(&runner);
    snprintf(finding->layer, sizeof finding->layer, "%s", task->workload.name);
    return self.has_found ? TR_OK : status;
}

static tr_status name_layer(void *context, const tr_stream *stream, const uint32_t *nodes,
                            tr_error *err) {
    (void)err;
    search *self = context;
    const uint32_t insn = self->finding->insn.index;
    if (self->passed-- == 0 && insn < stream->insn_count &&
        nodes[insn] < tr_graph_node_count(self->graph))
        snprintf(self->finding->layer, sizeof self->finding->layer, "%s",
                 tr_graph_node(self->graph, nodes[insn])->name);
    return TR_OK;
}

tr_status tr_locate_in_network(const tr_network_run *run, const tr_locate_request *request,
                               tr_finding *finding, tr_case *launch, tr_error *err) {
    const tr_device_network *network = &run->network;
    const tr_target *target = &run->device->target;
    search self = {*request,           run->notes, network->job.graph->name,
                   network->job.graph, finding,    .launch = launch};
    tr_device device = {0};
    tr_network_cost cost = {0};
    tr_finding_clear(finding);
    tr_status status =
        tr_capture_open(&target->hw, target->portable, search_launch, &self, &device.port, err);
    if (!status) status = tr_network_cost_allocate(self.graph, &cost, err);
    if (!status) status = tr_device_network_load(network, &device, err);
    if (!status) tr_network_reference_prepare(run->reference, run->values);
    if (!status)
        status = tr_device_network_run(network, run->values, &(tr_network_request){.poisons = true},
                                       &cost, err);
    tr_network_cost_free(&cost);
    tr_port_close(&device.port);
    if (!self.has_found) return status;
    return network->executor->visit_streams(network->state, name_layer, &self, err);
}

tr_status tr_locate_in_bundle(const tr_compiled *compiled, const tr_locate_request *request,
                              const tr_notes *notes, tr_finding *finding, tr_case *launch,
                              tr_error *err) {
    search self = {*request, notes, compiled->graph.name, NULL, finding, .launch = launch};
    tr_port port;
    tr_runtime runtime = {0};
    tr_finding_clear(finding);
    tr_status status =
        tr_capture_open(&request->spec->hw, compiled->portable, search_launch, &self, &port, err);
    if (!status) status = tr_runtime_open(&runtime, compiled, &port, err);
    if (!status) status = tr_runtime_check(&runtime, NULL, err);
    tr_runtime_close(&runtime);
    tr_port_close(&port);
    return self.has_found ? TR_OK : status;
}
