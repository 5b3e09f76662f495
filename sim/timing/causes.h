/* Where a stream's cycles and bytes go, and the least cycles that its work could take. */
#pragma once

#include "sim/timing/recording.h"

/** What the compute stage does in a cycle. Every cycle has exactly one. */
typedef enum {
    TR_CAUSE_MULTIPLYING,
    TR_CAUSE_CLEARING,
    TR_CAUSE_EPILOGUE, /* ALU and REQUANT steps, and waiting for the rescale unit. */
    TR_CAUSE_OVERHEAD, /* Filling and draining the pipeline. */
    TR_CAUSE_LOADING,  /* Micro-ops, bias and the table. */
    TR_CAUSE_WAITS_LOAD,
    TR_CAUSE_WAITS_STORE,
    TR_CAUSE_WAITS_FETCH,
    TR_CAUSE_COUNT
} tr_cause;

typedef struct {
    const char *key, *words; /* For programs, and for people. */
} tr_cause_name;

extern const tr_cause_name tr_cause_names[TR_CAUSE_COUNT];

typedef enum {
    TR_LIMIT_MULTIPLIERS,
    TR_LIMIT_READS,
    TR_LIMIT_WRITES,
    TR_LIMIT_MEMORY, /* Reads and writes together, where they share a port. Elsewhere it is 0. */
    TR_LIMIT_COUNT
} tr_limit;

extern const tr_cause_name tr_limit_names[TR_LIMIT_COUNT];

typedef struct {
    uint64_t cycles, by_cause[TR_CAUSE_COUNT];
    uint64_t working[TR_STAGE_COUNT]; /* The cycles in which each stage does not wait. */
    uint64_t insn_bytes;
    /* ACC_8BIT and the table count as ACC. */
    uint64_t bytes[TR_MEM_OUT + 1], distinct_bytes[TR_MEM_OUT + 1];
    uint64_t entries_used[TR_MEM_ACC + 1];
    uint64_t limits[TR_LIMIT_COUNT]; /* The cycles that each resource needs at the least. */
    tr_limit roofline;               /* The highest of them. */
} tr_causes;

/** From the timing model. The stream must be one that the checker accepts. */
tr_status tr_timing_explain(const tr_stream *stream, tr_causes *causes, tr_error *err);
/** The same from any times that fit the stream. */
tr_status tr_times_explain(tr_times times, const tr_stream *stream, tr_causes *causes,
                           tr_error *err);
/** Adds a stream that runs after those in `sum`, which starts from {0}. A byte is distinct once in
 * each stream, and the entries used are the most of any. */
void tr_causes_add(tr_causes *sum, const tr_causes *next);
