/* Loops of the array and the ALU outside the quantised modes, and the loops and stores that bring
 * every bit of a buffer's elements to DRAM. */
#include "base/arith.h"
#include "driver/stimulus/writer.h"

enum { REVEALED_RUNS = 4, ATTEMPTS = 50, MAX_SHIFT = 31 };

void tr_writer_select_loop(tr_writer *self, const tr_insn *insn, const tr_uop *uops,
                           uint32_t count) {
    tr_writer_select_none(self);
    for (tr_operand operand = 0; operand < TR_OPERAND_COUNT; operand++) {
        if (tr_operand_memory(insn, operand) == TR_MEM_COUNT) continue;
        for (const tr_uop *uop = uops; uop < uops + count; uop++)
            for (uint32_t outer = 0; outer < insn->iter_out; outer++)
                for (uint32_t inner = 0; inner < insn->iter_in; inner++)
                    self->selected[operand][tr_insn_index(insn, uop, operand, outer, inner)] = true;
    }
}

void tr_writer_loop(tr_writer *self, tr_insn insn, const tr_uop *uops, uint32_t count,
                    bool afresh) {
    if (self->is_in_mode && tr_insn_is_gemm(&insn)) {
        tr_insn config = tr_values_insn(&self->values, &self->program.isa, TR_OP_CONFIG);
        config.mode = TR_GEMM_PLAIN;
        tr_writer_emit(self, TR_STAGE_COMPUTE, config);
        self->is_in_mode = false;
    }
    tr_writer_select_loop(self, &insn, uops, count);
    tr_writer_load_uops(self, &insn, uops, count);
    for (tr_operand operand = 0; operand < TR_OPERAND_COUNT; operand++) {
        const tr_memory memory = tr_operand_memory(&insn, operand);
        if (memory != TR_MEM_COUNT && (operand != TR_DST || tr_insn_reads_dst(&insn)))
            tr_writer_supply(self, operand, memory, afresh);
    }
    for (tr_operand operand = 0; operand < TR_OPERAND_COUNT; operand++)
        if (tr_operand_memory(&insn, operand) != TR_MEM_COUNT)
            tr_writer_touch_selected(self, operand, tr_operand_memory(&insn, operand));
    tr_writer_touch_selected(self, TR_DST, TR_MEM_OUT);
    tr_writer_emit(self, TR_STAGE_COMPUTE, insn);
}

static tr_insn pass_over(tr_opcode opcode, uint32_t count) {
    return (tr_insn){
        .opcode = opcode, .iter_out = 1, .iter_in = count, .factor_in[TR_DST] = count > 1};
}

/* OUT gets only the low byte of ACC, so each byte in turn is shifted there. */
static void reveal_sums(tr_writer *self, tr_range run) {
    tr_insn shift = pass_over(TR_OP_ALU, run.count);
    shift.alu_opcode = TR_ALU_SHR;
    shift.use_imm = 1;
    tr_writer_load_uops(self, &shift, &(tr_uop){{[TR_DST] = run.first}}, 1);
    bool is_in_out = !self->is_in_mode; /* A result of the quantised modes is only in ACC. */
    for (uint32_t i = 0; i < run.count; i++)
        is_in_out &= self->elements[TR_MEM_OUT][run.first + i].is_set;
    for (uint32_t byte = 0; byte < sizeof(int32_t); byte++) {
        shift.imm = byte ? 8 : 0;
        if (byte || !is_in_out) {
            for (uint32_t i = 0; i < run.count; i++)
                tr_writer_touch(self, TR_STAGE_COMPUTE, TR_MEM_OUT, run.first + i);
            tr_writer_emit(self, TR_STAGE_COMPUTE, shift);
        }
        tr_writer_transfer(self, tr_writer_row(TR_MEM_OUT, run));
    }
    for (uint32_t i = 0; i < run.count; i++) /* One byte is too little to compute with. */
        self->elements[TR_MEM_ACC][run.first + i].is_set = false;
}

/* Multiplies them with a random element of the other buffer. */
static void reveal_operands(tr_writer *self, tr_memory memory, tr_range run) {
    const tr_operand shown = memory == TR_MEM_INP ? TR_SRC : TR_WGT;
    const tr_operand other = shown == TR_SRC ? TR_WGT : TR_SRC;
    const tr_memory partner = memory == TR_MEM_INP ? TR_MEM_WGT : TR_MEM_INP;
    const uint32_t depth = tr_writer_depth(self, TR_MEM_ACC);
    self->values.style = TR_DATA_UNIFORM;
    for (uint32_t done = 0, count; done < run.count; done += count) {
        count = TR_MIN(run.count - done, depth);
        const tr_range sums = {tr_values_below(&self->values, depth - count + 1), count};
        tr_insn gemm = pass_over(TR_OP_GEMM, count);
        tr_uop uop = {{[TR_DST] = sums.first}};
        gemm.factor_in[shown] = count > 1;
        uop.index[shown] = run.first + done;
        uop.index[other] = tr_values_below(&self->values, tr_writer_depth(self, partner));
        tr_writer_transfer(self, tr_writer_row(partner, (tr_range){uop.index[other], 1}));
        gemm.reset = 1;
        tr_writer_loop(self, gemm, &uop, 1, false);
        gemm.reset = 0;
        tr_writer_loop(self, gemm, &uop, 1, false);
        tr_writer_transfer(self, tr_writer_row(TR_MEM_OUT, sums));
    }
}

void tr_writer_reveal_range(tr_writer *self, tr_memory memory, tr_range range) {
    for (uint32_t done = 0; done < range.count; done += TR_MAX_ITER) {
        const tr_range part = {range.first + done, TR_MIN(range.count - done, TR_MAX_ITER)};
        if (memory == TR_MEM_OUT)
            tr_writer_transfer(self, tr_writer_row(TR_MEM_OUT, part));
        else if (memory == TR_MEM_ACC)
            reveal_sums(self, part);
        else
            reveal_operands(self, memory, part);
    }
}

void tr_writer_reveal(tr_writer *self, tr_memory memory) {
    tr_range runs[REVEALED_RUNS];
    uint32_t count = 0;
    for (tr_range run = {0}; tr_writer_next_run(self, TR_DST, &run); count++) {
        const uint32_t slot =
            count < REVEALED_RUNS ? count : tr_values_below(&self->values, count + 1);
        if (slot < REVEALED_RUNS) runs[slot] = run;
    }
    for (uint32_t i = 0; i < TR_MIN(count, REVEALED_RUNS); i++)
        tr_writer_reveal_range(self, memory, runs[i]);
}

static void draw_alu_operation(tr_writer *self, tr_insn *insn) {
    tr_values *values = &self->values;
    do
        insn->alu_opcode = tr_values_below(values, TR_ALU_COUNT);
    while (tr_insn_validate(self->hw, insn, TR_STAGE_COMPUTE, NULL));
    insn->use_imm = tr_values_one_in(values, 3);
    if (tr_values_one_in(values, 2)) insn->imm = (int16_t)tr_values_word(values);
    if (insn->alu_opcode == TR_ALU_SHR && insn->use_imm)
        insn->imm = (int32_t)tr_values_below(values, 2 * MAX_SHIFT + 1) - MAX_SHIFT;
    if (insn->alu_opcode == TR_ALU_SHR_TIE && values->style == TR_DATA_TIES) {
        insn->use_imm = 1;
        insn->imm = (int32_t)(values->pivot + (MAX_SHIFT + 1) * tr_values_below(values, 4));
    }
}

static tr_insn draw_operation(tr_writer *self) {
    static const tr_opcode opcodes[] = {TR_OP_ALU,  TR_OP_ALU,      TR_OP_ALU,     TR_OP_ALU,
                                        TR_OP_GEMM, TR_OP_GEMM_SET, TR_OP_REQUANT, TR_OP_REQUANT};
    enum { UPSTREAM_OPCODES = 5 };
    tr_values *values = &self->values;
    const uint32_t count = self->hw->extensions ? TR_COUNT(opcodes) : UPSTREAM_OPCODES;
    tr_insn insn =
        tr_values_insn(values, &self->program.isa, opcodes[tr_values_below(values, count)]);
    if (tr_insn_is_gemm(&insn)) insn.reset = tr_values_one_in(values, 10);
    if (insn.opcode == TR_OP_ALU) draw_alu_operation(self, &insn);
    if (insn.opcode != TR_OP_REQUANT) return insn;
    if (values->style == TR_DATA_TIES) insn.shift = values->pivot + 1;
    if (!tr_values_one_in(values, 3))
        insn.clip_min = INT8_MIN + (int32_t)tr_values_field(values, 63);
    if (!tr_values_one_in(values, 3))
        insn.clip_max = INT8_MAX - (int32_t)tr_values_field(values, 63);
    return insn;
}

static bool draw_loop(tr_writer *self, tr_loop_shape *loop, bool dense) {
    tr_shape_draw_counts(self, loop, TR_SHAPE_UOPS, dense);
    if (dense) loop->count = 1;
    for (tr_operand operand = 0; operand < TR_OPERAND_COUNT; operand++) {
        const tr_memory memory = tr_operand_memory(&loop->insn, operand);
        if (memory != TR_MEM_COUNT)
            tr_shape_draw_operand(self, loop, operand, tr_writer_depth(self, memory), dense);
    }
    if (tr_insn_reads_acc_src(&loop->insn) && !dense && tr_values_one_in(&self->values, 3)) {
        /* The operands are results of the steps just before. */
        loop->insn.factor_out[TR_SRC] = loop->insn.factor_out[TR_DST];
        if (loop->insn.opcode == TR_OP_ALU)
            loop->insn.factor_in[TR_SRC] = loop->insn.factor_in[TR_DST];
        for (uint32_t i = 0; i < loop->count; i++)
            loop->uops[i].index[TR_SRC] =
                loop->uops[tr_values_below(&self->values, loop->count)].index[TR_DST];
    }
    tr_writer_select_loop(self, &loop->insn, loop->uops, loop->count);
    for (tr_operand operand = 0; operand < TR_OPERAND_COUNT; operand++) {
        const tr_memory memory = tr_operand_memory(&loop->insn, operand);
        if (memory != TR_MEM_COUNT && !tr_writer_can_afford(self, operand, memory)) return false;
    }
    return true;
}

void tr_writer_add_plain_loop(tr_writer *self, bool dense) {
    const tr_insn operation = draw_operation(self);
    for (uint32_t attempt = 0; attempt < ATTEMPTS; attempt++) {
        tr_loop_shape loop = {.insn = operation};
        if (!draw_loop(self, &loop, dense)) continue;
        tr_writer_loop(self, loop.insn, loop.uops, loop.count,
                       dense || tr_values_one_in(&self->values, 2));
        tr_writer_reveal(self, TR_MEM_ACC);
        return;
    }
}
