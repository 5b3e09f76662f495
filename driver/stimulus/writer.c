#include "driver/stimulus/writer.h"

#include <string.h>

#include "base/arith.h"

enum {
    BURST_BYTES = 256,
    NOISE_BYTES = 1 << 13, /* The gaps of a longer transfer are left as zeros, to save time. */
    INSN_CYCLES = 8,
};

uint32_t tr_writer_depth(const tr_writer *self, tr_memory memory) {
    return TR_MIN(tr_hw_depth(self->hw, memory), TR_WRITER_DEPTH);
}

uint64_t tr_writer_allowance(const tr_writer *self) {
    return self->room / 16;
}

uint64_t tr_writer_allocate(tr_writer *self, uint64_t size, uint32_t alignment) {
    const uint64_t address = tr_round_up(self->image.size, alignment);
    const uint64_t added = address + size - self->image.size;
    if (!self->builder.status && address + size > self->room)
        self->builder.status = TR_FAIL(self->builder.err, TR_ERR_ILLEGAL, "its data has no room");
    if (self->builder.status || added == 0) return address;
    void *bytes = tr_buffer_extend(&self->image, (size_t)added);
    if (bytes)
        tr_random_fill(&self->values.random, bytes, (size_t)TR_MIN(added, NOISE_BYTES));
    else
        self->builder.status = TR_NO_MEMORY(self->builder.err);
    return address;
}

void tr_writer_put(tr_writer *self, uint64_t address, const void *bytes, size_t size) {
    if (address + size <= self->image.size) memcpy(self->image.data + address, bytes, size);
}

static void use(tr_writer *self, tr_stage stage, tr_stage neighbour, tr_element *element) {
    const bool computes = stage == TR_STAGE_COMPUTE;
    tr_builder_await(&self->builder, stage, computes ? neighbour : TR_STAGE_COMPUTE,
                     element->marks[!computes]);
    element->marks[computes] = (tr_mark)(self->program.insns.size / TR_INSN_BYTES + 1);
    element->is_set = true;
}

void tr_writer_touch(tr_writer *self, tr_stage stage, tr_memory memory, uint32_t index) {
    if (memory == TR_MEM_TABLE) return; /* Only the compute stage uses it. */
    use(self, stage, memory == TR_MEM_OUT ? TR_STAGE_STORE : TR_STAGE_LOAD,
        &self->elements[memory][index]);
}

void tr_writer_emit(tr_writer *self, tr_stage stage, tr_insn insn) {
    const bool loads_inp = stage == TR_STAGE_LOAD && insn.memory_type == TR_MEM_INP;
    if (loads_inp) use(self, stage, TR_STAGE_LOAD, &self->inp_port);
    const bool uses_alu = insn.opcode == TR_OP_ALU || insn.opcode == TR_OP_REQUANT;
    const uint32_t passes = uses_alu ? 2 * tr_hw_lanes(self->hw) / tr_hw_alu_lanes(self->hw) : 1;
    self->cycles += INSN_CYCLES + tr_insn_steps(&insn) * passes;
    if (tr_insn_is_transfer(&insn) && insn.x_size)
        self->cycles += self->hw->read_latency + tr_insn_area(&insn) +
                        insn.y_size * tr_insn_row_bytes(self->hw, &insn) /
                            tr_hw_bus_bytes(self->hw) * TR_MAX(self->hw->beat_cycles, 1);
    tr_builder_emit(&self->builder, stage, insn);
}

tr_insn tr_writer_row(tr_memory type, tr_range range) {
    return (tr_insn){.opcode = type == TR_MEM_OUT ? TR_OP_STORE : TR_OP_LOAD,
                     .memory_type = type,
                     .sram_base = range.first,
                     .y_size = 1,
                     .x_size = range.count};
}

void tr_writer_transfer_at(tr_writer *self, tr_insn insn) {
    const bool store = insn.opcode == TR_OP_STORE;
    const tr_memory memory = store ? TR_MEM_OUT : tr_memory_on_chip((tr_memory)insn.memory_type);
    const bool operand = memory == TR_MEM_INP || memory == TR_MEM_WGT;
    const tr_stage stage = store ? TR_STAGE_STORE : operand ? TR_STAGE_LOAD : TR_STAGE_COMPUTE;
    for (uint32_t i = 0; i < tr_insn_area(&insn); i++) {
        tr_writer_touch(self, stage, memory, insn.sram_base + i);
        if (memory == TR_MEM_ACC) tr_writer_touch(self, stage, TR_MEM_OUT, insn.sram_base + i);
    }
    if (store && insn.x_size && insn.y_size) self->last_store = insn;
    tr_writer_emit(self, stage, insn);
}

uint64_t tr_writer_transfer(tr_writer *self, tr_insn insn) {
    const tr_memory type = (tr_memory)insn.memory_type;
    const uint32_t element = tr_hw_element_bytes(self->hw, type);
    const uint64_t span =
        insn.y_size ? (uint64_t)(insn.y_size - 1) * insn.x_stride + insn.x_size : 0;
    /* The gap puts the transfer anywhere in a burst, and shows a store that starts early. */
    const uint32_t most_gap = (uint32_t)TR_MIN(BURST_BYTES, tr_writer_allowance(self) / 64);
    const uint64_t gap = tr_values_field(&self->values, most_gap / element);
    const uint64_t address =
        tr_writer_allocate(self, (gap + span) * element, element) + gap * element;
    insn.dram_base = (uint32_t)(address / element);
    for (uint32_t y = 0; !self->builder.status && y < insn.y_size; y++)
        tr_values_fill(&self->values, type,
                       TR_ITEMS(self->image, uint8_t) + tr_insn_row_address(self->hw, &insn, y),
                       (size_t)tr_insn_row_bytes(self->hw, &insn));
    tr_writer_transfer_at(self, insn);
    return address;
}

void tr_writer_load_uops(tr_writer *self, tr_insn *loop, const tr_uop *uops, uint32_t count) {
    tr_values *values = &self->values;
    const uint32_t spare = tr_writer_depth(self, TR_MEM_UOP) - count;
    loop->uop_bgn = tr_values_one_in(values, 8) ? spare : tr_values_below(values, spare + 1);
    loop->uop_end = loop->uop_bgn + count;
    tr_insn load = tr_writer_row(TR_MEM_UOP, (tr_range){loop->uop_bgn, count});
    load.y_size = tr_gcd(count, 1 + tr_values_below(values, 6));
    load.x_size /= load.y_size;
    load.x_stride = TR_MIN(load.x_size + tr_values_field(values, 7), TR_MAX_SIZE);
    const uint64_t address = tr_writer_transfer(self, load);
    for (uint32_t i = 0; i < count && !self->builder.status; i++) {
        uint8_t bytes[TR_UOP_BYTES];
        self->builder.status =
            tr_uop_encode(&self->program.isa, &uops[i], bytes, self->builder.err);
        const uint64_t at = (uint64_t)(i / load.x_size) * load.x_stride + i % load.x_size;
        tr_writer_put(self, address + at * TR_UOP_BYTES, bytes, sizeof bytes);
    }
}

void tr_writer_select(tr_writer *self, tr_operand operand, tr_range range) {
    memset(&self->selected[operand][range.first], true, range.count);
}

static uint32_t deepest(const tr_writer *self) {
    return TR_MAX(tr_writer_depth(self, TR_MEM_ACC),
                  TR_MAX(tr_writer_depth(self, TR_MEM_INP), tr_writer_depth(self, TR_MEM_WGT)));
}

void tr_writer_select_none(tr_writer *self) {
    for (tr_operand operand = 0; operand < TR_OPERAND_COUNT; operand++)
        memset(self->selected[operand], false, deepest(self));
}

bool tr_writer_next_run(const tr_writer *self, tr_operand operand, tr_range *run) {
    const bool *selected = self->selected[operand];
    const uint32_t from = run->first + run->count, end = deepest(self);
    const bool *first = memchr(selected + from, true, end - from);
    if (!first) return false;
    *run = (tr_range){(uint32_t)(first - selected), 1};
    while (run->first + run->count < end && first[run->count] && run->count < TR_MAX_ITER)
        run->count++;
    return true;
}

bool tr_writer_can_afford(const tr_writer *self, tr_operand operand, tr_memory memory) {
    enum { MOST_RUNS = 24 }; /* Each takes a load of its own. */
    uint64_t count = 0, runs = 0;
    for (tr_range run = {0}; tr_writer_next_run(self, operand, &run); runs++)
        count += run.count;
    const uint64_t bytes = count * tr_hw_element_bytes(self->hw, memory) + runs * TR_INSN_BYTES;
    return count <= 1 || (runs <= MOST_RUNS && bytes <= tr_writer_allowance(self));
}

void tr_writer_supply(tr_writer *self, tr_operand operand, tr_memory memory, bool afresh) {
    for (tr_range run = {0}; tr_writer_next_run(self, operand, &run);) {
        bool is_set = !afresh;
        for (uint32_t i = 0; is_set && i < run.count; i++)
            is_set = self->elements[memory][run.first + i].is_set;
        const tr_memory type = memory == TR_MEM_OUT ? TR_MEM_ACC_8BIT : memory;
        if (!is_set) tr_writer_transfer(self, tr_writer_row(type, run));
    }
}

void tr_writer_touch_selected(tr_writer *self, tr_operand operand, tr_memory memory) {
    if (operand == TR_DST && memory == TR_MEM_INP)
        use(self, TR_STAGE_COMPUTE, TR_STAGE_LOAD, &self->inp_port);
    for (tr_range run = {0}; tr_writer_next_run(self, operand, &run);)
        for (uint32_t i = 0; i < run.count; i++)
            tr_writer_touch(self, TR_STAGE_COMPUTE, memory, run.first + i);
}
