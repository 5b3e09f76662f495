#include "driver/stimulus/stimulus.h"

#include <inttypes.h>
#include <stdlib.h>

#include "base/arith.h"
#include "driver/stimulus/writer.h"

const char *const tr_stimulus_names[] = {
    "wide fields", "extreme data", "crossing",   "longest strides", "all of acc", "all of inp",
    "all of wgt",  "all of uop",   "long loops", "full queues",     "many tokens"};

uint32_t tr_stimulus_alignment(const tr_hw *hw) {
    enum { BURST_BYTES = 256 };
    return TR_MAX(BURST_BYTES,
                  TR_MAX(tr_hw_element_bytes(hw, TR_MEM_WGT), tr_hw_element_bytes(hw, TR_MEM_ACC)));
}

static void add_random(tr_writer *self, uint64_t cycles, bool dense) {
    const bool has_modes = tr_hw_rescale_lanes(self->hw) > 0;
    do {
        tr_values_restyle(&self->values);
        const uint32_t kind = tr_values_below(&self->values, dense ? 10 : 16);
        if (kind < 5 && has_modes)
            tr_writer_add_mode_loop(self, dense);
        else if (kind < 10)
            tr_writer_add_plain_loop(self, dense);
        else if (kind < 15)
            tr_writer_add_transfer(self);
        else
            tr_writer_add_empty(self);
    } while (!self->builder.status && self->cycles < cycles &&
             self->image.size + self->program.insns.size < self->room / 2);
}

static void add_kind(tr_writer *self, const tr_stimulus *stimulus) {
    switch (stimulus->kind) {
    case TR_STIMULUS_FIELDS: add_random(self, stimulus->cycles, false); break;
    case TR_STIMULUS_EXTREMES: add_random(self, stimulus->cycles, true); break;
    case TR_STIMULUS_CROSSING:
        tr_writer_add_crossings(self, tr_stimulus_alignment(self->hw));
        break;
    case TR_STIMULUS_STRIDES: tr_writer_add_strides(self); break;
    case TR_STIMULUS_WHOLE_ACC: tr_writer_add_whole_buffer(self, TR_MEM_ACC); break;
    case TR_STIMULUS_WHOLE_INP: tr_writer_add_whole_buffer(self, TR_MEM_INP); break;
    case TR_STIMULUS_WHOLE_WGT: tr_writer_add_whole_buffer(self, TR_MEM_WGT); break;
    case TR_STIMULUS_WHOLE_UOP: tr_writer_add_whole_buffer(self, TR_MEM_UOP); break;
    case TR_STIMULUS_LONG_LOOPS: tr_writer_add_long_loops(self); break;
    case TR_STIMULUS_FULL_QUEUES: tr_writer_add_full_queues(self); break;
    default: tr_writer_add_many_tokens(self); break;
    }
}

tr_status tr_stimulus_make(const tr_hw *hw, const tr_stimulus *stimulus, tr_case *made,
                           tr_error *err) {
    tr_writer *self = calloc(1, sizeof *self);
    if (!self) return TR_NO_MEMORY(err);
    self->hw = hw;
    self->room = stimulus->room;
    self->values.random.state = stimulus->seed;
    tr_isa_init(&self->program.isa, hw);
    tr_builder_init(&self->builder, &self->program, false, stimulus->room, err);
    add_kind(self, stimulus);
    tr_builder_await(&self->builder, TR_STAGE_COMPUTE, TR_STAGE_LOAD,
                     self->builder.last[TR_STAGE_LOAD]);
    tr_writer_allocate(self, 0, tr_stimulus_alignment(hw));
    tr_status status = tr_builder_finish(&self->builder);
    *made =
        (tr_case){.isa = self->program.isa, .insns = self->program.insns, .before = self->image};
    free(self);
    if (status == TR_ERR_ILLEGAL || made->before.size + made->insns.size > stimulus->room)
        status = TR_FAIL(err, TR_ERR_ILLEGAL, "it needs more than %" PRIu64 " bytes of memory",
                         stimulus->room);
    return status;
}
