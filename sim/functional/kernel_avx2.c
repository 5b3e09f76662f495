#include "sim/functional/kernel.h"

#ifdef __x86_64__
#include <immintrin.h>

typedef __m256i vector;
#define TARGET __attribute__((target("avx2")))
#define VECTOR_LANES 8
#define LOAD(from) _mm256_loadu_si256((const void *)(from))
#define STORE(to, value) _mm256_storeu_si256((void *)(to), value)
#define ADD _mm256_add_epi32
#define MADD _mm256_madd_epi16
#define BROADCAST _mm256_set1_epi32
#include "sim/functional/kernel_pairs.h"

static bool cpu_supports(void) {
    return __builtin_cpu_supports("avx2");
}

const tr_kernel tr_kernel_avx2 = PAIRS_KERNEL("avx2");
#endif
