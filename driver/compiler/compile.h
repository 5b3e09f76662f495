/* Compiles a tiling of a layer into a stream. */
#pragma once

#include "driver/compiler/builder.h"
#include "driver/compiler/tiling.h"
#include "isa/stream.h"

/** Reuses `plan`'s buffers. TR_ERR_ILLEGAL if the stream does not fit beside the tensors. */
tr_status tr_compile(const tr_tiling *tiling, tr_plan *plan, tr_error *err);
/** The bytes of device memory that the tensors leave for instructions and micro-ops. */
uint64_t tr_stream_room(const tr_layout *layout);
/** Valid while the plan is unchanged. */
tr_stream tr_plan_stream(const tr_plan *plan);
