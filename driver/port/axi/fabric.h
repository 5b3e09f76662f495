/* The processor's way to an accelerator in the FPGA beside it: registers, a buffer and a clock. */
#pragma once

#include "driver/port/vcr.h"

typedef struct {
    /** Offsets count from the first block. Its `bus` is what the functions below take. */
    tr_vcr registers;
    /* Physically contiguous and page aligned. The accelerator does not see the caches. */
    uint8_t *buffer;
    uint64_t physical, size;
    /** Both take whole cache lines of the buffer. */
    tr_status (*flush)(void *bus, uint64_t offset, uint64_t size, tr_error *err);
    tr_status (*invalidate)(void *bus, uint64_t offset, uint64_t size, tr_error *err);
    double (*now)(void *bus); /* In seconds. */
    void (*close)(void *bus);
} tr_axi_fabric;

enum { TR_AXI_PAGE_BYTES = 4096, TR_AXI_LINE_BYTES = 64 };
