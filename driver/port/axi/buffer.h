/* The two sources of physically contiguous memory: u-dma-buf, and PYNQ's allocator. */
#pragma once

#include "base/file.h"

#define TR_AXI_ALLOCATOR "/usr/lib/libcma.so"

typedef void tr_cma_cache_function(void *bytes, unsigned int physical, int size);

/** Start from {0}; call tr_axi_buffer_close whatever happens. */
typedef struct {
    uint8_t *bytes;
    uint64_t physical, size;
    tr_path folder; /* The u-dma-buf's in sysfs. */
    void *library;  /* Or the allocator, and its functions. */
    tr_cma_cache_function *flush, *invalidate;
    void (*free)(void *bytes);
} tr_axi_buffer;

/** Maps the first `size` bytes of the u-dma-buf with this sysfs folder. */
tr_status tr_axi_buffer_map(tr_axi_buffer *buffer, const tr_path *folder, uint64_t size,
                            tr_error *err);
tr_status tr_axi_buffer_allocate(tr_axi_buffer *buffer, uint64_t size, tr_error *err);
/** Flushes the caches over a range, or invalidates them. */
tr_status tr_axi_buffer_sync(const tr_axi_buffer *buffer, bool to_device, uint64_t offset,
                             uint64_t size, tr_error *err);
void tr_axi_buffer_close(tr_axi_buffer *buffer);

/** Maps a part of a device file, shared. `flags` are added to open's. */
tr_status tr_axi_map_file(const char *path, int flags, uint64_t offset, uint64_t size, void **bytes,
                          tr_error *err);
