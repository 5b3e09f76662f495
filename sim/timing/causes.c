#include "sim/timing/causes.h"

#include <stdlib.h>

#include "base/arith.h"
#include "sim/timing/roofline.h"

const tr_cause_name tr_cause_names[TR_CAUSE_COUNT] = {{"multiplying", "multiplying"},
                                                      {"clearing", "clearing accumulators"},
                                                      {"epilogue", "shift, bias and clip"},
                                                      {"overhead", "starting instructions"},
                                                      {"loading", "loading micro-ops and bias"},
                                                      {"waits_load", "waiting for loads"},
                                                      {"waits_store", "waiting for stores"},
                                                      {"waits_fetch", "waiting for instructions"}};

const tr_cause_name tr_limit_names[TR_LIMIT_COUNT] = {{"multipliers", "the multipliers"},
                                                      {"reads", "the read bus"},
                                                      {"writes", "the write bus"},
                                                      {"memory", "the shared memory"}};

typedef struct {
    const tr_hw *hw;
    tr_causes *causes;
    uint64_t compute_free, free[TR_STAGE_COUNT];
    uint8_t *moved[TR_MEM_COUNT];  /* A bit for each element of DRAM. */
    uint8_t *used[TR_MEM_ACC + 1]; /* And for each one on chip. */
} tally;

/* Returns 1 if the bit was clear. */
static uint64_t mark(uint8_t *bits, uint64_t index) {
    const uint64_t fresh = !(bits[index / 8] >> index % 8 & 1);
    bits[index / 8] |= (uint8_t)(1U << index % 8);
    return fresh;
}

/* A stream loads or stores nearly every element that it uses, so transfers show the use on chip. */
static void count_transfer(tally *self, const tr_insn *insn) {
    const tr_memory type = (tr_memory)insn->memory_type, on_chip = tr_memory_on_chip(type);
    const tr_memory kind = type == TR_MEM_OUT ? type : type == TR_MEM_TABLE ? TR_MEM_ACC : on_chip;
    for (uint64_t i = 0; type != TR_MEM_TABLE && i < tr_insn_area(insn); i++)
        self->causes->entries_used[on_chip] += mark(self->used[on_chip], insn->sram_base + i);
    for (uint64_t y = 0; y < insn->y_size; y++) {
        self->causes->bytes[kind] += tr_insn_row_bytes(self->hw, insn);
        for (uint32_t x = 0; x < insn->x_size; x++)
            self->causes->distinct_bytes[kind] +=
                mark(self->moved[type], insn->dram_base + y * insn->x_stride + x) *
                tr_hw_element_bytes(self->hw, type);
    }
}

static void pass_until(tally *self, uint64_t cycle, tr_cause cause) {
    if (cycle <= self->compute_free) return;
    self->causes->by_cause[cause] += cycle - self->compute_free;
    self->compute_free = cycle;
}

/* An instruction that could start, and does not, counts as its stage's work. */
static void count_work(tally *self, const tr_timed_insn *timed) {
    uint64_t ready = TR_MAX(TR_MAX(self->free[timed->stage], timed->fetched), timed->drained);
    for (tr_stage sender = 0; sender < TR_STAGE_COUNT; sender++)
        ready = TR_MAX(ready, timed->tokens[sender]);
    self->causes->working[timed->stage] += timed->end - TR_MIN(ready, timed->start);
    self->free[timed->stage] = timed->end;
}

static void count_insn(void *context, const tr_timed_insn *timed) {
    tally *self = context;
    const tr_insn *insn = timed->insn;
    if (tr_insn_area(insn)) count_transfer(self, insn);
    count_work(self, timed);
    if (timed->stage != TR_STAGE_COMPUTE) return;
    pass_until(self, timed->fetched, TR_CAUSE_WAITS_FETCH);
    pass_until(self, timed->tokens[TR_STAGE_LOAD], TR_CAUSE_WAITS_LOAD);
    pass_until(self, timed->tokens[TR_STAGE_STORE], TR_CAUSE_WAITS_STORE);
    pass_until(self, timed->drained, TR_CAUSE_EPILOGUE);
    pass_until(self, timed->start, TR_CAUSE_OVERHEAD);
    if (tr_insn_area(insn)) pass_until(self, timed->end, TR_CAUSE_LOADING);
    pass_until(self, timed->start + timed->passes,
               !tr_insn_is_gemm(insn) ? TR_CAUSE_EPILOGUE
               : insn->reset          ? TR_CAUSE_CLEARING
                                      : TR_CAUSE_MULTIPLYING);
    pass_until(self, timed->start + timed->passes + timed->rescale_waits, TR_CAUSE_EPILOGUE);
    pass_until(self, timed->end, TR_CAUSE_OVERHEAD);
}

static void find_limits(const tr_hw *hw, tr_causes *causes) {
    const uint64_t *bytes = causes->distinct_bytes;
    const uint64_t read = bytes[TR_MEM_INP] + bytes[TR_MEM_WGT] + bytes[TR_MEM_ACC],
                   written = bytes[TR_MEM_OUT];
    causes->limits[TR_LIMIT_MULTIPLIERS] = causes->by_cause[TR_CAUSE_MULTIPLYING];
    causes->limits[TR_LIMIT_READS] = tr_memory_least_cycles(hw, read);
    causes->limits[TR_LIMIT_WRITES] = tr_memory_least_cycles(hw, written);
    if (tr_memory_is_shared(hw))
        causes->limits[TR_LIMIT_MEMORY] = tr_memory_least_cycles(hw, read + written);
}

static void find_roofline(tr_causes *causes) {
    for (tr_limit limit = 0; limit < TR_LIMIT_COUNT; limit++)
        if (causes->limits[limit] > causes->limits[causes->roofline]) causes->roofline = limit;
}

tr_status tr_timing_explain(const tr_stream *stream, tr_causes *causes, tr_error *err) {
    return tr_times_explain((tr_times){0}, stream, causes, err);
}

tr_status tr_times_explain(tr_times times, const tr_stream *stream, tr_causes *causes,
                           tr_error *err) {
    const tr_hw *hw = &stream->isa->hw;
    *causes = (tr_causes){.insn_bytes = (uint64_t)stream->insn_count * TR_INSN_BYTES};
    tally self = {.hw = hw, .causes = causes, .compute_free = 1}; /* After the launch. */
    bool allocated = true;
    for (tr_memory memory = 0; memory < TR_MEM_COUNT; memory++) {
        self.moved[memory] =
            calloc((size_t)(stream->data_bytes / tr_hw_element_bytes(hw, memory) / 8) + 1, 1);
        if (memory <= TR_MEM_ACC) self.used[memory] = calloc(tr_hw_depth(hw, memory) / 8 + 1, 1);
        allocated = allocated && self.moved[memory] && (memory > TR_MEM_ACC || self.used[memory]);
    }
    const tr_timing_observer observer = {count_insn, &self};
    const tr_status status = allocated
                                 ? tr_times_play(times, stream, &observer, &causes->cycles, err)
                                 : TR_NO_MEMORY(err);
    find_limits(hw, causes);
    find_roofline(causes);
    for (tr_memory memory = 0; memory < TR_MEM_COUNT; memory++) {
        free(self.moved[memory]);
        if (memory <= TR_MEM_ACC) free(self.used[memory]);
    }
    return status;
}

void tr_causes_add(tr_causes *sum, const tr_causes *next) {
    sum->cycles += next->cycles;
    sum->insn_bytes += next->insn_bytes;
    for (tr_cause cause = 0; cause < TR_CAUSE_COUNT; cause++)
        sum->by_cause[cause] += next->by_cause[cause];
    for (tr_stage stage = 0; stage < TR_STAGE_COUNT; stage++)
        sum->working[stage] += next->working[stage];
    for (tr_memory memory = 0; memory <= TR_MEM_OUT; memory++) {
        sum->bytes[memory] += next->bytes[memory];
        sum->distinct_bytes[memory] += next->distinct_bytes[memory];
    }
    for (tr_memory memory = 0; memory <= TR_MEM_ACC; memory++)
        sum->entries_used[memory] = TR_MAX(sum->entries_used[memory], next->entries_used[memory]);
    for (tr_limit limit = 0; limit < TR_LIMIT_COUNT; limit++)
        sum->limits[limit] += next->limits[limit];
    find_roofline(sum);
}
