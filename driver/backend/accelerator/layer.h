/* Layers on an accelerator: this joins the compiler to the back end. */
#pragma once

#include "driver/backend/accelerator/streams.h"

/** The tiling points at the layout, so do not copy it. */
typedef struct {
    tr_layout layout;
    tr_tiling tiling;
} tr_tiled_task;

/** Its functions also take a quantised layer with weights, and then deal with its sums; but for
 * packing and unpacking. */
extern const tr_lowering tr_layer_on_accelerator;
extern const tr_stream_lowering tr_layer_streams;

/** Of a layer, of a batch_matmul, or of the sums of a quantised one. */
tr_layout tr_accelerator_layout(const tr_workload *workload, const tr_hw *hw);
/** The task's workload must be a layer. */
tr_status tr_accelerator_tile(const tr_task *task, const tr_config *config, tr_tiled_task *tiled,
                              tr_error *err);
