/* The times of the instructions of some launches, as a core's probes saw them. A recording can take
 * the place of the timing model. */
#pragma once

#include "sim/timing/timing.h"

/** Start from {0}. */
typedef struct {
    tr_buffer insns;    /* Of tr_timed_insn, in the order in which they retired. */
    tr_buffer launches; /* Where each launch ends among them, and its cycles. */
} tr_recording;

/** Serves as an observer's `retired`. */
void tr_recording_add(void *recording, const tr_timed_insn *timed);
/** Ends a launch, which has the instructions that were added since the last one. */
tr_status tr_recording_end_launch(tr_recording *recording, uint64_t cycles, tr_error *err);
size_t tr_recording_launches(const tr_recording *recording);
/** These two accept NULL. The second leaves `recording` empty. */
void tr_recording_clear(tr_recording *recording);
tr_recording tr_recording_take(tr_recording *recording);
void tr_recording_free(tr_recording *recording);

/** Where a stream's times come from. {0} is the timing model. */
typedef struct {
    const tr_recording *recording;
    size_t launch;
} tr_times;

static inline const char *tr_times_source(bool is_recorded) {
    return is_recorded ? "the RTL that ran" : "the timing model of the stock core";
}

/** Whether the launch has as many instructions as the stream, each in its own stage. */
bool tr_times_fit(tr_times times, const tr_stream *stream);
/** As tr_timing_predict, for times that fit the stream. */
tr_status tr_times_play(tr_times times, const tr_stream *stream, const tr_timing_observer *observer,
                        uint64_t *cycles, tr_error *err);
