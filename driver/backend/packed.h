/* A problem's tensors as the device holds them. */
#pragma once

#include "base/buffer.h"
#include "driver/compiler/layout.h"
#include "driver/workload/problem.h"

/** Start from {0}. The output is what a right run stores, padded lanes included. */
typedef struct {
    tr_buffer tensors[TR_ROLE_COUNT];
    uint8_t poison;
} tr_packed;

/** Reuses `packed`'s buffers. */
tr_status tr_packed_make(const tr_layout *layout, const tr_problem *problem, tr_packed *packed,
                         tr_error *err);
void tr_packed_free(tr_packed *packed);
