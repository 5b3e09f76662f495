/* Chooses how to cut a layer whose tensors do not fit the device's memory. */
#pragma once

#include "driver/compiler/slice_part.h"

typedef struct {
    tr_grid grid;
    bool weights_stay; /* Output channels are the outer loop over the parts; else the inner. */
} tr_cut;

/** Each box is one group: the tiles that the virtual threads work on together. */
tr_cut tr_cut_finest(const tr_tiling *tiling);
/** The cut between groups that uploads the fewest bytes and leaves `room` for a stream. False if
 * none leaves as much. */
bool tr_cut_choose(const tr_tiling *tiling, uint64_t room, tr_cut *cut);

uint64_t tr_cut_parts(const tr_cut *cut, const tr_layout *layout);
/** In the order in which they run. */
tr_part tr_cut_part(const tr_cut *cut, const tr_layout *layout, uint64_t index);
