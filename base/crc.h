/* The usual CRC-32: zlib's, where the build has that. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/** Carries on from `crc`; start from 0. */
uint32_t tr_crc32(uint32_t crc, const void *bytes, size_t size);
/** The CRC of two pieces in a row, from each one's own. */
uint32_t tr_crc32_join(uint32_t first, uint32_t second, uint32_t second_size);
