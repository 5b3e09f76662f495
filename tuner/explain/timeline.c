#include "tuner/explain/timeline.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/arith.h"
#include "driver/network/piece.h"

typedef struct {
    uint64_t end;    /* When it is done in the current stream. */
    uint64_t cycles; /* Over all streams. */
} node_time;

typedef struct {
    const tr_time_source *source;
    tr_run_summary *summary; /* Either this, or the next two. */
    tr_trace *trace;
    const char *title;

    size_t visited;
    const tr_graph *graph; /* NULL for a layer. */
    node_time *layers;     /* For each node. */
    /* Of the current stream. */
    const uint32_t *nodes;
    uint32_t first, last; /* The lowest and the highest of `nodes`. */
} walker;

static void note_end(void *context, const tr_timed_insn *timed) {
    walker *self = context;
    const uint32_t node = self->nodes[timed->index];
    if (!tr_insn_can_end_node(timed->insn)) return;
    self->layers[node].end = TR_MAX(self->layers[node].end, timed->end);
    self->first = TR_MIN(self->first, node);
    self->last = TR_MAX(self->last, node);
}

/* Layers overlap, so each counts from the end of the one before to its own end. */
static tr_status time_layers(walker *self, tr_times times, const tr_stream *stream,
                             const uint32_t *nodes, tr_error *err) {
    self->nodes = nodes;
    self->first = TR_NO_NODE;
    self->last = 0;
    uint64_t cycles, start = 0;
    TR_TRY(tr_times_play(times, stream, &(tr_timing_observer){note_end, self}, &cycles, err));
    for (uint32_t node = self->first; node <= self->last; node++) {
        const uint64_t end = self->layers[node].end;
        self->layers[node].end = 0;
        if (end <= start) continue;
        self->layers[node].cycles += TR_MIN(end, cycles) - start;
        if (self->trace)
            tr_trace_add_layer(self->trace, stream, tr_graph_node(self->graph, node)->name, start,
                               end);
        start = end;
    }
    return TR_OK;
}

static tr_status sum_stream(tr_run_summary *summary, tr_times times, const tr_stream *stream,
                            tr_error *err) {
    tr_causes causes;
    TR_TRY(tr_timing_explain(stream, &causes, err));
    tr_causes_add(&summary->stock, &causes);
    if (times.recording) TR_TRY(tr_times_explain(times, stream, &causes, err));
    tr_causes_add(&summary->causes, &causes);
    return TR_OK;
}

static tr_status trace_stream(const walker *self, tr_times times, const tr_stream *stream,
                              tr_error *err) {
    char numbered[720];
    snprintf(numbered, sizeof numbered, "%s, %s %zu of %zu", self->title,
             self->graph ? "launch" : "slice", times.launch + 1, self->source->streams);
    return tr_trace_add(self->trace, times, stream,
                        self->source->streams > 1 ? numbered : self->title, err);
}

static tr_status visit(void *context, const tr_stream *stream, const uint32_t *nodes,
                       tr_error *err) {
    walker *self = context;
    const tr_times times = {self->source->recording, self->visited++};
    TR_TRY(self->trace ? trace_stream(self, times, stream, err)
                       : sum_stream(self->summary, times, stream, err));
    return self->graph ? time_layers(self, times, stream, nodes, err) : TR_OK;
}

static void find_slowest(const walker *self, tr_layer_cycles slowest[TR_SLOWEST_LAYERS]) {
    for (uint32_t node = 0; node < tr_graph_node_count(self->graph); node++) {
        tr_layer_cycles layer = {tr_graph_node(self->graph, node)->name, self->layers[node].cycles};
        for (size_t rank = 0; rank < TR_SLOWEST_LAYERS; rank++) {
            if (layer.cycles <= slowest[rank].cycles) continue;
            const tr_layer_cycles faster = slowest[rank];
            slowest[rank] = layer;
            layer = faster;
        }
    }
}

static tr_status walk(walker *self, const tr_subject *subject, tr_error *err) {
    if (!subject->network) return tr_subject_visit(subject, visit, self, err);
    self->graph = subject->network->network.job.graph;
    self->layers = calloc(tr_graph_node_count(self->graph) + 1, sizeof *self->layers);
    if (!self->layers) return TR_NO_MEMORY(err);
    const tr_status status = tr_subject_visit(subject, visit, self, err);
    if (self->summary) find_slowest(self, self->summary->slowest);
    free(self->layers);
    return status;
}

tr_status tr_summarize_run(const tr_subject *subject, const tr_time_source *source,
                           tr_run_summary *summary, tr_error *err) {
    *summary = (tr_run_summary){0};
    return walk(&(walker){.source = source, .summary = summary}, subject, err);
}

tr_status tr_trace_run(const tr_subject *subject, const tr_time_source *source, const char *title,
                       tr_trace *trace, tr_error *err) {
    return walk(&(walker){.source = source, .trace = trace, .title = title}, subject, err);
}
