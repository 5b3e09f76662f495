#include "driver/locate/lockstep.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/arith.h"
#include "driver/locate/expected.h"
#include "driver/port/port_rtl.h"
#include "isa/check/order.h"

/* The results of a quantised GEMM follow its retirement, so an instruction is judged this much
 * later. */
enum { DRAIN_CYCLES = 600 };

typedef struct {
    tr_expected *expected;          /* From the simulator's run of it until it is judged. */
    tr_stamp after[TR_STAGE_COUNT]; /* The instructions that its tokens make it wait for. */
    uint32_t position;
    uint64_t start, end; /* 0 until then. */
} tracked_insn;

/* `insn` started while `unfinished`, which it must wait for, still had `missing` to write. */
typedef struct {
    uint32_t insn, unfinished;
    bool had_retired;
    tr_write_fault missing;
} early_start;

typedef struct {
    tr_replayer *replayer;
    tr_reference *reference;
    tr_footprint scratch;
    tracked_insn *insns;
    tr_buffer open;         /* Of uint32_t: those that have started and were not judged yet. */
    tr_buffer early_starts; /* Of early_start. */
    tr_write_fault fault;   /* The earliest so far... */
    uint32_t culprit;       /* ...its instruction... */
    tr_expected *evidence;  /* ...and what that wrote, or NULL. */
    uint32_t last_store;    /* That has started. */
    tr_status status;
    tr_error *err;
} lockstep;

static void discard(tr_expected *expected) {
    if (expected) tr_expected_free(expected);
    free(expected);
}

static bool blame(lockstep *self, uint32_t insn, tr_write_fault fault) {
    if (!fault.kind || (self->fault.kind && self->fault.cycle <= fault.cycle)) return false;
    self->fault = fault;
    self->culprit = insn;
    discard(self->evidence);
    self->evidence = NULL;
    return true;
}

/* What has not ended may yet write what is missing, and a plain loop may yet finish its sums. */
static void judge(lockstep *self, uint32_t index, bool has_ended) {
    tracked_insn *insn = &self->insns[index];
    tr_write_fault fault = tr_expected_judge(insn->expected);
    if (fault.kind == TR_FOUND_MISSING_WRITE) fault.cycle = insn->end;
    const bool counts = has_ended || (fault.kind == TR_FOUND_WRONG_VALUE &&
                                      (insn->end || !insn->expected->is_plain_loop));
    if (counts && blame(self, index, fault))
        self->evidence = insn->expected;
    else
        discard(insn->expected);
    insn->expected = NULL;
}

/* Once there is a fault, the run goes on only while an earlier one can still be found. */
static void judge_drained(lockstep *self, uint64_t now) {
    size_t kept = 0;
    bool may_find_earlier = false;
    TR_EACH (const uint32_t, index, self->open) {
        const tracked_insn *insn = &self->insns[*index];
        if (insn->end && insn->end + DRAIN_CYCLES < now) {
            judge(self, *index, true);
        } else {
            TR_ITEMS(self->open, uint32_t)[kept++] = *index;
        }
    }
    tr_buffer_truncate(&self->open, kept * sizeof(uint32_t));
    TR_EACH (const uint32_t, index, self->open)
        may_find_earlier |= self->insns[*index].start < self->fault.cycle;
    if (self->fault.kind && !may_find_earlier) self->replayer->stops = 1;
}

static void note_early_start(lockstep *self, uint32_t index, tr_stage stage) {
    TR_EACH (const uint32_t, other, self->open) {
        const tr_stage its_stage = tr_insn_stage(tr_stream_bytes(&self->reference->stream, *other));
        if (its_stage == stage || *other >= self->insns[index].after[its_stage]) continue;
        const tracked_insn *awaited = &self->insns[*other];
        /* A later store may have overwritten what an earlier one left in memory. */
        tr_port *memory = *other == self->last_store ? self->replayer->port : NULL;
        const early_start early = {index, *other, awaited->end != 0,
                                   tr_expected_find_missing(awaited->expected, memory)};
        if (early.missing.kind) tr_buffer_append(&self->early_starts, &early, sizeof early);
    }
}

static tr_status start(lockstep *self, uint64_t cycle, uint32_t index, tr_stage stage) {
    tr_reference *reference = self->reference;
    while (reference->position <= self->insns[index].position) {
        tracked_insn *next = &self->insns[tr_reference_index(reference, reference->position)];
        next->expected = calloc(1, sizeof *next->expected);
        if (!next->expected) return TR_NO_MEMORY(self->err);
        TR_TRY(tr_expected_make(next->expected, reference, &self->scratch, self->err));
    }
    self->insns[index].start = cycle;
    if (stage == TR_STAGE_STORE) self->last_store = index;
    note_early_start(self, index, stage);
    TR_TRY(tr_buffer_add(&self->open, &index, sizeof index, self->err));
    judge_drained(self, cycle);
    return TR_OK;
}

static void on_start(void *context, uint64_t cycle, uint32_t index, tr_stage stage,
                     const uint8_t *bytes) {
    (void)bytes;
    lockstep *self = context;
    if (self->status || index >= self->reference->stream.insn_count) return;
    self->status = start(self, cycle, index, stage);
    if (self->status) self->replayer->stops = 1;
}

static void on_retire(void *context, const tr_timed_insn *timed) {
    lockstep *self = context;
    if (timed->index < self->reference->stream.insn_count)
        self->insns[timed->index].end = timed->end - 1;
}

static void on_write(void *context, const tr_probe_write *write) {
    lockstep *self = context;
    if (self->status || write->insn >= self->reference->stream.insn_count) return;
    blame(self, write->insn,
          tr_expected_note(self->insns[write->insn].expected, self->reference->hw, write));
}

static tr_status track_all(lockstep *self, tr_error *err) {
    const tr_reference *reference = self->reference;
    self->insns = calloc(reference->stream.insn_count, sizeof *self->insns);
    if (!self->insns) return TR_NO_MEMORY(err);
    tr_order order = {0};
    tr_status status = TR_OK;
    for (uint32_t position = 0; !status && position < reference->stream.insn_count; position++) {
        const uint32_t index = tr_reference_index(reference, position);
        const tr_insn insn = tr_reference_insn(reference, position);
        const tr_stage stage = tr_insn_stage(tr_stream_bytes(&reference->stream, index));
        status = tr_order_advance(&order, index, &insn, stage, err);
        self->insns[index].position = position;
        for (tr_stage other = 0; other < TR_STAGE_COUNT; other++)
            self->insns[index].after[other] = order.clocks[stage].latest[other];
    }
    tr_order_free(&order);
    return status;
}

static void report_write(const lockstep *self, uint32_t insn, const tr_write_fault *fault,
                         tr_finding *finding) {
    finding->kind = fault->kind;
    finding->insn = tr_name_insn(&self->reference->stream, insn);
    finding->has_cycle = true;
    finding->cycle = fault->cycle;
    finding->place = fault->place;
    finding->got = fault->got;
    finding->wanted = fault->wanted;
}

/* An early start is no fault in itself, because a core may know that the data will be in time. It
 * counts only for an instruction that went wrong. */
static void blame_early_start(const lockstep *self, uint32_t victim, tr_finding *finding) {
    TR_EACH (const early_start, early, self->early_starts) {
        if (early->insn != victim) continue;
        const uint64_t cycle = self->insns[victim].start;
        if (early->had_retired) {
            report_write(self, early->unfinished, &early->missing, finding);
            finding->kind = TR_FOUND_EARLY_TOKEN;
            finding->cycle = cycle;
            finding->shown_by = tr_name_insn(&self->reference->stream, victim);
            tr_error_set(&finding->cause, "%s", "");
        } else if (self->fault.kind) {
            tr_error_set(&finding->cause,
                         "it starts in cycle %" PRIu64 ", before the end of %s, which it must wait "
                         "for",
                         cycle, tr_stream_label(&self->reference->stream, early->unfinished).text);
        }
        return;
    }
}

/* In an order that the tokens allow, all that the first unfinished instruction waits for is done.
 * So that one hangs, and the others only wait for it. */
static void report_hang(const lockstep *self, const tr_core_state *state, tr_finding *finding) {
    const tr_reference *reference = self->reference;
    uint32_t position = 0;
    while (position + 1 < reference->stream.insn_count &&
           self->insns[tr_reference_index(reference, position)].end)
        position++;
    const uint32_t index = tr_reference_index(reference, position);
    finding->insn = tr_name_insn(&reference->stream, index);
    const tr_stage_state *stage = &state->stages[finding->insn.stage];
    finding->cycle = self->insns[index].end ? self->insns[index].end : stage->since;
    if (self->insns[index].end)
        tr_error_set(&finding->cause, "it has ended, but the core does not report that");
    else
        tr_error_set(&finding->cause, "it %s%s", tr_activity_words[stage->activity],
                     stage->activity >= TR_ACTIVITY_TOKEN_LOAD &&
                             stage->activity <= TR_ACTIVITY_TOKEN_STORE
                         ? ", though the instruction that sends it has ended"
                         : "");
}

typedef struct {
    const lockstep *run;
    tr_finding *finding;
} lateness;

static void compare_end(void *context, const tr_timed_insn *predicted) {
    const lateness *self = context;
    tr_finding *finding = self->finding;
    const uint64_t got = self->run->insns[predicted->index].end, wanted = predicted->end - 1;
    if (got <= wanted || (finding->kind && (uint64_t)finding->wanted <= wanted)) return;
    report_write(self->run, predicted->index,
                 &(tr_write_fault){TR_FOUND_LATE, got, .wanted = (int64_t)wanted}, finding);
}

static tr_status report(lockstep *self, const tr_outcome *outcome, tr_finding *finding,
                        tr_error *err) {
    const tr_core_state state = tr_harness_state(tr_port_harness(self->replayer->port));
    const uint32_t finish = self->reference->stream.insn_count - 1;
    TR_EACH (const uint32_t, index, self->open) {
        const uint64_t end = self->insns[*index].end;
        judge(self, *index, end && (self->insns[finish].end || end + DRAIN_CYCLES < state.cycle));
    }
    if (self->evidence && self->evidence->is_plain_loop) {
        TR_TRY(tr_reference_seek(self->reference, self->insns[self->culprit].position, err));
        tr_expected_find_step(self->evidence, self->reference, &self->fault);
        TR_TRY(tr_reference_seek(self->reference, 0, err));
    }
    if (self->fault.kind) {
        report_write(self, self->culprit, &self->fault, finding);
        blame_early_start(self, self->culprit, finding);
    } else if (outcome->status == TR_ERR_TIMEOUT || outcome->status == TR_ERR_DEVICE) {
        tr_finding_set_outcome(finding, outcome);
        finding->has_cycle = true;
        finding->cycle = state.cycle;
        for (tr_stage stage = 0; stage < TR_STAGE_COUNT; stage++)
            finding->running[stage] =
                tr_name_insn(&self->reference->stream, state.stages[stage].insn);
        if (finding->kind == TR_FOUND_HANG) report_hang(self, &state, finding);
        if (finding->kind == TR_FOUND_STOP) blame_early_start(self, finish, finding);
    } else if (!outcome->status && self->replayer->request->expects_model_cycles) {
        uint64_t cycles;
        return tr_timing_predict(&self->reference->stream,
                                 &(tr_timing_observer){compare_end, &(lateness){self, finding}},
                                 &cycles, err);
    }
    return TR_OK;
}

static tr_status run(lockstep *self, const tr_case *replayed, tr_outcome *outcome,
                     tr_finding *finding, tr_error *err) {
    tr_port *port = self->replayer->port;
    TR_TRY(tr_reference_seek(self->reference, 0, err));
    TR_TRY(track_all(self, err));
    tr_port_observe(port, &(tr_probe_observer){on_start, on_retire, on_write, self});
    tr_status status = tr_replayer_run(self->replayer, replayed, outcome, err);
    if (!status) status = self->status;
    if (!status) status = report(self, outcome, finding, err);
    tr_port_observe(port, NULL);
    return status;
}

tr_status tr_lockstep(tr_replayer *replayer, const tr_case *replayed, tr_reference *reference,
                      tr_outcome *outcome, tr_finding *finding, tr_error *err) {
    lockstep self = {replayer, reference, .err = err};
    const tr_status status = run(&self, replayed, outcome, finding, err);
    for (uint32_t index = 0; self.insns && index < reference->stream.insn_count; index++)
        discard(self.insns[index].expected);
    discard(self.evidence);
    free(self.insns);
    tr_footprint_free(&self.scratch);
    tr_buffer_free(&self.open);
    tr_buffer_free(&self.early_starts);
    return status;
}
