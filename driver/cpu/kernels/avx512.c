/* vpmaddwd on widened operands. vpmaddubsw would take bytes, but it saturates. */
#include "driver/cpu/kernel.h"

#ifdef __x86_64__
#define TARGET __attribute__((target("avx512f,avx512bw,avx512vl")))
#include "driver/cpu/kernels/x86_512.h"

INLINE words multiply_pairs(words sums, words inputs, words weights) {
    return sums + (words)_mm512_madd_epi16((__m512i)inputs, (__m512i)weights);
}

#include "driver/cpu/kernels/body.h"

const tr_cpu_kernel tr_cpu_avx512 = {
    .name = "avx512", .cpu_supports = has_avx512, .cycles_a_step = 1, KERNEL_BODY};
#endif
