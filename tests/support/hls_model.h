/* The registers of upstream's four-block HLS design, over the functional simulator. As in the real
 * one, the done flag keeps its last value for a while after a launch. */
#pragma once

#include "sim/functional/functional.h"

enum { HLS_REGISTER_BYTES = 0x4000, HLS_DONE = 0x2018 };

typedef struct {
    volatile uint32_t *registers;
    tr_dram *dram; /* All of physical memory. */
    tr_isa isa;
    tr_functional *sim;
    uint32_t lag; /* Steps from a launch until the flag falls, and from then until the end. */
    uint32_t steps_left, address, count;
} hls_model;

hls_model hls_model_make(const tr_hw *hw, volatile uint32_t *registers, tr_dram *dram,
                         uint32_t lag);
tr_status hls_model_step(hls_model *model, tr_error *error);
