/* What the two kernels with 256-bit vectors share. */
#pragma once

#include <immintrin.h>

#define LANES 8
#define REGISTERS 16
#include "driver/cpu/kernels/vectors.h"

INLINE shorts load_as_shorts(const int8_t *from) {
    return (shorts)_mm256_cvtepi8_epi16(_mm_loadu_si128((const void *)from));
}

/* With its upper half clear, a word is a pair whose second product is 0. */
INLINE words load_as_lanes(const int8_t *from) {
    return (words)_mm256_cvtepi8_epi32(_mm_loadl_epi64((const void *)from)) & UINT16_MAX;
}

INLINE words multiply_lanes(words sums, words inputs, words weights) {
    return multiply_pairs(sums, weights, inputs);
}

INLINE void store_halves(int8_t *low, int8_t *high, __m128i halves) {
    const int64_t upper = _mm_extract_epi64(halves, 1);
    _mm_storel_epi64((void *)low, halves);
    memcpy(high, &upper, sizeof upper);
}

INLINE void store_clipped(int8_t *const to[4], const words values[4], clip_range clip) {
    __m256i packed = _mm256_packs_epi16(_mm256_packs_epi32((__m256i)values[0], (__m256i)values[1]),
                                        _mm256_packs_epi32((__m256i)values[2], (__m256i)values[3]));
    packed = _mm256_min_epi8(_mm256_max_epi8(packed, (__m256i)clip.low), (__m256i)clip.high);
    /* Packing works within each 128 bits. */
    packed = _mm256_permutevar8x32_epi32(packed, _mm256_setr_epi32(0, 4, 1, 5, 2, 6, 3, 7));
    store_halves(to[0], to[1], _mm256_castsi256_si128(packed));
    store_halves(to[2], to[3], _mm256_extracti128_si256(packed, 1));
}
