/* Where a device first goes wrong on a case, as plain data that owns nothing. */
#pragma once

#include "base/json.h"
#include "base/path.h"
#include "sim/verilator/probes.h"

/** In place of an instruction's number. */
#define TR_NO_INSN UINT32_MAX

typedef enum {
    TR_FOUND_NOTHING,       /* The case passed when it was run again. */
    TR_FOUND_WRONG_VALUE,   /* The instruction writes another value than the simulator's. */
    TR_FOUND_MISSING_WRITE, /* It ends without having written an element. */
    TR_FOUND_EXTRA_WRITE,   /* It writes an element that it should not. */
    TR_FOUND_EARLY_TOKEN,   /* It writes after an instruction that waits for it has started. */
    TR_FOUND_HANG,          /* It never ends, or never starts. */
    TR_FOUND_STOP,          /* An assertion, a broken AXI rule or the core's error register. */
    TR_FOUND_LATE, /* All is right, but it ends in `cycle` and the timing model's in `wanted`. */
    TR_FOUND_WRONG_REFUSAL, /* An illegal one is not refused as it should be, or a legal one is. */
    TR_FOUND_KIND_COUNT
} tr_finding_kind;

/** One value of one element. In DRAM, `index` is a byte's address and `lane` is 0. Among the
 * rescale unit's parameters, `index` is the unit's lane and `lane` counts its bytes. */
typedef struct {
    tr_probe_target memory;
    uint64_t index;
    uint32_t lane;
} tr_place;

/** An instruction of the case. Numbers start at 0, as in the disassembly. */
typedef struct {
    uint32_t index; /* TR_NO_INSN if there is none. */
    tr_stage stage;
    tr_insn_label kind;
    char text[400]; /* Its disassembly. */
} tr_named_insn;

typedef struct {
    tr_finding_kind kind;
    bool by_bisection;
    bool by_check; /* A check of `verify` saw it in its own stream, which is not saved as a case. */
    bool needs_earlier; /* The case fails only after the request's `earlier` one. */
    tr_named_insn insn; /* The first wrong one. */
    char layer[128];    /* Its layer, or "". It is the caller's to set. */
    bool has_cycle;     /* Without probes there is no cycle, and `running` is empty. */
    uint64_t cycle;     /* Counted from the launch. */

    tr_place place; /* These three are set for a wrong, missing, extra or late write. */
    int64_t got;    /* Not for a missing write or an early token. */
    int64_t wanted; /* Not for an extra write. */
    /* The instruction that an early token lets start. After a bisection, it is the one that wrote
     * `place`, if the fault showed only there. */
    tr_named_insn shown_by;

    tr_error cause; /* What a hung stage waits for, why the run stopped, or a remark; may be "". */
    tr_named_insn running[TR_STAGE_COUNT]; /* At a hang or a stop, what each stage was doing. */

    tr_path shrunk;        /* The folder of a small case that still fails, or "". */
    uint32_t shrunk_insns; /* Its length. */
    tr_path wave;          /* The waveform of the cycles around the fault, or "". */
    uint64_t wave_begin, wave_end;
    tr_error incomplete; /* Why the small case or the waveform is missing, or "". */
} tr_finding;

/** A finding of nothing, which names no instruction. */
void tr_finding_clear(tr_finding *finding);
/** `index` may be TR_NO_INSN. */
tr_named_insn tr_name_insn(const tr_stream *stream, uint32_t index);
/** Appends lines for people. Each starts with a line end and two spaces, so that they can follow an
 * error message. */
void tr_finding_describe(const tr_finding *finding, tr_buffer *text);
/** docs/verify.md lists the keys. */
cJSON *tr_finding_to_json(const tr_finding *finding);
