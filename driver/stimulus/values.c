#include "driver/stimulus/values.h"

#include <string.h>

#include "base/arith.h"

static uint32_t low_bits(tr_values *values, uint32_t bits) {
    return (uint32_t)(tr_random_next(&values->random) & ((UINT64_C(1) << bits) - 1));
}

uint32_t tr_values_field(tr_values *values, uint32_t highest) {
    if (highest == 0 || tr_values_one_in(values, 12)) return highest;
    const uint32_t bits = tr_values_below(values, 33 - (uint32_t)__builtin_clz(highest));
    if (bits == 0) return 0;
    const uint32_t lowest = 1U << (bits - 1);
    return lowest + tr_values_below(values, TR_MIN(highest - lowest, lowest - 1) + 1);
}

int32_t tr_values_signed(tr_values *values, uint32_t bits) {
    return (int32_t)low_bits(values, 32) >> (32 - bits);
}

tr_insn tr_values_insn(tr_values *values, const tr_isa *isa, tr_opcode opcode) {
    const tr_format *format = &isa->formats[opcode];
    tr_insn insn = {0};
    for (const tr_field *field = format->fields; field < format->fields + format->count; field++) {
        const uint32_t highest = (uint32_t)tr_field_highest(field);
        tr_field_set(field, &insn,
                     field->is_signed   ? (int64_t)tr_values_signed(values, field->width)
                     : field->width < 8 ? (int64_t)low_bits(values, field->width)
                                        : (int64_t)tr_values_field(values, highest));
    }
    insn.opcode = opcode;
    insn.pop_prev = insn.pop_next = insn.push_prev = insn.push_next = 0;
    return insn;
}

static int32_t corner(tr_values *values, uint32_t bits) {
    const uint32_t power = tr_values_one_in(values, 2) ? bits - 1 : tr_values_below(values, bits);
    const uint32_t near = (1U << power) + tr_values_below(values, 3) - 1;
    const uint32_t value = tr_values_one_in(values, 2) ? near : 0 - near;
    return (int32_t)(value << (32 - bits)) >> (32 - bits);
}

/* The part above the tie is mostly small enough for a byte, so that a clip does not hide it. */
static int32_t tie(tr_values *values) {
    const uint32_t upper = (uint32_t)tr_values_signed(values, tr_values_one_in(values, 4) ? 32 : 7);
    const uint32_t exact = (2 * upper + !tr_values_one_in(values, 8)) << values->pivot;
    const uint32_t miss = 1U << tr_values_below(values, values->pivot + 1);
    const uint32_t kind = tr_values_below(values, 6);
    return (int32_t)(kind < 2 ? exact : kind == 2 ? exact - miss : exact + miss);
}

void tr_values_restyle(tr_values *values) {
    values->style = (tr_data_style)tr_values_below(values, TR_DATA_STYLE_COUNT);
    values->pivot = tr_values_below(values, 31);
    const uint32_t kind = tr_values_below(values, 4);
    values->common = kind == 0   ? corner(values, 8)
                     : kind == 1 ? tr_values_signed(values, 16)
                                 : tr_values_signed(values, 32);
}

int32_t tr_values_word(tr_values *values) {
    switch (values->style) {
    case TR_DATA_MAGNITUDES: return tr_values_signed(values, 1 + tr_values_below(values, 32));
    case TR_DATA_CORNERS: return corner(values, 32);
    case TR_DATA_TIES: return tie(values);
    case TR_DATA_NEIGHBOURS:
        return values->common ^ (int32_t)low_bits(values, tr_values_below(values, 33));
    default: return tr_values_signed(values, 32);
    }
}

int32_t tr_values_byte(tr_values *values) {
    switch (values->style) {
    case TR_DATA_MAGNITUDES: return tr_values_signed(values, 1 + tr_values_below(values, 8));
    case TR_DATA_CORNERS: return corner(values, 8);
    case TR_DATA_NEIGHBOURS: /* Equal products give the largest sums. */
        if (!tr_values_one_in(values, 16)) return (int8_t)values->common;
        return tr_values_signed(values, 8);
    default: return tr_values_signed(values, 8);
    }
}

void tr_values_fill(tr_values *values, tr_memory type, uint8_t *bytes, size_t size) {
    if (values->style == TR_DATA_UNIFORM || type == TR_MEM_TABLE || type == TR_MEM_OUT) {
        tr_random_fill(&values->random, bytes, size);
    } else if (type == TR_MEM_ACC) {
        for (size_t at = 0; at < size; at += sizeof(int32_t))
            memcpy(bytes + at, &(int32_t){tr_values_word(values)}, sizeof(int32_t));
    } else {
        for (size_t at = 0; at < size; at++)
            bytes[at] = (uint8_t)tr_values_byte(values);
    }
}
