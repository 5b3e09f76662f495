/* The three stages' timelines as Chrome trace JSON, which Perfetto opens. */
#pragma once

#include "sim/timing/recording.h"

/** Start from {0}. */
typedef struct {
    tr_buffer text;
    uint32_t streams, recorded; /* How many there are, and how many of them come from RTL. */
} tr_trace;

/** Adds a stream's timeline, as a process with a thread for each stage. */
tr_status tr_trace_add(tr_trace *trace, tr_times times, const tr_stream *stream, const char *title,
                       tr_error *err);
/** Shows a network's layer, from cycle `start` to `end`, in a further thread of the stream that was
 * added last. */
void tr_trace_add_layer(tr_trace *trace, const tr_stream *stream, const char *name, uint64_t start,
                        uint64_t end);
/** Call it once. */
tr_status tr_trace_write(tr_trace *trace, const char *path, tr_error *err);
void tr_trace_free(tr_trace *trace);
