/* Loads and stores of every shape, and instructions that do nothing. */
#include "base/arith.h"
#include "driver/stimulus/writer.h"

enum { USUAL_AREA = 40, MOST_AREA = 1200, MOST_PAD = 15 };

static const tr_memory data_types[] = {TR_MEM_INP, TR_MEM_WGT, TR_MEM_ACC, TR_MEM_ACC_8BIT,
                                       TR_MEM_OUT};

/* Does what must come before a transfer: a store needs something to store. */
static void prepare(tr_writer *self, const tr_insn *insn) {
    if (insn->opcode != TR_OP_STORE) return;
    self->values.style = TR_DATA_UNIFORM;
    tr_writer_select_none(self);
    tr_writer_select(self, TR_DST, (tr_range){insn->sram_base, (uint32_t)tr_insn_area(insn)});
    tr_writer_supply(self, TR_DST, TR_MEM_OUT, true);
}

/* Also shows the two neighbours, if they hold something that the load might have overwritten. */
static void reveal(tr_writer *self, const tr_insn *insn) {
    const tr_memory memory = tr_memory_on_chip((tr_memory)insn->memory_type);
    if (insn->opcode == TR_OP_STORE || memory == TR_MEM_TABLE) return;
    uint32_t first = insn->sram_base, end = first + (uint32_t)tr_insn_area(insn);
    if (first > 0 && self->elements[memory][first - 1].is_set) first--;
    if (end < tr_writer_depth(self, memory) && self->elements[memory][end].is_set) end++;
    tr_writer_reveal_range(self, memory, (tr_range){first, end - first});
}

static void add(tr_writer *self, tr_insn insn) {
    prepare(self, &insn);
    tr_writer_transfer(self, insn);
    reveal(self, &insn);
}

static tr_insn draw_transfer(tr_writer *self, tr_memory type) {
    tr_values *values = &self->values;
    const uint32_t depth = tr_writer_depth(self, type);
    const uint32_t affordable =
        (uint32_t)TR_MAX(tr_writer_allowance(self) / tr_hw_element_bytes(self->hw, type), 1);
    const uint32_t usual =
        type != TR_MEM_WGT && tr_values_one_in(values, 8) ? MOST_AREA : USUAL_AREA;
    const uint32_t most = TR_MIN(TR_MIN(usual, depth), affordable);
    tr_insn insn = tr_writer_row(type, (tr_range){0});
    uint32_t *const pads[] = {&insn.x_pad_0, &insn.x_pad_1, &insn.y_pad_0, &insn.y_pad_1};
    const bool is_padded = type != TR_MEM_OUT && tr_values_one_in(values, 2);
    do {
        const uint32_t some = 1 + tr_values_field(values, most - 1);
        const uint32_t others = tr_values_field(values, most / some);
        const bool is_tall = tr_values_one_in(values, 3);
        insn.x_size = is_tall ? others : some;
        insn.y_size = is_tall ? some : others;
        for (size_t i = 0; is_padded && i < TR_COUNT(pads); i++)
            *pads[i] = tr_values_one_in(values, 2) ? tr_values_field(values, MOST_PAD) : 0;
    } while (tr_insn_area(&insn) > TR_MIN(depth, TR_MIN(4 * most, affordable)) ||
             tr_insn_area(&insn) == 0);
    const uint32_t longest = insn.y_size > 1 ? affordable / insn.y_size : TR_MAX_SIZE;
    insn.x_stride = tr_values_field(values, TR_MIN(longest, TR_MAX_SIZE));
    const uint32_t spare = depth - (uint32_t)tr_insn_area(&insn);
    insn.sram_base = tr_values_one_in(values, 8) ? spare : tr_values_below(values, spare + 1);
    return insn;
}

/* A store's token must mean that its data has reached the memory. */
static void load_what_was_stored(tr_writer *self) {
    tr_insn load = self->last_store;
    load.opcode = TR_OP_LOAD;
    load.memory_type = TR_MEM_ACC_8BIT;
    tr_builder_await(&self->builder, TR_STAGE_COMPUTE, TR_STAGE_STORE,
                     self->builder.last[TR_STAGE_STORE]);
    tr_writer_transfer_at(self, load);
    reveal(self, &load);
}

void tr_writer_add_transfer(tr_writer *self) {
    tr_values *values = &self->values;
    if (self->last_store.x_size && tr_values_one_in(values, 8)) load_what_was_stored(self);
    values->style = TR_DATA_UNIFORM;
    const bool for_table = self->has_table && tr_values_one_in(values, 8);
    add(self,
        draw_transfer(self, for_table ? TR_MEM_TABLE
                                      : data_types[tr_values_below(values, TR_COUNT(data_types))]));
}

void tr_writer_add_empty(tr_writer *self) {
    tr_values *values = &self->values;
    const tr_memory type = data_types[tr_values_below(values, TR_COUNT(data_types))];
    if (tr_values_one_in(values, 2)) {
        tr_insn insn = tr_values_insn(values, &self->program.isa, TR_OP_LOAD);
        insn.opcode = type == TR_MEM_OUT ? TR_OP_STORE : TR_OP_LOAD;
        insn.memory_type = type;
        insn.dram_base = insn.x_size = 0;
        tr_writer_transfer_at(self, insn);
        return;
    }
    /* A loop with one count of 0 must leave the element of its micro-op as it is. */
    const tr_range element = {tr_values_below(values, tr_writer_depth(self, TR_MEM_ACC)), 1};
    tr_insn loop = {.opcode = TR_OP_GEMM, .reset = 1, .iter_out = 1, .iter_in = 1};
    tr_writer_transfer(self, tr_writer_row(TR_MEM_ACC, element));
    tr_writer_load_uops(self, &loop, &(tr_uop){{[TR_DST] = element.first}}, 1);
    switch (tr_values_below(values, 3)) {
    case 0: loop.iter_out = 0; break;
    case 1: loop.iter_in = 0; break;
    default: loop.uop_end = loop.uop_bgn - tr_values_field(values, loop.uop_bgn); break;
    }
    tr_writer_emit(self, TR_STAGE_COMPUTE, loop);
    tr_writer_reveal_range(self, TR_MEM_ACC, element);
}

/* The loads come first, and the stores then overwrite their data. */
void tr_writer_add_crossings(tr_writer *self, uint32_t middle) {
    tr_writer_allocate(self, 2 * (uint64_t)middle, 1);
    for (size_t i = 0; i < TR_COUNT(data_types); i++) {
        const tr_memory type = data_types[i];
        const uint32_t after = middle / tr_hw_element_bytes(self->hw, type);
        if (tr_writer_depth(self, type) < 2) continue;
        tr_insn row = tr_writer_row(type, (tr_range){0, 2}), rows = row;
        row.dram_base = after - 1;
        rows.x_size = 1;
        rows.y_size = 2;
        rows.dram_base = after - TR_MIN(after, 2);
        rows.x_stride = 2 * TR_MIN(after, 2) - 1;
        const tr_insn both[] = {row, rows};
        for (size_t j = 0; j < TR_COUNT(both); j++) {
            prepare(self, &both[j]);
            tr_writer_transfer_at(self, both[j]);
            reveal(self, &both[j]);
        }
    }
}

void tr_writer_add_strides(tr_writer *self) {
    for (size_t i = 0; i < TR_COUNT(data_types); i++) {
        tr_insn insn = tr_writer_row(data_types[i], (tr_range){0, 1});
        const uint64_t element = tr_hw_element_bytes(self->hw, data_types[i]);
        insn.y_size = TR_MIN(tr_writer_depth(self, data_types[i]), 2);
        insn.x_stride = TR_MAX_SIZE;
        while (insn.x_stride * element > (self->room - self->image.size) / 2)
            insn.x_stride /= 2;
        add(self, insn);
    }
}
