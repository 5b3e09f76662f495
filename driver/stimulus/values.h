/* Random fields and data that favour the values at which hardware goes wrong. */
#pragma once

#include "base/random.h"
#include "isa/insn.h"

typedef enum {
    TR_DATA_UNIFORM,
    TR_DATA_MAGNITUDES, /* Every number of significant bits is equally likely. */
    TR_DATA_CORNERS,    /* The ends of the range, and powers of two with their neighbours. */
    TR_DATA_TIES,       /* A shift by `pivot` + 1 leaves a half, or misses that by one bit. */
    TR_DATA_NEIGHBOURS, /* Words share their high bits with `common`; bytes are its low byte. */
    TR_DATA_STYLE_COUNT
} tr_data_style;

typedef struct {
    tr_random random;
    tr_data_style style;
    uint32_t pivot;
    int32_t common;
} tr_values;

/** In [0, limit). */
static inline uint32_t tr_values_below(tr_values *values, uint32_t limit) {
    return tr_random_below(&values->random, limit);
}

static inline bool tr_values_one_in(tr_values *values, uint32_t count) {
    return tr_values_below(values, count) == 0;
}

/** In [0, highest]. Every length in bits is equally likely, and `highest` itself is common. */
uint32_t tr_values_field(tr_values *values, uint32_t highest);
/** A signed number of `bits` bits, from 1 to 32. */
int32_t tr_values_signed(tr_values *values, uint32_t bits);
/** An instruction without token flags, whose other fields are drawn over their whole ranges. */
tr_insn tr_values_insn(tr_values *values, const tr_isa *isa, tr_opcode opcode);

/** Chooses the style of the data that follows. */
void tr_values_restyle(tr_values *values);
int32_t tr_values_word(tr_values *values);
int32_t tr_values_byte(tr_values *values);
/** Data for a load of this type. */
void tr_values_fill(tr_values *values, tr_memory type, uint8_t *bytes, size_t size);
