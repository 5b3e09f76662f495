#include "driver/stimulus/random_stream.h"

#include <stdlib.h>

#include "base/arith.h"
#include "driver/stimulus/random_generator.h"

enum { REGION_ELEMENTS = 160 /* More than any transfer spans. */ };

static uint32_t below(tr_generator *self, uint32_t limit) {
    return tr_generator_below(self, limit);
}

static void add_transfer(tr_generator *self, tr_memory type, bool whole) {
    const tr_memory memory = tr_memory_on_chip(type);
    const bool store = type == TR_MEM_OUT;
    const uint32_t room = self->size[memory], bytes = tr_hw_element_bytes(self->hw, type);
    tr_insn insn = {.opcode = store ? TR_OP_STORE : TR_OP_LOAD, .memory_type = type};
    do {
        insn.x_size = whole ? room : below(self, 20);
        insn.y_size = whole ? 1 : below(self, 5);
        uint32_t *pads[] = {&insn.x_pad_0, &insn.x_pad_1, &insn.y_pad_0, &insn.y_pad_1};
        for (size_t i = 0; i < TR_COUNT(pads); i++)
            *pads[i] = store || whole || below(self, 4) ? 0 : below(self, 4);
    } while (tr_insn_area(&insn) > room);
    insn.x_stride = below(self, 30);
    insn.sram_base = self->first[memory] + below(self, room - (uint32_t)tr_insn_area(&insn) + 1);
    const uint32_t span = insn.y_size * insn.x_stride + insn.x_size;
    insn.dram_base =
        store ? self->input_bytes / bytes + below(self, self->output_bytes / bytes - span)
              : below(self, self->input_bytes / bytes - span);
    tr_generator_transfer(self, insn);
}

static tr_insn choose_operation(tr_generator *self) {
    const uint32_t kind = below(self, self->hw->extensions ? 10 : 7);
    if (kind < 3) return (tr_insn){.opcode = TR_OP_GEMM, .reset = below(self, 8) == 0};
    if (kind == 7) return (tr_insn){.opcode = TR_OP_GEMM_SET};
    if (kind > 7)
        return (tr_insn){.opcode = TR_OP_REQUANT,
                         .use_bias = below(self, 2),
                         .bias_first = below(self, 2),
                         .shift = below(self, 32),
                         .clip_min = (int32_t)below(self, 160) - 128,
                         .clip_max = 127 - (int32_t)below(self, 160)};
    const uint32_t plain = self->hw->mul ? TR_ALU_SCALE : TR_ALU_MUL;
    const uint32_t drawn = below(self, plain + (tr_hw_alu_scales(self->hw) ? 2 : 0));
    const uint32_t op = drawn < plain ? drawn : TR_ALU_SCALE + drawn - plain;
    const uint32_t range = op == TR_ALU_SHR ? 63 : 65535;
    return (tr_insn){.opcode = TR_OP_ALU,
                     .alu_opcode = op,
                     .use_imm = below(self, 2),
                     .imm = (int32_t)below(self, range) - (int32_t)range / 2};
}

static void add_loop(tr_generator *self) {
    tr_insn insn = choose_operation(self);
    if (tr_insn_is_gemm(&insn)) tr_generator_leave_mode(self);
    tr_uop uops[4] = {0};
    const uint32_t count = 1 + below(self, TR_COUNT(uops));
    insn.iter_out = below(self, 16) ? 1 + below(self, 3) : 0;
    insn.iter_in = 1 + below(self, 4);
    for (tr_operand operand = 0; operand < TR_OPERAND_COUNT; operand++) {
        const tr_memory memory = tr_operand_memory(&insn, operand);
        if (memory == TR_MEM_COUNT) continue;
        const uint32_t room = self->size[memory];
        insn.factor_out[operand] = below(self, room / 8 + 1);
        if (insn.opcode != TR_OP_REQUANT || operand == TR_DST)
            insn.factor_in[operand] = below(self, room / 12 + 1);
        const uint32_t spare = room - 2 * insn.factor_out[operand] - 3 * insn.factor_in[operand];
        /* Close indices make steps depend on one another. */
        const uint32_t spread = below(self, 2) ? spare : TR_MIN(spare, 3);
        for (tr_uop *uop = uops; uop < uops + count; uop++) {
            uop->index[operand] = self->first[memory] + below(self, spread);
            for (uint32_t step = 0; step < insn.iter_out * insn.iter_in; step++)
                tr_generator_touch(
                    self, TR_STAGE_COMPUTE, memory,
                    tr_insn_index(&insn, uop, operand, step / insn.iter_in, step % insn.iter_in),
                    operand == TR_DST);
        }
    }
    tr_builder_emit_loop(&self->builder, insn, uops, count);
    tr_generator_record(self, TR_STAGE_COMPUTE);
}

tr_status tr_random_stream(const tr_hw *hw, uint64_t seed, uint32_t length, tr_case *made,
                           tr_error *err) {
    static const tr_memory transfers[] = {TR_MEM_WGT, TR_MEM_INP, TR_MEM_ACC,     TR_MEM_INP,
                                          TR_MEM_OUT, TR_MEM_OUT, TR_MEM_ACC_8BIT};
    tr_generator *self = calloc(1, sizeof *self);
    if (!self) return TR_NO_MEMORY(err);
    self->input_bytes = REGION_ELEMENTS * TR_MAX(tr_hw_element_bytes(hw, TR_MEM_WGT),
                                                 tr_hw_element_bytes(hw, TR_MEM_ACC));
    self->output_bytes = 2 * REGION_ELEMENTS * tr_hw_element_bytes(hw, TR_MEM_OUT);
    const bool has_modes = tr_hw_rescale_lanes(hw) > 0;
    const uint32_t saved_bytes = has_modes ? TR_RANDOM_SAVED_ELEMENTS * tr_hw_block(hw) : 0;
    tr_program program = {.uop_address = self->input_bytes + self->output_bytes + saved_bytes};
    self->hw = hw;
    self->random.state = seed;
    tr_isa_init(&program.isa, hw);
    tr_builder_init(&self->builder, &program, false, UINT32_MAX, err);
    for (tr_memory memory = TR_MEM_WGT; memory <= TR_MEM_ACC; memory++) {
        const uint32_t depth = tr_hw_depth(hw, memory), size = TR_MIN(depth, TR_RANDOM_WINDOW);
        self->size[memory] = size;
        self->first[memory] = below(self, 2) ? depth - size : below(self, depth - size + 1);
        add_transfer(self, memory, true);
    }
    self->size[TR_MEM_TABLE] = tr_hw_depth(hw, TR_MEM_TABLE);
    if (has_modes) add_transfer(self, TR_MEM_TABLE, true);
    for (uint32_t i = 0; i < length; i++) {
        if (has_modes && below(self, 5) == 0)
            tr_generator_add_mode_loop(self);
        else if (has_modes && below(self, 40) == 0)
            add_transfer(self, TR_MEM_TABLE, below(self, 4) == 0);
        else if (below(self, 5) < 2)
            add_loop(self);
        else
            add_transfer(self, transfers[below(self, TR_COUNT(transfers))], false);
    }
    add_transfer(self, TR_MEM_OUT, true);
    tr_builder_await(&self->builder, TR_STAGE_COMPUTE, TR_STAGE_LOAD,
                     self->builder.last[TR_STAGE_LOAD]);
    const tr_status status = tr_builder_finish(&self->builder);

    *made = (tr_case){.isa = program.isa, .insns = program.insns};
    void *data = tr_buffer_extend(&made->before, (size_t)program.uop_address);
    if (data) tr_random_fill(&self->random, data, (size_t)program.uop_address);
    if (data && has_modes) tr_generator_shape_input(self, data);
    tr_buffer_append(&made->before, program.uops.data, program.uops.size);
    tr_buffer_free(&program.uops);
    free(self);
    return status ? status : tr_buffer_status(&made->before, err);
}
