/* Networks on an accelerator. They are compiled and run as a bundle's are, but on the caller's
 * values, with the cost of each node, and with no second attempt after a fault. */
#include "driver/backend/accelerator/network_steps.h"
#include "driver/port/port_rtl.h"
#include "driver/runtime/step_runner.h"

typedef struct {
    const tr_graph *graph;
    tr_network_steps steps;
    tr_step_runner runner;
} executor;

static bool host_rescales(const void *state, uint32_t node) {
    const executor *self = state;
    return tr_slice_count(&self->steps.starts[node].slices) > 0;
}

static tr_status build(void *state, const tr_network_job *job, bool *on_device, tr_error *err) {
    executor *self = state;
    self->graph = job->graph;
    TR_TRY(tr_network_steps_make(job, 0, &self->steps, err));
    for (uint32_t node = 0; node < self->steps.node_count; node++)
        on_device[node] = host_rescales(self, node);
    TR_EACH (const tr_piece, piece, self->steps.pieces.items)
        for (uint32_t node = piece->first; node < piece->end; node++)
            on_device[node] = true;
    return TR_OK;
}

static tr_status load(void *state, tr_port *port, tr_error *err) {
    executor *self = state;
    tr_step_runner_close(&self->runner);
    TR_TRY(tr_step_runner_open(&self->runner, &self->steps.compiled, port, err));
    return tr_step_runner_load(&self->runner, err);
}

static void share_by(const tr_buffer *node_ends, const tr_piece *piece,
                     const tr_inference_cost *report, tr_network_cost *cost) {
    const uint64_t *ends = TR_ITEMS(*node_ends, const uint64_t);
    const uint64_t last = ends[piece->end - piece->first - 1];
    double share_before = 0;
    uint64_t cycles_before = 0;
    for (uint32_t node = piece->first; node < piece->end; node++) {
        const double share = (double)ends[node - piece->first] / (double)last;
        const uint64_t cycles = (uint64_t)(share * (double)report->cycles + 0.5);
        cost->node_cycles[node] += cycles - cycles_before;
        cost->node_seconds[node] += (share - share_before) * report->seconds;
        share_before = share;
        cycles_before = cycles;
    }
}

/* The core counts only the whole launch that has just ended. The nodes share its cycles as the
 * probes saw it, or without a recording as the timing model says. */
static tr_status share_out(const tr_port *port, const tr_piece *piece,
                           const tr_inference_cost *report, tr_network_cost *cost, tr_error *err) {
    const tr_recording *recording = tr_port_recording(port);
    const tr_times seen = {recording, recording ? tr_recording_launches(recording) - 1 : 0};
    const tr_stream stream = tr_program_stream(&piece->program);
    if (!recording || !tr_times_fit(seen, &stream)) {
        share_by(&piece->node_ends, piece, report, cost);
        return TR_OK;
    }
    tr_buffer ends = {0};
    const tr_status status = tr_piece_time_nodes(piece, seen, &ends, err);
    if (!status) share_by(&ends, piece, report, cost);
    tr_buffer_free(&ends);
    return status;
}

static tr_status run_from(executor *self, uint32_t node, bool poisons, tr_network_cost *cost,
                          tr_error *err) {
    const tr_node_start *start = &self->steps.starts[node];
    tr_inference_cost own = {0};
    const tr_status status =
        tr_step_runner_run(&self->runner, start->first_step, start->end_step, poisons, &own, err);
    if (!start->piece) tr_error_locate(err, status, "%s", tr_graph_node(self->graph, node)->name);
    TR_TRY(status);
    if (start->piece) {
        TR_TRY(share_out(self->runner.port, start->piece, &own, cost, err));
    } else {
        cost->node_cycles[node] += own.cycles;
        cost->node_seconds[node] += own.seconds;
    }
    cost->cycles += own.cycles;
    cost->launches += own.launches;
    cost->seconds += own.seconds;
    cost->host_seconds += own.host_seconds;
    cost->link_bytes += own.link_bytes;
    cost->link_seconds += own.link_seconds;
    return TR_OK;
}

static tr_status run(void *state, uint32_t first, uint32_t end, tr_tensor *values,
                     const tr_network_request *request, tr_network_cost *cost, tr_error *err) {
    executor *self = state;
    tr_tensor *own = self->runner.values;
    TR_EACH (const uint32_t, source, self->steps.sources)
        (own++)->data = values[*source].data;
    for (uint32_t node = first; node < end; node++)
        if (self->steps.starts[node].piece || host_rescales(self, node))
            TR_TRY(run_from(self, node, request->poisons, cost, err));
    return TR_OK;
}

static tr_status visit_slices(const tr_slices *slices, uint32_t node, tr_stream_visitor *visit,
                              void *context, tr_error *err) {
    tr_buffer nodes = {0};
    tr_status status = TR_OK;
    for (size_t index = 0; !status && index < tr_slice_count(slices); index++) {
        const tr_stream stream = tr_slice_stream(slices, index);
        while (!status && TR_LENGTH(nodes, uint32_t) < stream.insn_count)
            status = tr_buffer_add(&nodes, &node, sizeof node, err);
        if (!status) status = visit(context, &stream, TR_ITEMS(nodes, uint32_t), err);
    }
    tr_buffer_free(&nodes);
    return status;
}

static tr_status visit_streams(void *state, tr_stream_visitor *visit, void *context,
                               tr_error *err) {
    const executor *self = state;
    for (uint32_t node = 0; node < self->steps.node_count; node++) {
        const tr_node_start *start = &self->steps.starts[node];
        TR_TRY(visit_slices(&start->slices, node, visit, context, err));
        if (!start->piece) continue;
        const tr_stream stream = tr_program_stream(&start->piece->program);
        TR_TRY(visit(context, &stream, TR_ITEMS(start->piece->insn_nodes, uint32_t), err));
    }
    return TR_OK;
}

static void close_executor(void *state) {
    executor *self = state;
    tr_step_runner_close(&self->runner);
    tr_network_steps_free(&self->steps);
}

const tr_network_executor tr_network_on_accelerator = {
    sizeof(executor), build, load, run, visit_streams, host_rescales, close_executor};
