#include "sim/dram.h"

#include <inttypes.h>
#include <stddef.h>
#include <sys/mman.h>

tr_status tr_dram_open(tr_dram *dram, uint64_t size, tr_error *err) {
    void *bytes = MAP_FAILED;
    if ((size_t)size == size)
        bytes = mmap(NULL, (size_t)size, PROT_READ | PROT_WRITE,
                     MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (bytes == MAP_FAILED)
        return TR_FAIL(err, TR_ERR_SYSTEM,
                       "cannot reserve %" PRIu64 " bytes of device memory; lower LOG_MEMORY_SIZE",
                       size);
    *dram = (tr_dram){bytes, size};
    return TR_OK;
}

void tr_dram_close(tr_dram *dram) {
    if (dram->bytes) munmap(dram->bytes, (size_t)dram->size);
    *dram = (tr_dram){0};
}
