/* The usual CRC-32, from zlib. */
#pragma once

#include <stdint.h>
#include <zlib.h>

/** Carries on from `crc`; start from 0. */
static inline uint32_t tr_crc32(uint32_t crc, const void *bytes, size_t size) {
    return size ? (uint32_t)crc32_z(crc, bytes, size) : crc;
}

/** The CRC of two pieces in a row, from each one's own. */
static inline uint32_t tr_crc32_join(uint32_t first, uint32_t second, uint32_t second_size) {
    return (uint32_t)crc32_combine(first, second, (z_off_t)second_size);
}
