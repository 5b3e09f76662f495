#include "base/sha256.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

enum { BLOCK = 64, ROUNDS = 64, WORDS = 8, LENGTH_BYTES = 8 };

static uint32_t fraction_bits(double root) {
    return (uint32_t)ldexp(root - floor(root), 32);
}

/* As FIPS 180-4 defines them: from the square and cube roots of the first primes. */
static void make_constants(uint32_t state[WORDS], uint32_t keys[ROUNDS]) {
    for (uint32_t number = 2, found = 0; found < ROUNDS; number++) {
        uint32_t divisor = 2;
        while (divisor * divisor <= number && number % divisor)
            divisor++;
        if (divisor * divisor <= number) continue;
        if (found < WORDS) state[found] = fraction_bits(sqrt(number));
        keys[found++] = fraction_bits(cbrt(number));
    }
}

static uint32_t rotate(uint32_t word, uint32_t bits) {
    return word >> bits | word << (32 - bits);
}

static void compress(uint32_t state[WORDS], const uint32_t keys[ROUNDS], uint32_t w[ROUNDS]) {
    uint32_t v[WORDS];
    for (size_t i = 0; i < WORDS; i++)
        v[i] = state[i];
    for (size_t t = 0; t < ROUNDS; t++) {
        if (t >= BLOCK / 4)
            w[t] = w[t - 16] + w[t - 7] +
                   (rotate(w[t - 15], 7) ^ rotate(w[t - 15], 18) ^ w[t - 15] >> 3) +
                   (rotate(w[t - 2], 17) ^ rotate(w[t - 2], 19) ^ w[t - 2] >> 10);
        const uint32_t first = v[7] + (rotate(v[4], 6) ^ rotate(v[4], 11) ^ rotate(v[4], 25)) +
                               ((v[4] & v[5]) ^ (~v[4] & v[6])) + keys[t] + w[t];
        const uint32_t second = (rotate(v[0], 2) ^ rotate(v[0], 13) ^ rotate(v[0], 22)) +
                                ((v[0] & v[1]) ^ (v[0] & v[2]) ^ (v[1] & v[2]));
        for (size_t i = WORDS - 1; i > 0; i--)
            v[i] = v[i - 1];
        v[4] += first;
        v[0] = first + second;
    }
    for (size_t i = 0; i < WORDS; i++)
        state[i] += v[i];
}

tr_sha256_digits tr_sha256(const void *bytes, size_t size) {
    uint32_t state[WORDS], keys[ROUNDS], words[ROUNDS] = {0};
    make_constants(state, keys);
    const size_t padded = (size + LENGTH_BYTES) / BLOCK * BLOCK + BLOCK;
    for (size_t at = 0; at < padded; at++) {
        const size_t after = padded - 1 - at;
        uint32_t byte = at < size ? ((const uint8_t *)bytes)[at] : 0;
        if (at == size) byte = 0x80;
        if (after < LENGTH_BYTES) byte = (uint32_t)((uint64_t)size * 8 >> 8 * after) & UINT8_MAX;
        words[at % BLOCK / 4] = words[at % BLOCK / 4] << 8 | byte;
        if (at % BLOCK == BLOCK - 1) compress(state, keys, words);
    }
    tr_sha256_digits digits;
    for (size_t i = 0; i < WORDS; i++)
        snprintf(digits.text + 8 * i, 9, "%08" PRIx32, state[i]);
    return digits;
}
