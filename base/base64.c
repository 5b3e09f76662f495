#include "base/base64.h"

#include <string.h>

static const char digits[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

void tr_base64_encode(const void *bytes, size_t size, tr_buffer *text) {
    const uint8_t *from = bytes;
    for (size_t at = 0; at < size; at += 3) {
        uint32_t bits = 0;
        for (size_t i = 0; i < 3; i++)
            bits = bits << 8 | (at + i < size ? from[at + i] : 0U);
        char group[] = "====";
        for (size_t i = 0; i < 4 && at + i <= size; i++)
            group[i] = digits[bits >> (18 - 6 * i) & 63];
        tr_buffer_append(text, group, 4);
    }
}

bool tr_base64_decode(const char *text, size_t length, tr_buffer *bytes) {
    if (length % 4) return false;
    for (int pad = 0; pad < 2 && length && text[length - 1] == '='; pad++)
        length--;
    uint8_t *to = tr_buffer_extend(bytes, length * 6 / 8);
    uint32_t bits = 0, held = 0;
    for (size_t i = 0; to && i < length; i++) {
        const char *digit = memchr(digits, text[i], sizeof digits - 1);
        if (!digit) return false;
        bits = bits << 6 | (uint32_t)(digit - digits);
        held += 6;
        if (held < 8) continue;
        held -= 8;
        *to++ = (uint8_t)(bits >> held);
    }
    return true;
}
