#include "driver/cpu/footprint.h"

#include "base/arith.h"

/* Of the 100 MB, the rest is for the program, its libraries and rounding to huge pages. */
enum { ALLOWANCE = 56 * 1000 * 1000, MOST_SCRATCH = 1 << 30, PHASE_BYTES = 64 };

/* Addresses that lie a large power of two apart would share a cache set. */
static uint64_t avoid_aliasing(uint64_t stride) {
    return stride % 1024 ? stride : tr_add(stride, TR_CPU_LINE);
}

static uint64_t odd_lines(uint64_t bytes) {
    return tr_mul(tr_ceil_div(bytes, TR_CPU_LINE) | 1, TR_CPU_LINE);
}

static void lay_out_window(tr_cpu_plan *plan) {
    const tr_cpu_nest *nest = &plan->nest;
    uint64_t *stride = plan->staged_stride;
    stride[TR_CPU_COLUMNS] = avoid_aliasing(
        UINT64_C(4) * (nest->form == TR_CPU_LANES ? plan->panel_width : plan->tap_steps));
    for (size_t axis = TR_AXIS_COUNT; axis-- > 0;) {
        const tr_phases *phases = &plan->phases[axis];
        const size_t level = TR_CPU_ROWS + axis;
        stride[level - 1] =
            tr_mul(stride[level], tr_phase_window(phases, nest->block[level], phases->most_taps));
    }
    plan->staged_bytes = tr_mul(stride[TR_CPU_IMAGES], nest->block[TR_CPU_IMAGES]);
    plan->sums_point_stride =
        plan->depth_blocks > 1 ? (uint64_t)plan->block_size * plan->panel_width : 0;
}

static void lay_out_points(tr_cpu_plan *plan) {
    uint64_t *stride = plan->staged_stride;
    stride[TR_CPU_COLUMNS] = avoid_aliasing(tr_round_up(plan->tap_steps, plan->kernel->lanes) * 4);
    stride[TR_CPU_ROWS] = odd_lines(tr_mul(stride[TR_CPU_COLUMNS], plan->block_size));
    plan->staged_bytes = tr_mul(stride[TR_CPU_ROWS], plan->points);
    plan->sums_point_stride = odd_lines(tr_mul3(plan->block_size, plan->panel_width, 4)) / 4;
}

/* Each part gets a line to overrun into. */
static uint64_t reserve(tr_cpu_scratch *scratch, uint64_t bytes) {
    const uint64_t start = scratch->end;
    scratch->end = tr_round_up(tr_add(tr_add(start, bytes), TR_CPU_LINE), TR_CPU_LINE);
    return start;
}

static void lay_out_scratch(tr_cpu_plan *plan) {
    tr_cpu_scratch *scratch = &plan->scratch;
    const uint64_t offsets = plan->block_size * sizeof(uint32_t);
    scratch->staged = reserve(scratch, plan->staged_bytes);
    scratch->sums = reserve(scratch, tr_mul3(plan->sums_point_stride, plan->points, 4));
    scratch->input_offsets = reserve(scratch, offsets);
    scratch->output_offsets = reserve(scratch, plan->block_size * sizeof(tr_cpu_place));
    scratch->spill = reserve(scratch, (uint64_t)plan->block_size * plan->panel_width);
    scratch->spill_offsets = reserve(scratch, offsets);
}

/* The caller holds the tensors and a second output; the back end holds the input and the output in
 * its own layout. That leaves the input once and the weights twice. */
static uint64_t budget_of(const tr_cpu_plan *plan) {
    const tr_axis *h = &plan->axes[TR_HEIGHT], *w = &plan->axes[TR_WIDTH];
    const uint64_t inputs = (uint64_t)plan->batch * h->size * w->size * plan->in_channels;
    const uint64_t weights =
        (uint64_t)plan->out_channels * plan->group_inputs * h->kernel * w->kernel;
    return inputs + 2 * weights + ALLOWANCE;
}

tr_status tr_cpu_lay_out_memory(tr_cpu_plan *plan, tr_error *err) {
    const uint64_t channels = (uint64_t)plan->bundles * plan->padded_outputs;
    uint64_t taps = (uint64_t)plan->axes[TR_HEIGHT].kernel * plan->axes[TR_WIDTH].kernel;
    uint64_t tables = channels * 2 * sizeof(int32_t);
    if (tr_cpu_is_winograd(plan->nest.algorithm)) {
        lay_out_points(plan);
        taps = plan->points;
    } else if (plan->nest.algorithm == TR_CPU_DIRECT) {
        const uint64_t phases =
            (uint64_t)plan->phases[TR_HEIGHT].count * plan->phases[TR_WIDTH].count;
        lay_out_window(plan);
        plan->run_count = tr_add(taps, tr_mul(phases, plan->depth_blocks));
        tables = tr_add(tr_mul(plan->run_count, sizeof(tr_cpu_run) + sizeof(uint32_t)),
                        tr_mul(phases + 1, channels * sizeof(int32_t) + PHASE_BYTES));
    }
    lay_out_scratch(plan);
    plan->weight_bytes =
        tr_mul3(channels, taps, (uint64_t)plan->tap_steps * plan->step_weight_bytes);
    const uint64_t total =
        tr_add(tr_add(plan->weight_bytes, tables), tr_mul(plan->scratch.end, plan->nest.threads));
    const uint64_t budget = budget_of(plan);
    if (total > budget)
        return TR_FAIL(err, TR_ERR_ILLEGAL,
                       "packed weights and blocks would take %.0f MB; this layer may have %.0f MB",
                       (double)total / 1e6, (double)budget / 1e6);
    if (plan->scratch.end > MOST_SCRATCH)
        return TR_FAIL(err, TR_ERR_ILLEGAL, "a block would take %.0f MB; the limit is %.0f MB",
                       (double)plan->scratch.end / 1e6, MOST_SCRATCH / 1e6);
    return TR_OK;
}
