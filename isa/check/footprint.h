/* The distinct indices that one operand of a loop takes, found without walking every step. */
#pragma once

#include "isa/insn.h"

typedef struct {
    uint32_t *indices;
    uint32_t count;
    bool *listed; /* By index; all false between calls. */
} tr_footprint;

/** For indices below `depth`. Call tr_footprint_free whatever it returns. */
tr_status tr_footprint_init(tr_footprint *footprint, uint32_t depth, tr_error *err);
/** The loop must have steps and have passed tr_stream_check_loop. */
void tr_footprint_find(tr_footprint *footprint, const tr_insn *insn, const tr_uop *uops,
                       tr_operand operand);
void tr_footprint_free(tr_footprint *footprint);
