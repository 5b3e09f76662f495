/* As avx512_vnni.c, with 256-bit vectors. */
#include "driver/cpu/kernel.h"

#ifdef __x86_64__
#include <cpuid.h>

#define TARGET __attribute__((target("avx2,avxvnni")))
#define QUAD_ZERO 128
#include "driver/cpu/kernels/x86_256.h"

INLINE words multiply_pairs(words sums, words inputs, words weights) {
    return (words)_mm256_dpwssd_avx_epi32((__m256i)sums, (__m256i)inputs, (__m256i)weights);
}

INLINE words multiply_quads(words sums, words inputs, words weights) {
    return (words)_mm256_dpbusd_avx_epi32((__m256i)sums, (__m256i)inputs, (__m256i)weights);
}

#include "driver/cpu/kernels/body.h"

/* Clang 14's __builtin_cpu_supports does not know this extension. */
static bool cpu_supports(void) {
    uint32_t eax, ebx, ecx, edx;
    return __builtin_cpu_supports("avx2") && __get_cpuid_count(7, 1, &eax, &ebx, &ecx, &edx) &&
           (eax & bit_AVXVNNI);
}

const tr_cpu_kernel tr_cpu_avx_vnni = {.name = "avx-vnni",
                                       .cpu_supports = cpu_supports,
                                       .cycles_a_step = 0.5F,
                                       .cycles_a_quad = 0.5F,
                                       KERNEL_BODY};
#endif
