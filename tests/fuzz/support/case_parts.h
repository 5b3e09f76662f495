/* A case folder as one input: its three files, with "|||" between them. */
#pragma once

#include "tests/fuzz/support/fuzz.h"

enum { FUZZ_CASE_JSON, FUZZ_CASE_INSNS, FUZZ_CASE_IMAGE, FUZZ_CASE_PARTS };

/** The caller frees each part. */
void fuzz_case_split(const uint8_t *data, size_t size, tr_buffer *parts);
/** Mostly changes one field, instruction or hardware key, since the checker refuses nearly every
 * stream with changed bytes. Returns the new size. */
size_t fuzz_case_mutate(uint8_t *data, size_t size, size_t room, unsigned seed);
