#include "driver/compiler/slice_cut.h"

#include "base/arith.h"

enum { PART_BYTES = 1024 }; /* About what a part adds in micro-ops, cold loads and commands. */

static uint32_t group_size(const tr_tiling *tiling, tr_dim dim) {
    return tiling->size[dim] * tiling->threads[dim];
}

tr_cut tr_cut_finest(const tr_tiling *tiling) {
    uint32_t size[TR_TILE_DIMS];
    for (tr_dim dim = 0; dim < TR_DIM_IN; dim++)
        size[dim] = group_size(tiling, dim);
    tr_cut cut = {.weights_stay = true};
    tr_grid_init(&cut.grid, tiling->layout, size);
    return cut;
}

/* The boxes along batch, rows and columns: all that share their weights. */
static uint64_t count_regions(const tr_grid *grid, const tr_layout *layout) {
    uint64_t regions = 1;
    for (tr_dim dim = 0; dim < TR_DIM_OUT; dim++)
        regions *= tr_grid_count(grid, layout, dim);
    return regions;
}

uint64_t tr_cut_parts(const tr_cut *cut, const tr_layout *layout) {
    return count_regions(&cut->grid, layout) * tr_grid_count(&cut->grid, layout, TR_DIM_OUT);
}

/* The inner loop goes to and fro, so that its last upload also serves the next turn. */
tr_part tr_cut_part(const tr_cut *cut, const tr_layout *layout, uint64_t index) {
    const tr_grid *grid = &cut->grid;
    const uint64_t length =
        cut->weights_stay ? count_regions(grid, layout) : tr_grid_count(grid, layout, TR_DIM_OUT);
    const uint64_t outer = index / length;
    const uint64_t inner = outer % 2 ? length - 1 - index % length : index % length;
    uint64_t region = cut->weights_stay ? inner : outer;
    uint32_t numbers[TR_TILE_DIMS] = {[TR_DIM_OUT] = (uint32_t)(cut->weights_stay ? outer : inner)};
    for (tr_dim dim = TR_DIM_OUT; dim-- > 0; region /= tr_grid_count(grid, layout, dim))
        numbers[dim] = (uint32_t)(region % tr_grid_count(grid, layout, dim));
    return tr_grid_part(grid, layout, numbers);
}

static uint64_t uploaded_bytes(const tr_cut *cut, const tr_layout *layout) {
    const uint64_t *bytes = cut->grid.most_bytes, parts = tr_cut_parts(cut, layout);
    const uint64_t regions = count_regions(&cut->grid, layout), outs = parts / regions;
    const uint64_t inputs = layout->span < layout->in_blocks ? parts
                            : cut->weights_stay              ? parts - (outs - 1)
                                                             : regions;
    const uint64_t weights = cut->weights_stay ? outs : parts - (regions - 1);
    return tr_add(tr_add(tr_mul(inputs, bytes[TR_INPUT]), tr_mul(parts, PART_BYTES)),
                  tr_mul(weights, bytes[TR_WEIGHTS] + bytes[TR_BIAS]));
}

typedef struct {
    const tr_tiling *tiling;
    uint64_t room, fewest_bytes;
    uint32_t size[TR_TILE_DIMS];
    tr_cut *best;
} search;

/* False if boxes of this size do not fit. */
static bool weigh(search *self) {
    const tr_layout *layout = self->tiling->layout;
    tr_cut cut;
    tr_grid_init(&cut.grid, layout, self->size);
    if (tr_stream_room(&layout->hw, cut.grid.places.end) < self->room) return false;
    for (uint32_t order = 0; order < 2; order++) {
        cut.weights_stay = order == 0;
        const uint64_t bytes = uploaded_bytes(&cut, layout);
        if (bytes >= self->fewest_bytes) continue;
        self->fewest_bytes = bytes;
        *self->best = cut;
    }
    return true;
}

/* From one box along `dim` to ever more, all of about one size. Of the output channels, fewer than
 * fit are never better. */
static void try_sizes(search *self, tr_dim dim) {
    const uint64_t groups = tr_ceil_div(self->tiling->count[dim], self->tiling->threads[dim]);
    for (uint64_t each = groups;; each = tr_ceil_div(groups, tr_ceil_div(groups, each - 1))) {
        self->size[dim] = (uint32_t)each * group_size(self->tiling, dim);
        if (dim < TR_DIM_OUT) try_sizes(self, dim + 1);
        if ((dim == TR_DIM_OUT && weigh(self)) || each == 1) return;
    }
}

bool tr_cut_choose(const tr_tiling *tiling, uint64_t room, tr_cut *cut) {
    search self = {.tiling = tiling, .room = room, .fewest_bytes = UINT64_MAX, .best = cut};
    try_sizes(&self, TR_DIM_BATCH);
    return self.fewest_bytes < UINT64_MAX;
}
