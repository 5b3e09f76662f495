/* A plan: the streams that compute a layer, one after the other. Usually there is just one.
 *
 * Tensors that do not fit the device's memory are cut into parts, and a part whose stream does not
 * fit beside it gets several. Either cut falls between tiles, so a config means the same tiles on
 * every memory. */
#pragma once

#include "driver/compiler/compile.h"

typedef struct {
    tr_part part;
    bool opens, closes; /* It is the first, or the last, to work on its part. */
    tr_program program;
} tr_slice;

/** Start from {0}. */
typedef struct {
    tr_buffer slices;
} tr_plan;

/** Drops what `plan` held. TR_ERR_ILLEGAL if not even one tile and its stream fit. */
tr_status tr_plan_make(const tr_tiling *tiling, tr_plan *plan, tr_error *err);
/** By the timing model, summed over the slices. */
tr_status tr_plan_predict(const tr_plan *plan, uint64_t *cycles, tr_error *err);
void tr_plan_free(tr_plan *plan);

static inline size_t tr_plan_length(const tr_plan *plan) {
    return TR_LENGTH(plan->slices, tr_slice);
}

static inline const tr_slice *tr_plan_slice(const tr_plan *plan, size_t index) {
    return TR_ITEMS(plan->slices, tr_slice) + index;
}

/** Valid while the plan is unchanged. */
static inline tr_stream tr_plan_stream(const tr_plan *plan, size_t index) {
    return tr_program_stream(&tr_plan_slice(plan, index)->program);
}
