/* A finished run on an accelerator, as --explain and --trace look at it. */
#pragma once

#include "sim/timing/recording.h"
#include "tuner/run_network.h"

/** Set either `layer` or `network`. */
typedef struct {
    const tr_resolved_device *device;
    const tr_choice *layer;
    const tr_network_run *network;
    const tr_recording *recording; /* Of the run. It may be NULL or empty. */
} tr_subject;

/** Visits the streams of one run in order. A layer's have no `nodes`. */
tr_status tr_subject_visit(const tr_subject *subject, tr_stream_visitor *visit, void *context,
                           tr_error *err);

/** Where a run's times come from. */
typedef struct {
    size_t streams;
    const tr_recording *recording; /* NULL for the timing model. */
    const char *why_not_rtl;       /* Set if RTL was simulated, but there is no recording of it. */
} tr_time_source;

tr_status tr_subject_source(const tr_subject *subject, tr_time_source *source, tr_error *err);
