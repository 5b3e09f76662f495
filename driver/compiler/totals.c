#include "driver/compiler/totals.h"

tr_status tr_tiling_total_axis(const tr_tiling *tiling, uint32_t axis, tr_axis_totals *totals,
                               tr_error *err) {
    const tr_axis_cut cut = tr_tiling_cut(tiling, axis);
    const tr_dim outs = (tr_dim)(TR_DIM_Y + axis), taps = (tr_dim)(TR_DIM_TAP_Y + axis);
    tr_window window = {0};
    tr_status status = TR_OK;
    *totals = (tr_axis_totals){0};
    for (uint64_t at = 0; !status && at < (uint64_t)tiling->count[outs] * tiling->count[taps];
         at++) {
        status = tr_window_plan(
            &window, &cut, tr_tiling_range(tiling, outs, (uint32_t)(at / tiling->count[taps])),
            tr_tiling_range(tiling, taps, (uint32_t)(at % tiling->count[taps])), err);
        const tr_band *bands = TR_ITEMS(window.bands, tr_band);
        for (size_t i = 0; i < TR_LENGTH(window.bands, tr_band); i++)
            totals->products += (uint64_t)bands[i].taps * bands[i].outs;
        totals->bands += TR_LENGTH(window.bands, tr_band);
        const tr_segment *segments = TR_ITEMS(window.segments, tr_segment);
        for (size_t i = 0; i < TR_LENGTH(window.segments, tr_segment); i++)
            totals->pieces += segments[i].step == 1 ? 1 : segments[i].count;
        totals->inputs += window.extent;
        totals->has_gaps |= window.extent == 0;
        if (at == 0) totals->first_inputs = window.extent;
    }
    tr_window_free(&window);
    return status;
}
