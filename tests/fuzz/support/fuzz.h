/* What the harnesses share. */
#pragma once

#include <time.h>

#include "base/json.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

_Noreturn void fuzz_fail(const char *file, int line, const char *claim, const char *detail);

#define REQUIRE(claim) ((claim) ? (void)0 : fuzz_fail(__FILE__, __LINE__, #claim, ""))
#define REQUIRE_OK(call, err) \
    ((call) == TR_OK ? (void)0 : fuzz_fail(__FILE__, __LINE__, #call, (err)->text))
#define REQUIRE_SAME(a, b) fuzz_require_same(__FILE__, __LINE__, a, b)

void fuzz_require_same(const char *file, int line, const tr_buffer *a, const tr_buffer *b);
/** Whether `status` is TR_OK. A refusal must come with a sentence, which this then clears. */
bool fuzz_accepted(tr_status status, tr_error *err);

/** The caller frees it. */
tr_buffer fuzz_copy(const void *bytes, size_t size);
/** The path of a file in memory, which holds these bytes until the next call. */
const char *fuzz_file(const void *bytes, size_t size);
/** Formats each note, so that the sanitizers see its arguments. */
extern const tr_notes fuzz_notes;

/* The library is built to call these two in place of the C library's. */
/** Gives `fuzz_seconds`, which only a harness moves. */
int fuzz_clock_gettime(clockid_t clock, struct timespec *now);
/** Refuses large blocks, so that runs stay short and reach the paths for lack of memory. */
void *fuzz_realloc(void *block, size_t size);

extern double fuzz_seconds;
