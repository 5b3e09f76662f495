/* Zeroed memory that starts on a cache line. A large block gets huge pages where the system offers
 * them, and goes straight back to the system when freed. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/** Start from {0}. */
typedef struct {
    void *data;
    void *mapping; /* NULL if `data` is from the heap. */
    size_t mapped_bytes;
} tr_cpu_memory;

/** Frees what `memory` held. TR_CPU_LINE more bytes follow, for kernels to overrun into. */
tr_status tr_cpu_allocate(tr_cpu_memory *memory, uint64_t bytes, tr_error *err);
void tr_cpu_release(tr_cpu_memory *memory);
