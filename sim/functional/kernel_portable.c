#include "sim/functional/kernel_common.h"

static bool always(void) {
    return true;
}

static void pack_wgt(void *packed, const int8_t *element, uint32_t block) {
    tr_widen_inp(packed, element, (size_t)block * block);
}

static void pack_inp(void *packed, const int8_t *scalars, size_t count) {
    tr_widen_inp(packed, scalars, count);
}

static void multiply(const tr_product_run *shared) {
    const tr_product_run run = *shared;
    const int16_t *inputs = run.inp, *weights = run.wgt;
    TR_FOR_EACH_ROW(run) {
        for (size_t out = 0; out < run.block; out++) {
            int32_t dot = 0;
            for (size_t in = 0; in < run.block; in++)
                dot += inputs[inp + in] * weights[out * run.block + in];
            run.acc[acc + out] = tr_wrapping_add(run.acc[acc + out], dot);
        }
    }
}

static void alu(const tr_insn *insn, const tr_uop *uops, int32_t *acc, uint32_t lanes) {
    tr_alu_run(insn, uops, acc, lanes);
}

const tr_kernel tr_kernel_portable = {.name = "portable",
                                      .min_block = 1,
                                      .cpu_supports = always,
                                      .inp_scalar_bytes = sizeof(int16_t),
                                      .wgt_element_bytes = tr_wide_wgt_bytes,
                                      .pack_inp = pack_inp,
                                      .pack_wgt = pack_wgt,
                                      .multiply = multiply,
                                      .alu = alu};
