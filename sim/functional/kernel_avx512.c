#include "sim/functional/kernel.h"

#ifdef __x86_64__
#include <immintrin.h>

typedef __m512i vector;
#define TARGET __attribute__((target("avx512f,avx512bw")))
#define VECTOR_LANES 16
#define LOAD _mm512_loadu_si512
#define STORE _mm512_storeu_si512
#define ADD _mm512_add_epi32
#define MADD _mm512_madd_epi16
#define BROADCAST _mm512_set1_epi32
#include "sim/functional/kernel_pairs.h"

static bool cpu_supports(void) {
    return __builtin_cpu_supports("avx512bw");
}

const tr_kernel tr_kernel_avx512 = PAIRS_KERNEL("avx512");
#endif
