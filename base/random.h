/* Seeded random numbers (SplitMix64) that are the same on every machine. */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct {
    uint64_t state; /* The seed. */
} tr_random;

static inline uint64_t tr_random_next(tr_random *random) {
    uint64_t bits = random->state += UINT64_C(0x9E3779B97F4A7C15);
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xBF58476D1CE4E5B9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94D049BB133111EB);
    return bits ^ (bits >> 31);
}

/** In [0, limit). */
static inline uint32_t tr_random_below(tr_random *random, uint32_t limit) {
    return (uint32_t)(((tr_random_next(random) >> 32) * limit) >> 32);
}

/** In [0, 1). */
static inline double tr_random_unit(tr_random *random) {
    return (double)(tr_random_next(random) >> 11) * 0x1p-53;
}

static inline void tr_random_fill(tr_random *random, void *bytes, size_t size) {
    uint64_t bits = 0;
    for (size_t i = 0; i < size; i++, bits >>= 8) {
        if (i % 8 == 0) bits = tr_random_next(random);
        ((uint8_t *)bytes)[i] = (uint8_t)bits;
    }
}
