/* vpmaddwd on widened operands. vpmaddubsw would take bytes, but it saturates. */
#include "driver/cpu/kernel.h"

#ifdef __x86_64__
#define TARGET __attribute__((target("avx2")))
#include "driver/cpu/kernels/x86_256.h"

INLINE words multiply_pairs(words sums, words inputs, words weights) {
    return sums + (words)_mm256_madd_epi16((__m256i)inputs, (__m256i)weights);
}

#include "driver/cpu/kernels/body.h"

static bool cpu_supports(void) {
    return __builtin_cpu_supports("avx2");
}

const tr_cpu_kernel tr_cpu_avx2 = {
    .name = "avx2", .cpu_supports = cpu_supports, .cycles_a_step = 0.6F, KERNEL_BODY};
#endif
