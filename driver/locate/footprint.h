/* The elements on the chip that a run of instructions reads and writes. */
#pragma once

#include "driver/locate/reference.h"

typedef struct {
    tr_buffer marks;     /* A byte for each element. */
    uint32_t begin, end; /* All its members are in this range, which is empty if it has none. */
} tr_element_set;

/** It has sets for each target on the chip. Start from {0}. */
typedef struct {
    tr_element_set needed[TR_PROBE_DRAM]; /* Read before the instructions have written them. */
    tr_element_set written[TR_PROBE_DRAM];
    bool splits_out; /* A quantised GEMM has written ACC or OUT alone. */
} tr_footprint;

static inline bool tr_element_set_has(const tr_element_set *set, uint32_t index) {
    return index >= set->begin && index < set->end && set->marks.data[index];
}

/** Makes it that of the instructions from position `begin` to before `end`, where the reference
 * then stands. */
tr_status tr_footprint_of(tr_footprint *footprint, tr_reference *reference, uint32_t begin,
                          uint32_t end, tr_error *err);
void tr_footprint_free(tr_footprint *footprint);
