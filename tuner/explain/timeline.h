/* When the instructions of a run were at work: summed up by cause, or written out as a trace. */
#pragma once

#include "sim/timing/causes.h"
#include "sim/timing/trace.h"
#include "tuner/explain/subject.h"

enum { TR_SLOWEST_LAYERS = 3 };

typedef struct {
    const char *name; /* It lasts as long as the network. NULL in an entry that is not used. */
    uint64_t cycles;
} tr_layer_cycles;

typedef struct {
    tr_causes causes;
    tr_causes stock; /* By the timing model, whatever the source of `causes` is. */
    tr_layer_cycles slowest[TR_SLOWEST_LAYERS]; /* Only of a network. The slowest comes first. */
} tr_run_summary;

/** Sums over the streams of the run. */
tr_status tr_summarize_run(const tr_subject *subject, const tr_time_source *source,
                           tr_run_summary *summary, tr_error *err);
/** Adds each of those streams. A network's have a further thread that shows the layers. */
tr_status tr_trace_run(const tr_subject *subject, const tr_time_source *source, const char *title,
                       tr_trace *trace, tr_error *err);
