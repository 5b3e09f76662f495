/* Compiles tiles of a layer into a stream. */
#pragma once

#include "driver/compiler/builder.h"
#include "driver/compiler/slice_part.h"
#include "isa/stream.h"

/** A group is the tiles that the virtual threads work on together. Those of a part are numbered in
 * the schedule's order. */
typedef struct {
    uint64_t first, count;
} tr_groups;

uint64_t tr_count_groups(const tr_tiling *tiling, const tr_part *part);
/** Reuses `program`'s buffers. If the stream does not fit beside the part's tensors, gives
 * TR_ERR_ILLEGAL and lowers the count to what would. */
tr_status tr_compile(const tr_tiling *tiling, const tr_part *part, tr_groups *groups,
                     tr_program *program, tr_error *err);
/** Valid while the program is unchanged. */
tr_stream tr_program_stream(const tr_program *program);
