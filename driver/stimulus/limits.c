/* Streams that fill a buffer, a loop's counters, the queues or the token counters. */
#include <stdlib.h>

#include "base/arith.h"
#include "driver/stimulus/writer.h"

enum {
    BEYOND_QUEUE = 40, /* More instructions than the fetch can hold. */
    FETCH_CYCLES = 8,  /* For one instruction, without the memory's latency. */
    MOST_TOKENS = 4100,
};

static tr_insn add_immediate(int32_t value, uint32_t iter_out, uint32_t iter_in) {
    return (tr_insn){.opcode = TR_OP_ALU,
                     .alu_opcode = TR_ALU_ADD,
                     .use_imm = 1,
                     .imm = value,
                     .iter_out = iter_out,
                     .iter_in = iter_in};
}

/* Every micro-op multiplies other elements, so a wrong one changes a sum. */
static void use_every_uop(tr_writer *self) {
    enum { SPREAD = 64 };
    static const tr_memory memories[] = {TR_MEM_ACC, TR_MEM_INP, TR_MEM_WGT};
    const uint32_t count = TR_MIN(tr_writer_depth(self, TR_MEM_UOP), TR_MAX_SIZE);
    tr_uop *uops = calloc(count, sizeof *uops);
    if (!uops) {
        self->builder.status = TR_NO_MEMORY(self->builder.err);
        return;
    }
    for (tr_operand operand = 0; operand < TR_OPERAND_COUNT; operand++)
        for (uint32_t i = 0; i < count; i++)
            uops[i].index[operand] = tr_values_below(
                &self->values, TR_MIN(tr_writer_depth(self, memories[operand]), SPREAD));
    tr_writer_loop(self, (tr_insn){.opcode = TR_OP_GEMM, .iter_out = 1, .iter_in = 1}, uops, count,
                   true);
    tr_writer_reveal(self, TR_MEM_ACC);
    free(uops);
}

static void add_shape(tr_writer *self, tr_memory memory, uint32_t rows, uint32_t columns) {
    tr_insn insn =
        tr_writer_row(memory == TR_MEM_ACC ? TR_MEM_ACC_8BIT : memory, (tr_range){0, columns});
    insn.y_size = rows;
    insn.x_stride = columns;
    tr_writer_transfer(self, insn);
    if (memory == TR_MEM_INP) {
        tr_writer_reveal_range(self, memory, (tr_range){0, rows * columns});
        return;
    }
    insn.opcode = TR_OP_STORE;
    insn.memory_type = TR_MEM_OUT;
    tr_writer_transfer(self, insn);
}

/* All is written before anything is read, so two addresses that lead to one element show. */
void tr_writer_add_whole_buffer(tr_writer *self, tr_memory memory) {
    if (memory == TR_MEM_UOP) {
        use_every_uop(self);
        return;
    }
    const tr_range whole = {0, TR_MIN(tr_writer_depth(self, memory), TR_MAX_SIZE)};
    tr_writer_transfer(self, tr_writer_row(memory, whole));
    tr_writer_reveal_range(self, memory, whole);
    if (memory == TR_MEM_WGT) return; /* It shares the counters of INP. */
    /* These sizes set the other bits of the counters of columns and rows. */
    add_shape(self, memory, 1, whole.count - 1);
    add_shape(self, memory, whole.count - 1, 1);
    add_shape(self, memory, whole.count, 1);
}

void tr_writer_add_long_loops(tr_writer *self) {
    const tr_insn loops[] = {{.opcode = TR_OP_GEMM, .iter_out = 1, .iter_in = TR_MAX_ITER},
                             {.opcode = TR_OP_GEMM, .iter_out = TR_MAX_ITER, .iter_in = 1}};
    for (size_t i = 0; i < TR_COUNT(loops); i++) {
        tr_writer_loop(self, loops[i], &(tr_uop){{0}}, 1, true);
        tr_writer_reveal(self, TR_MEM_ACC);
    }
}

/* Keeps the compute stage busy for as long as it takes to fetch `count` instructions, and makes
 * `stage` wait for it. */
static void hold(tr_writer *self, tr_stage stage, uint32_t count) {
    const uint32_t cycles = FETCH_CYCLES + self->hw->read_latency / 4;
    const tr_insn loop = {.opcode = TR_OP_GEMM, .reset = 1, .iter_out = count, .iter_in = cycles};
    tr_writer_loop(self, loop, &(tr_uop){{0}}, 1, false);
    if (stage != TR_STAGE_COMPUTE)
        tr_builder_await(&self->builder, stage, TR_STAGE_COMPUTE,
                         self->builder.last[TR_STAGE_COMPUTE]);
}

/* The stages take turns, so each is sent instructions while the others' queues are full. Every
 * instruction takes a token, so one that is queued twice hangs the core. */
static void fill_all_queues(tr_writer *self, uint32_t count) {
    const tr_range first = {0, 1};
    const tr_uop uop = {{0}};
    tr_insn step = {.opcode = TR_OP_GEMM, .iter_out = 1, .iter_in = 1};
    tr_writer_loop(self, step, &uop, 1, true);
    for (tr_stage stage = 0; stage < TR_STAGE_COUNT; stage++)
        hold(self, stage, count);
    tr_writer_load_uops(self, &step, &uop, 1);
    for (uint32_t i = 0; i < count; i++) {
        tr_writer_transfer(self, tr_writer_row(TR_MEM_INP, first));
        tr_writer_touch(self, TR_STAGE_COMPUTE, TR_MEM_INP, 0);
        tr_writer_touch(self, TR_STAGE_COMPUTE, TR_MEM_WGT, 0);
        tr_writer_touch(self, TR_STAGE_COMPUTE, TR_MEM_OUT, 0);
        tr_writer_emit(self, TR_STAGE_COMPUTE, step);
        tr_writer_transfer(self, tr_writer_row(TR_MEM_OUT, first));
    }
}

void tr_writer_add_full_queues(tr_writer *self) {
    const uint32_t count = self->hw->queue_depth + BEYOND_QUEUE;
    const tr_range inputs = {0, TR_MIN(count, tr_writer_depth(self, TR_MEM_INP))};
    const tr_range sums = {0, TR_MIN(count, tr_writer_depth(self, TR_MEM_ACC))};
    hold(self, TR_STAGE_LOAD, count);
    for (uint32_t i = 0; i < count; i++)
        tr_writer_transfer(self, tr_writer_row(TR_MEM_INP, (tr_range){i % inputs.count, 1}));
    tr_writer_reveal_range(self, TR_MEM_INP, inputs);

    tr_writer_transfer(self, tr_writer_row(TR_MEM_ACC_8BIT, sums));
    hold(self, TR_STAGE_STORE, count);
    for (uint32_t i = 0; i < count; i++)
        tr_writer_transfer(self, tr_writer_row(TR_MEM_OUT, (tr_range){i % sums.count, 1}));

    hold(self, TR_STAGE_COMPUTE, count);
    tr_insn step = add_immediate(0, 1, 1);
    tr_writer_load_uops(self, &step, &(tr_uop){{0}}, 1);
    for (uint32_t i = 0; i < count; i++) {
        step.imm = tr_values_signed(&self->values, 16);
        tr_writer_touch(self, TR_STAGE_COMPUTE, TR_MEM_OUT, 0);
        tr_writer_emit(self, TR_STAGE_COMPUTE, step);
    }
    tr_writer_reveal_range(self, TR_MEM_ACC, (tr_range){0, 1});
    fill_all_queues(self, count);
}

static void repeat(tr_writer *self, tr_stage stage, tr_insn insn, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        tr_writer_emit(self, stage, insn);
}

/* Empty instructions send all tokens before any takes one. A lost token then hangs the core. */
void tr_writer_add_many_tokens(tr_writer *self) {
    enum { INSNS_PER_TOKEN = 5 };
    const uint64_t fitting = self->room / TR_INSN_BYTES / (INSNS_PER_TOKEN + 1);
    const uint32_t count =
        (uint32_t)TR_MIN(TR_MIN(1U << self->hw->token_bits, MOST_TOKENS), fitting);
    const tr_insn load = {.opcode = TR_OP_LOAD, .memory_type = TR_MEM_INP};
    const tr_insn store = {.opcode = TR_OP_STORE, .memory_type = TR_MEM_OUT};
    tr_insn sends[] = {load, store}, takes[] = {load, store};
    sends[0].push_next = sends[1].push_prev = takes[0].pop_next = takes[1].pop_prev = 1;
    repeat(self, TR_STAGE_LOAD, sends[0], count);
    repeat(self, TR_STAGE_STORE, sends[1], count);
    /* The last sender finds a narrow counter full. The compute stage stops one short of that,
     * because it has both neighbours to wait for. */
    tr_insn both = {.opcode = TR_OP_GEMM, .pop_prev = 1, .pop_next = 1};
    repeat(self, TR_STAGE_COMPUTE, both, 1);
    both.push_prev = both.push_next = 1;
    repeat(self, TR_STAGE_COMPUTE, both, count - 1);
    repeat(self, TR_STAGE_LOAD, takes[0], count - 1);
    repeat(self, TR_STAGE_STORE, takes[1], count - 1);
    /* A token too many would let these instructions start early. */
    tr_writer_transfer(self, tr_writer_row(TR_MEM_INP, (tr_range){0, 1}));
    tr_writer_reveal_range(self, TR_MEM_INP, (tr_range){0, 1});
}
