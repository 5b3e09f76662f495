#include "driver/stimulus/random_generator.h"

#include "base/arith.h"

static void use(tr_generator *self, tr_stage stage, tr_mark (*marks)[2], bool writes) {
    for (tr_stage other = 0; other < TR_STAGE_COUNT; other++)
        if (other != stage)
            tr_builder_await(&self->builder, stage, other,
                             TR_MAX(marks[other][true], writes ? marks[other][false] : 0));
    if (marks[stage][writes] != UINT32_MAX)
        self->pending[self->pending_count++] = &marks[stage][writes];
    marks[stage][writes] = UINT32_MAX;
}

void tr_generator_touch(tr_generator *self, tr_stage stage, tr_memory memory, uint32_t index,
                        bool writes) {
    /* Only the compute stage goes outside the windows, or uses the table. */
    if (memory == TR_MEM_TABLE || index - self->first[memory] >= self->size[memory]) return;
    use(self, stage, self->touched[memory][index - self->first[memory]], writes);
    if (memory == TR_MEM_INP && writes) use(self, stage, self->inp_port, true);
}

void tr_generator_record(tr_generator *self, tr_stage stage) {
    while (self->pending_count)
        *self->pending[--self->pending_count] = self->builder.last[stage];
}

void tr_generator_transfer(tr_generator *self, tr_insn insn) {
    const tr_memory memory = tr_memory_on_chip((tr_memory)insn.memory_type);
    const bool store = insn.opcode == TR_OP_STORE;
    const bool operand = memory == TR_MEM_INP || memory == TR_MEM_WGT;
    const tr_stage stage = store ? TR_STAGE_STORE : operand ? TR_STAGE_LOAD : TR_STAGE_COMPUTE;
    for (uint32_t i = 0; i < tr_insn_area(&insn); i++)
        tr_generator_touch(self, stage, memory, insn.sram_base + i, !store);
    tr_builder_emit(&self->builder, stage, insn);
    tr_generator_record(self, stage);
}
