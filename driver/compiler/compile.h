/* Compiles a tiling of a layer into a stream. */
#pragma once

#include "driver/compiler/builder.h"
#include "driver/compiler/tiling.h"
#include "isa/stream.h"

/** Reuses `plan`'s buffers. TR_ERR_ILLEGAL if the stream does not fit beside the tensors. */
tr_status tr_compile(const tr_tiling *tiling, tr_plan *plan, tr_error *err);
/** Gives the same verdict on size, mostly without compiling. */
tr_status tr_compile_check_size(const tr_tiling *tiling, tr_error *err);
/** Refuses a layer that no tiling could run on this hardware. */
tr_status tr_compile_check_layer(const tr_layout *layout, bool portable, tr_error *err);

/** Valid while the plan is unchanged. */
tr_stream tr_plan_stream(const tr_plan *plan);
