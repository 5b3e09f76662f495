#include "driver/compiler/fit.h"

#include <inttypes.h>

#include "base/arith.h"
#include "driver/compiler/compile.h"
#include "driver/compiler/epilogue.h"
#include "driver/compiler/totals.h"
#include "isa/check/portable.h"

enum {
    MAX_STEPS = 1 << 21
}; /* With an instruction each, the 32 MiB that upstream's runtime takes. */

enum { SMALL_ROOM = 4 << 20 }; /* Compiling until this much is full takes milliseconds. */

/* The hardware runs the two longest loops of a nest; the rest are unrolled into micro-ops. */
static uint64_t steps_per_uop(const tr_tiling *tiling) {
    static const tr_dim loops[] = {TR_DIM_Y, TR_DIM_X, TR_DIM_OUT, TR_DIM_IN, TR_DIM_ROWS};
    uint64_t longest = 1, second = 1;
    for (size_t i = 0; i < TR_COUNT(loops); i++) {
        second = TR_MAX(second, TR_MIN(tiling->size[loops[i]], longest));
        longest = TR_MAX(longest, tiling->size[loops[i]]);
    }
    return longest * second;
}

/* With `sure`, a limit that no stream passes; without, what one takes if no micro-op is reused. */
static uint64_t stream_bytes(const tr_tiling *tiling, const tr_axis_totals *y,
                             const tr_axis_totals *x, bool sure) {
    const tr_layout *layout = tiling->layout;
    const uint32_t *size = tiling->size, *count = tiling->count;
    const uint64_t planes = (uint64_t)layout->batch_blocks * layout->span;
    const uint64_t products = tr_mul3(tr_mul(y->products, x->products), planes, layout->out_blocks);
    const uint64_t uops = sure ? products : products / steps_per_uop(tiling);
    const uint64_t sweeps = (uint64_t)count[TR_DIM_OUT] * tiling->runs;
    const uint64_t first_nests = tr_mul3(tr_mul(y->bands, x->bands), sweeps,
                                         (uint64_t)count[TR_DIM_BATCH] * count[TR_DIM_ROWS]);
    /* A nest that opens a tile falls into four parts at most; in portable code, into single steps.
     */
    const bool single =
        tiling->portable && (sure || tiling->acc.entries < TR_PORTABLE_STEP_DISTANCE);
    const uint64_t parts = single ? (uint64_t)layout->span * size[TR_DIM_TAP_Y] * size[TR_DIM_TAP_X]
                                  : count[TR_DIM_IN] + 3;
    const uint64_t halvings =
        uops / tr_ceil_div(TR_MIN(tr_hw_depth(&layout->hw, TR_MEM_UOP), TR_PORTABLE_UOPS), 4);
    const uint64_t gemms = TR_MIN(products, tr_add(tr_mul(first_nests, parts), halvings));

    const bool whole_kernel = count[TR_DIM_TAP_Y] == 1 && count[TR_DIM_TAP_X] == 1;
    const uint64_t input_loads = tr_mul3(tr_mul(y->inputs, x->pieces), planes, sweeps);
    const uint64_t weight_loads =
        tr_mul(tr_tiling_steps(tiling), whole_kernel ? size[TR_DIM_OUT] : tiling->wgt.entries);
    const uint64_t passes =
        (tr_epilogue_passes(tiling) + 2) * tr_ceil_div(tiling->acc.entries, TR_MAX_ITER / 2);
    const uint64_t per_tile = tr_add(weight_loads, tiling->acc.entries + 3 * passes);
    const uint64_t insns = tr_add(tr_add(tr_add(gemms, halvings), input_loads),
                                  tr_mul(tr_tiling_tiles(tiling) + 1, per_tile));
    return tr_add(tr_mul(insns, TR_INSN_BYTES), tr_mul(uops, TR_UOP_BYTES));
}

tr_status tr_compile_check_size(const tr_tiling *tiling, tr_error *err) {
    const uint64_t room = tr_stream_room(tiling->layout);
    const uint64_t steps = tr_mul(tr_tiling_tiles(tiling), tr_tiling_steps(tiling));
    const uint64_t most_steps = TR_MIN(room / TR_INSN_BYTES, MAX_STEPS);
    if (steps > most_steps)
        return TR_FAIL(err, TR_ERR_ILLEGAL,
                       "its %" PRIu64 " tile steps are more than the %" PRIu64
                       " instructions that fit",
                       steps, most_steps);
    tr_axis_totals y, x;
    TR_TRY(tr_tiling_total_axis(tiling, TR_HEIGHT, &y, err));
    TR_TRY(tr_tiling_total_axis(tiling, TR_WIDTH, &x, err));
    const uint64_t bytes = stream_bytes(tiling, &y, &x, room <= SMALL_ROOM);
    if (bytes <= room) return TR_OK;
    if (room > SMALL_ROOM)
        return TR_FAIL(err, TR_ERR_ILLEGAL,
                       "its stream may need %" PRIu64 " bytes, but the tensors leave %" PRIu64,
                       bytes, room);
    tr_plan plan = {0};
    const tr_status status = tr_compile(tiling, &plan, err);
    tr_plan_free(&plan);
    return status;
}

tr_status tr_compile_check_layer(const tr_layout *layout, bool portable, tr_error *err) {
    const tr_hw *hw = &layout->hw;
    if (tr_stream_room(layout) == 0)
        return TR_FAIL(err, TR_ERR_ILLEGAL,
                       "its packed tensors need %" PRIu64 " bytes of device memory, %" PRIu64
                       " present",
                       layout->end, tr_hw_memory_bytes(hw));
    if (portable && tr_hw_depth(hw, TR_MEM_ACC) > tr_hw_depth(hw, TR_MEM_INP))
        return TR_FAIL(err, TR_ERR_ILLEGAL, "no portable code exists for this hardware: %s",
                       tr_feature_texts[TR_FEATURE_DEEP_ACC].consequence);
    return TR_OK;
}
