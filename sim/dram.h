/* A simulated device's memory. Only the pages that are touched take up host memory. */
#pragma once

#include <stdint.h>

#include "base/error.h"

typedef struct {
    uint8_t *bytes;
    uint64_t size;
} tr_dram;

tr_status tr_dram_open(tr_dram *dram, uint64_t size, tr_error *err);
/** Accepts {0}. */
void tr_dram_close(tr_dram *dram);
