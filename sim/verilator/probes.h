/* What happens inside a Verilated core, as hw/probes/tr_probes.sv reports it. Cycles count from the
 * launch, which is cycle 0, as in the core's own counter and in the timing model. Instructions have
 * their numbers in the stream. Pointers are valid only during a call. */
#pragma once

#include "sim/timing/timing.h"

/** What is written, and what a write's `index` counts. The first five equal tr_memory's values. */
typedef enum {
    TR_PROBE_UOP, /* Elements, in these five. */
    TR_PROBE_WGT,
    TR_PROBE_INP,
    TR_PROBE_ACC,
    TR_PROBE_OUT,
    TR_PROBE_TABLE,      /* Bytes of the rescale unit's table. */
    TR_PROBE_PARAMETERS, /* Its lanes. Each has a bias (4 bytes), a multiplier (4) and a shift. */
    TR_PROBE_DRAM,       /* Bytes of the device's memory. */
    TR_PROBE_TARGETS
} tr_probe_target;

#define TR_PROBE_NO_INSN UINT32_MAX

/** Some neighbouring bytes of one element. A load writes an element in chunks as wide as the bus,
 * and a narrow ALU or rescale unit writes a group of lanes at a time.
 *
 * Results of a quantised GEMM belong to it, even if they are written after it has retired. The
 * parameters belong to a CONFIG, but one that the next CONFIG follows at once may write none. Every
 * other write of ACC, also by a load, writes the low bytes to OUT too. */
typedef struct {
    tr_probe_target target;
    uint32_t insn; /* TR_PROBE_NO_INSN if a faulty core writes before its stage has started any. */
    uint64_t cycle, index;
    uint32_t offset, size; /* In bytes, within the element. In DRAM the offset is 0. */
    const uint8_t *data;   /* Little-endian. */
} tr_probe_write;

/** Any of the functions may be NULL. Within a cycle, writes are reported first. */
typedef struct {
    /** An instruction has taken its tokens. `bytes` are its bits as they left the stage's queue.
     * The load stage starts several before the first of them retires. */
    void (*started)(void *context, uint64_t cycle, uint32_t insn, tr_stage stage,
                    const uint8_t *bytes);
    /** As from the timing model, except that `timed->insn` is NULL. */
    void (*retired)(void *context, const tr_timed_insn *timed);
    void (*wrote)(void *context, const tr_probe_write *write);
    void *context;
} tr_probe_observer;

/** What a stage does in a cycle. tr_probes.sv has the same list. */
typedef enum {
    TR_ACTIVITY_WORKS,      /* None of the others. */
    TR_ACTIVITY_STEPS,      /* A loop's step is being issued. */
    TR_ACTIVITY_FETCH,      /* Its queue is empty. */
    TR_ACTIVITY_TOKEN_LOAD, /* It waits for a token from that stage, in these three. */
    TR_ACTIVITY_TOKEN_COMPUTE,
    TR_ACTIVITY_TOKEN_STORE,
    TR_ACTIVITY_RESULTS, /* It waits for the rescale unit, or for earlier results to drain. */
    TR_ACTIVITY_READS,   /* Its load is not complete. */
    TR_ACTIVITY_WRITES,  /* Its store is not complete. */
    TR_ACTIVITY_PUSH,    /* Its work is done, but it cannot send its tokens yet. */
    TR_ACTIVITY_COUNT
} tr_activity;

/** Each completes "the load stage ...", as "waits for a token from the compute stage" does. */
extern const char *const tr_activity_words[TR_ACTIVITY_COUNT];

typedef struct {
    uint32_t insn; /* Its oldest that has not retired; TR_PROBE_NO_INSN if it holds none. */
    bool started;
    tr_activity activity;
    uint64_t since; /* The cycle from which it has had this instruction and activity. */
} tr_stage_state;

/** The last cycle of a run. It outlasts a reset, so it shows where a core hung. */
typedef struct {
    uint64_t cycle;
    uint32_t dispatched; /* The instructions that have entered a queue. */
    tr_stage_state stages[TR_STAGE_COUNT];
} tr_core_state;
