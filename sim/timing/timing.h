/* The timing model: a stream's cycles on our core, from the hardware config and without data. It
 * follows instructions and bursts, not clock edges. */
#pragma once

#include "base/buffer.h"
#include "isa/schedule.h"

/** One instruction's life, in cycles from the launch. */
typedef struct {
    uint32_t index;
    tr_stage stage;
    const tr_insn *insn;
    uint64_t fetched;                /* When it could have started, had its stage been free. */
    uint64_t tokens[TR_STAGE_COUNT]; /* When the token from each stage came; 0 if it takes none. */
    uint64_t drained;       /* When earlier results let it start, if it must wait for them. */
    uint64_t start, end;    /* It is at work from `start` up to, but not in, `end`. */
    uint64_t passes;        /* Of those cycles, the ones that a loop's steps take. */
    uint64_t rescale_waits; /* And the ones in which they wait for the rescale unit. */
} tr_timed_insn;

/** Sees each stage's instructions in order. */
typedef struct {
    void (*retired)(void *context, const tr_timed_insn *timed);
    void *context;
} tr_timing_observer;

/** The stream must be one that the checker accepts, and start on a burst boundary. `observer` may
 * be NULL. */
tr_status tr_timing_predict(const tr_stream *stream, const tr_timing_observer *observer,
                            uint64_t *cycles, tr_error *err);

/** What a prediction allocates. Start from {0}. */
typedef struct {
    tr_buffer uops, queues, tokens[TR_TOKEN_LINKS];
} tr_timing_memory;

/** The same in memory that is kept, so that predicting a stream again allocates nothing. */
tr_status tr_timing_predict_in(tr_timing_memory *memory, const tr_stream *stream,
                               const tr_timing_observer *observer, uint64_t *cycles, tr_error *err);
void tr_timing_memory_free(tr_timing_memory *memory);
