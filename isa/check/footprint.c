#include "isa/check/footprint.h"

#include <stdlib.h>

tr_status tr_footprint_init(tr_footprint *footprint, uint32_t depth, tr_error *err) {
    footprint->indices = calloc(depth, sizeof *footprint->indices);
    footprint->listed = calloc(depth, sizeof *footprint->listed);
    return footprint->indices && footprint->listed ? TR_OK : TR_NO_MEMORY(err);
}

static void add(tr_footprint *footprint, uint32_t index) {
    if (footprint->listed[index]) return;
    footprint->listed[index] = true;
    footprint->indices[footprint->count++] = index;
}

static void sweep(tr_footprint *footprint, uint32_t iterations, uint32_t factor) {
    const uint32_t starts = factor ? footprint->count : 0;
    for (uint32_t start = 0; start < starts; start++)
        for (uint32_t i = 1; i < iterations; i++)
            add(footprint, footprint->indices[start] + i * factor);
}

void tr_footprint_find(tr_footprint *footprint, const tr_insn *insn, const tr_uop *uops,
                       tr_operand operand) {
    footprint->count = 0;
    for (uint32_t u = insn->uop_bgn; u < insn->uop_end; u++)
        add(footprint, uops[u].index[operand]);
    sweep(footprint, insn->iter_in, insn->factor_in[operand]);
    sweep(footprint, insn->iter_out, insn->factor_out[operand]);
    for (uint32_t i = 0; i < footprint->count; i++)
        footprint->listed[footprint->indices[i]] = false;
}

void tr_footprint_free(tr_footprint *footprint) {
    free(footprint->indices);
    free(footprint->listed);
}
