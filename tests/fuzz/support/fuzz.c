#undef realloc
#include "tests/fuzz/support/fuzz.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum { LARGEST_BLOCK = 1 << 21 };

double fuzz_seconds;

void fuzz_fail(const char *file, int line, const char *claim, const char *detail) {
    fprintf(stderr, "%s:%d: broken property: %s\n%s\n", file, line, claim, detail);
    abort();
}

void fuzz_require_same(const char *file, int line, const tr_buffer *a, const tr_buffer *b) {
    if (a->failed || b->failed) return;
    if (a->size == b->size && memcmp(tr_buffer_text(a), tr_buffer_text(b), a->size) == 0) return;
    fprintf(stderr, "%.2000s\n", tr_buffer_text(a));
    fuzz_fail(file, line, "the line above equals the line below", tr_buffer_text(b));
}

bool fuzz_accepted(tr_status status, tr_error *err) {
    REQUIRE(status == TR_OK || *err->text);
    *err->text = '\0';
    return status == TR_OK;
}

tr_buffer fuzz_copy(const void *bytes, size_t size) {
    /* No spare room, in which a read past the end would hide. */
    const tr_buffer copy = {.data = calloc(size + 1, 1), .size = size, .capacity = size + 1};
    REQUIRE(copy.data);
    if (size) memcpy(copy.data, bytes, size);
    return copy;
}

const char *fuzz_file(const void *bytes, size_t size) {
    static int fd = -1;
    static char path[32];
    if (fd < 0) {
        fd = memfd_create("input", MFD_CLOEXEC);
        snprintf(path, sizeof path, "/proc/self/fd/%d", fd);
    }
    REQUIRE(ftruncate(fd, 0) == 0 && pwrite(fd, bytes, size, 0) == (ssize_t)size);
    return path;
}

static void hear(void *context, const char *text) {
    (void)context;
    REQUIRE(*text);
}

const tr_notes fuzz_notes = {.say = hear};

int fuzz_clock_gettime(clockid_t clock, struct timespec *now) {
    (void)clock;
    now->tv_sec = (time_t)fuzz_seconds;
    now->tv_nsec = (long)((fuzz_seconds - (double)now->tv_sec) * 1e9);
    return 0;
}

void *fuzz_realloc(void *block, size_t size) {
    return size > LARGEST_BLOCK ? NULL : realloc(block, size);
}
