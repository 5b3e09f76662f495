#include "driver/compiler/bound.h"

#include "base/arith.h"
#include "driver/compiler/epilogue.h"
#include "driver/compiler/fit.h"

/* What the compute stage spends on a loop instruction besides its steps. */
enum { LOOP_OVERHEAD = 6 };

/* How often each block is loaded: once more for each turn of a loop that does not change the blocks
 * and has more of them inside it than there are slots. */
static uint64_t count_passes(const tr_tiling *tiling, tr_memory memory, uint32_t slots) {
    uint64_t inside = 1, passes = 1;
    for (tr_dim dim = TR_DIM_IN; dim < TR_DIM_ROWS; dim++)
        inside *= tiling->count[dim];
    for (uint32_t level = TR_TILE_DIMS; level-- > 0;) {
        const tr_dim dim = tiling->order[level];
        const uint64_t turns = tr_ceil_div(tiling->count[dim], tiling->threads[dim]);
        if (tr_tiling_varies(tiling, memory, dim))
            inside *= turns;
        else if (inside > slots)
            passes *= turns;
    }
    return passes;
}

static uint64_t beats_of(const tr_hw *hw, tr_memory memory, uint64_t elements) {
    return elements * TR_MAX(tr_hw_element_bytes(hw, memory) / tr_hw_bus_bytes(hw), 1);
}

static uint64_t entries_of_last_tile(const tr_tiling *tiling) {
    uint64_t entries = 1;
    for (tr_dim dim = 0; dim < TR_DIM_IN; dim++)
        entries *= tr_tiling_range(tiling, dim, tiling->count[dim] - 1).count;
    return entries;
}

tr_status tr_tiling_lower_bound(const tr_tiling *tiling, uint64_t *cycles, tr_error *err) {
    const tr_layout *layout = tiling->layout;
    const tr_hw *hw = &layout->hw;
    const uint32_t *count = tiling->count;
    tr_axis_totals y, x;
    TR_TRY(tr_tiling_total_axis(tiling, TR_HEIGHT, &y, err));
    TR_TRY(tr_tiling_total_axis(tiling, TR_WIDTH, &x, err));

    const uint64_t planes = (uint64_t)layout->batch_blocks * layout->span;
    const uint64_t gemms =
        y.bands * x.bands * count[TR_DIM_BATCH] * count[TR_DIM_OUT] * count[TR_DIM_IN];
    const uint64_t multiplying =
        y.products * x.products * planes * layout->out_blocks + LOOP_OVERHEAD * gemms;
    const uint64_t outputs = layout->bytes[TR_OUTPUT] / tr_hw_lanes(hw);
    const uint64_t passes = tr_epilogue_passes(tiling);
    const uint64_t per_output = passes * (tr_hw_lanes(hw) / tr_hw_alu_lanes(hw));
    const uint64_t finishing =
        outputs * per_output + LOOP_OVERHEAD * passes * tr_tiling_tiles(tiling);
    const uint64_t clearing = tr_tiling_uses_extensions(tiling) ? 0 : outputs - tiling->acc.entries;

    const bool grouped = tr_tiling_varies(tiling, TR_MEM_INP, TR_DIM_OUT);
    const uint64_t windows =
        grouped ? TR_MAX(count[TR_DIM_OUT], layout->in_blocks / layout->span) : 1;
    /* Slices visit the tiles in another order, which may need each block only once. */
    const bool in_order = tr_surely_unsliced(tiling, &y, &x);
    const uint64_t inputs = y.inputs * x.inputs * planes * windows *
                            (in_order ? count_passes(tiling, TR_MEM_INP, tiling->inp.count) : 1);
    const uint64_t weights = layout->bytes[TR_WEIGHTS] / tr_hw_element_bytes(hw, TR_MEM_WGT) *
                             (in_order ? count_passes(tiling, TR_MEM_WGT, tiling->wgt.count) : 1);
    const bool gaps = y.has_gaps || x.has_gaps;
    const uint64_t loading =
        gaps ? 0 : beats_of(hw, TR_MEM_INP, inputs) + beats_of(hw, TR_MEM_WGT, weights);
    const uint64_t first_inputs =
        y.first_inputs * x.first_inputs * tiling->size[TR_DIM_IN] * tiling->size[TR_DIM_ROWS];
    const uint64_t first_load = gaps ? 0
                                     : beats_of(hw, TR_MEM_INP, first_inputs) +
                                           beats_of(hw, TR_MEM_WGT, tiling->wgt.entries);
    const uint64_t last_store = beats_of(hw, TR_MEM_OUT, entries_of_last_tile(tiling));
    const uint64_t storing = beats_of(hw, TR_MEM_OUT, outputs);

    /* With a single slot, a memory's traffic cannot overlap the work on it. */
    const bool loads_in_turn = tiling->inp.count == 1 && tiling->wgt.count == 1;
    const uint64_t by_compute = first_load + multiplying + finishing + clearing +
                                (tiling->acc.count == 1 ? storing : last_store);
    const uint64_t by_loads = loading + (loads_in_turn ? multiplying : 0) +
                              entries_of_last_tile(tiling) * per_output + last_store;
    *cycles =
        2 * (uint64_t)hw->read_latency + TR_MAX(TR_MAX(by_compute, by_loads), first_load + storing);
    return TR_OK;
}
