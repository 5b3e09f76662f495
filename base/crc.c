#include "base/crc.h"

#ifdef TILERIG_HAVE_ZLIB
#include <zlib.h>

uint32_t tr_crc32(uint32_t crc, const void *bytes, size_t size) {
    return size ? (uint32_t)crc32_z(crc, bytes, size) : crc;
}

uint32_t tr_crc32_join(uint32_t first, uint32_t second, uint32_t second_size) {
    return (uint32_t)crc32_combine(first, second, (z_off_t)second_size);
}
#else
/* Bit by bit, which still outruns any link to a board. */
static uint32_t shift_byte(uint32_t remainder) {
    for (uint32_t bit = 0; bit < 8; bit++)
        remainder = remainder >> 1 ^ (UINT32_C(0xEDB88320) & -(remainder & 1));
    return remainder;
}

uint32_t tr_crc32(uint32_t crc, const void *bytes, size_t size) {
    uint32_t remainder = ~crc;
    for (size_t i = 0; i < size; i++)
        remainder = shift_byte(remainder ^ ((const uint8_t *)bytes)[i]);
    return ~remainder;
}

uint32_t tr_crc32_join(uint32_t first, uint32_t second, uint32_t second_size) {
    for (; second_size > 0; second_size--)
        first = shift_byte(first);
    return first ^ second;
}
#endif
