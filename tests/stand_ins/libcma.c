/* PYNQ's allocator, over the test's root/dev/mem. As with a cache, the caller gets a copy that only
 * flushing and invalidating bring into line. */
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

enum { PHYSICAL = 0x16801000, AVAILABLE = 64 << 20 };

static int memory;

void *cma_alloc(uint32_t size, uint32_t cached) {
    memory = open("root/dev/mem", O_RDWR | O_CLOEXEC);
    return cached && size <= AVAILABLE ? calloc(size, 1) : NULL;
}

unsigned long cma_get_phy_addr(void *bytes) {
    return bytes ? PHYSICAL : 0;
}

void cma_flush_cache(void *bytes, unsigned int physical, int size) {
    if (pwrite(memory, bytes, (size_t)size, physical) != size) abort();
}

void cma_invalidate_cache(void *bytes, unsigned int physical, int size) {
    if (pread(memory, bytes, (size_t)size, physical) != size) abort();
}

void cma_free(void *bytes) {
    close(memory);
    free(bytes);
}
