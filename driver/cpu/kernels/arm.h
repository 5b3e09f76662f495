/* What the two kernels for 64-bit Arm share. */
#pragma once

#include <arm_neon.h>

#define LANES 4
#define REGISTERS 32
#include "driver/cpu/kernels/vectors.h"

INLINE words multiply_pairs(words sums, words inputs, words weights) {
    const int16x8_t pair = (int16x8_t)inputs, planes = (int16x8_t)weights;
    const int32x4_t half = vmlal_laneq_s16((int32x4_t)sums, vget_low_s16(planes), pair, 0);
    return (words)vmlal_high_laneq_s16(half, planes, pair, 1);
}

INLINE words multiply_lanes(words sums, words inputs, words weights) {
    return sums + inputs * weights;
}

INLINE shorts load_as_shorts(const int8_t *from) {
    return (shorts)vmovl_s8(vld1_s8(from));
}

INLINE words load_as_lanes(const int8_t *from) {
    return (words)vmovl_s16(vget_low_s16(vmovl_s8(vld1_s8(from))));
}

INLINE int8x8_t saturate(words first, words second) {
    return vqmovn_s16(vqmovn_high_s32(vqmovn_s32((int32x4_t)first), (int32x4_t)second));
}

INLINE void store_clipped(int8_t *const to[4], const words values[4], clip_range clip) {
    const int8x16_t packed =
        vcombine_s8(saturate(values[0], values[1]), saturate(values[2], values[3]));
    const words clipped =
        (words)vminq_s8(vmaxq_s8(packed, (int8x16_t)clip.low), (int8x16_t)clip.high);
    UNROLLED_FOR (size_t i = 0; i < 4; i++) {
        const uint32_t word = clipped[i];
        memcpy(to[i], &word, sizeof word);
    }
}
