/* SHA-256, for ids that other tools compute too. */
#pragma once

#include <stddef.h>

typedef struct {
    char text[65];
} tr_sha256_digits;

/** In lower-case hexadecimal. */
tr_sha256_digits tr_sha256(const void *bytes, size_t size);
