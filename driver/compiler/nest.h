/* Loop nests of any depth, turned into instructions, which have only two loops. */
#pragma once

#include "driver/compiler/builder.h"

enum { TR_MAX_LOOPS = 8 };

/** For a transfer, an index is on chip or in DRAM; for a GEMM it is a tr_operand. */
enum { TR_ON_CHIP, TR_IN_DRAM };

typedef struct {
    uint32_t extent;
    int64_t stride[TR_OPERAND_COUNT];
} tr_loop;

/** The order of the loops does not matter. */
typedef struct {
    int64_t base[TR_OPERAND_COUNT];
    tr_loop loops[TR_MAX_LOOPS];
    uint32_t depth;
} tr_nest;

/** Loads the elements, or stores them if `memory` is TR_MEM_OUT. */
void tr_emit_transfer(tr_builder *builder, tr_memory memory, tr_nest nest);

typedef struct {
    tr_builder *builder;
    bool spaced;    /* Keep steps on one accumulator 3 apart, as upstream's hardware needs. */
    tr_buffer uops; /* Scratch space; free it. */
} tr_gemm_emitter;

/** Adds the products to ACC. If `opens`, the first product for each accumulator overwrites it. */
void tr_emit_gemm(tr_gemm_emitter *emitter, tr_nest nest, bool opens);
