/* The AVX2 and AVX-512 kernels, which differ only in their vectors. The including file defines
 * TARGET, `vector`, VECTOR_LANES and the five operations. */
#pragma once

#include "sim/functional/kernel_common.h"

TARGET static void pack_inp(void *packed, const int8_t *scalars, size_t count) {
    tr_widen_inp(packed, scalars, count);
}

TARGET static void pack_wgt(void *packed, const int8_t *element, uint32_t block) {
    if (block == 16)
        tr_pair_wgt(packed, element, 16); /* A constant size unrolls. */
    else
        tr_pair_wgt(packed, element, block);
}

/* `pairs` pairs of input channels for one vector of outputs, with their weights in registers. */
TARGET TR_KERNEL_INLINE void multiply_part(tr_product_run run, size_t in, size_t out,
                                           size_t pairs) {
    const int16_t *inputs = (const int16_t *)run.inp + in;
    vector weights[8];
    for (size_t pair = 0; pair < pairs; pair++)
        weights[pair] = LOAD((const int16_t *)run.wgt + (in + 2 * pair) * run.block + 2 * out);
    TR_FOR_EACH_ROW(run) {
        vector sum = LOAD(run.acc + acc + out);
        for (size_t pair = 0; pair < pairs; pair++)
            sum = ADD(sum, MADD(weights[pair], BROADCAST(tr_load_int32(inputs + inp + 2 * pair))));
        STORE(run.acc + acc + out, sum);
    }
}

TARGET static void multiply(const tr_product_run *run) {
    for (size_t out = 0; out < run->block; out += VECTOR_LANES) {
        if (run->block == 8) multiply_part(*run, 0, out, 4);
        for (size_t in = 0; in + 16 <= run->block; in += 16)
            multiply_part(*run, in, out, 8);
    }
}

TARGET static void alu(const tr_insn *insn, const tr_uop *uops, int32_t *acc, uint32_t lanes) {
    tr_alu_run(insn, uops, acc, lanes);
}

#define PAIRS_KERNEL(kernel_name)                                                       \
    {                                                                                   \
        .name = (kernel_name), .min_block = VECTOR_LANES, .cpu_supports = cpu_supports, \
        .inp_scalar_bytes = sizeof(int16_t), .wgt_element_bytes = tr_wide_wgt_bytes,    \
        .pack_inp = pack_inp, .pack_wgt = pack_wgt, .multiply = multiply, .alu = alu    \
    }
