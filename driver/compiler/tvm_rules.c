#include "driver/compiler/tvm_rules.h"

#include <inttypes.h>

#include "base/arith.h"
#include "isa/check/portable.h"

enum { MAX_LOAD_PADDING = 15, HARDWARE_LOOPS = 2 };

#define REFUSE(...) TR_FAIL(err, TR_ERR_ILLEGAL, __VA_ARGS__)

/* What TVM's load adds on one side. A transposed convolution becomes a plain one. */
static int64_t loaded_padding(const tr_workload *layer, const tr_axis *axis, uint32_t pad) {
    return layer->op->transposed ? (int64_t)axis->kernel - 1 - pad : pad;
}

static tr_status check_axis(const tr_workload *layer, const tr_axis *axis, tr_error *err) {
    if (axis->dilation != 1) return REFUSE("TVM's VTA tasks take no dilation");
    if (axis->output_padding) return REFUSE("TVM's VTA tasks take no output padding");
    if (!layer->op->transposed && axis->pad_before != axis->pad_after)
        return REFUSE("TVM's VTA convolutions pad both sides alike, not by %u and %u",
                      axis->pad_before, axis->pad_after);
    const int64_t before = loaded_padding(layer, axis, axis->pad_before),
                  after = loaded_padding(layer, axis, axis->pad_after);
    if (TR_MIN(before, after) < 0)
        return REFUSE("TVM's transposed convolution needs padding below the kernel's size");
    if (TR_MAX(before, after) > MAX_LOAD_PADDING)
        return REFUSE("TVM would pad a load by %" PRId64 ", but the limit is %d",
                      TR_MAX(before, after), MAX_LOAD_PADDING);
    return TR_OK;
}

static tr_status check_multiple(const char *what, uint32_t size, uint32_t unit, tr_error *err) {
    return size % unit ? REFUSE("TVM needs %s to be a multiple of %u, not %u", what, unit, size)
                       : TR_OK;
}

tr_status tr_tvm_check_workload(const tr_workload *layer, const tr_hw *hw, tr_error *err) {
    const bool grouped = layer->groups > 1;
    if (layer->op->attribute) return REFUSE("TVM has no VTA task for %s", layer->op->name);
    if (grouped && !layer->op->grouped_task)
        return REFUSE("TVM has no VTA task for %s with groups", layer->op->name);
    TR_TRY(check_multiple("batch", layer->batch, tr_hw_batch(hw), err));
    TR_TRY(check_multiple(grouped ? "a group's in_channels" : "in_channels",
                          layer->in_channels / layer->groups, tr_hw_block(hw), err));
    TR_TRY(check_multiple(grouped ? "a group's out_channels" : "out_channels",
                          layer->out_channels / layer->groups, tr_hw_block(hw), err));
    for (uint32_t axis = 0; axis < TR_AXIS_COUNT; axis++)
        TR_TRY(check_axis(layer, &layer->axes[axis], err));
    if (!layer->op->transposed && !layer->axes[TR_HEIGHT].pad_before &&
        layer->axes[TR_WIDTH].pad_before)
        return REFUSE("TVM's VTA convolutions pad no columns unless they pad rows");
    return TR_OK;
}

static bool is_padded(const tr_workload *layer) {
    for (const tr_axis *axis = layer->axes; axis < layer->axes + TR_AXIS_COUNT; axis++)
        if (loaded_padding(layer, axis, axis->pad_before) ||
            loaded_padding(layer, axis, axis->pad_after))
            return true;
    return false;
}

/* A tile that spans several groups loads every block from its first input to its last. */
static uint64_t input_blocks(const tr_tiling *tiling) {
    return (uint64_t)(tiling->runs - 1) * tiling->layout->span + tiling->size[TR_DIM_IN];
}

/* TVM keeps padding and inserted zeros on chip, and gives each thread its own copy of all. */
static tr_status check_buffers(const tr_tiling *tiling, uint32_t threads, tr_error *err) {
    const tr_workload *layer = &tiling->layout->layer;
    const uint32_t *size = tiling->size;
    uint64_t inputs = input_blocks(tiling), weights = tr_mul(size[TR_DIM_OUT], size[TR_DIM_IN]),
             sums = size[TR_DIM_BATCH];
    for (uint32_t i = 0; i < TR_AXIS_COUNT; i++) {
        const tr_axis *axis = &layer->axes[i];
        const uint64_t outs = size[TR_DIM_Y + i], step = layer->op->transposed ? 1 : axis->stride;
        inputs = tr_mul(inputs, (outs - 1) * step + axis->kernel);
        weights = tr_mul(weights, axis->kernel);
        sums = tr_mul(sums, outs);
    }
    const struct {
        const char *name;
        tr_memory memory;
        uint64_t entries;
    } needs[] = {{"input", TR_MEM_INP, inputs},
                 {"weight", TR_MEM_WGT, weights},
                 {"accumulator", TR_MEM_ACC, tr_mul(size[TR_DIM_OUT], sums + layer->bias)}};
    for (size_t i = 0; i < TR_COUNT(needs); i++) {
        const uint64_t needed = tr_mul(threads, needs[i].entries);
        const uint32_t present = tr_hw_depth(&tiling->layout->hw, needs[i].memory);
        if (needed > present)
            return REFUSE("TVM needs %" PRIu64 " %s entries, %u present", needed, needs[i].name,
                          present);
    }
    return TR_OK;
}

/* A convolution's two outermost loops go to the hardware, and the others become micro-ops. If one
 * of those sums, it comes back to an accumulator after tile_co x tile_h of them. */
static bool reuses_accumulator_too_soon(const tr_tiling *tiling) {
    const tr_workload *layer = &tiling->layout->layer;
    const uint32_t *size = tiling->size;
    const int loops = (size[TR_DIM_IN] > 1) + (size[TR_DIM_X] > 1) +
                      (layer->axes[TR_WIDTH].kernel > 1) + (layer->axes[TR_HEIGHT].kernel > 1);
    return !layer->op->transposed && loops > HARDWARE_LOOPS &&
           size[TR_DIM_OUT] * size[TR_DIM_Y] < TR_PORTABLE_STEP_DISTANCE;
}

tr_status tr_tvm_check_config(const tr_tiling *tiling, const tr_space *space,
                              const tr_config *config, tr_error *err) {
    const tr_workload *layer = &tiling->layout->layer;
    const uint32_t *size = tiling->size, *count = tiling->count;
    const uint32_t out_threads = tr_config_get(space, config, "oc_nthread", 1),
                   row_threads = tr_config_get(space, config, "h_nthread", 1);
    TR_TRY(tr_tvm_check_workload(layer, &tiling->layout->hw, err));
    TR_TRY(check_buffers(tiling, out_threads * row_threads, err));
    if (count[TR_DIM_OUT] % out_threads || count[TR_DIM_Y] % row_threads)
        return REFUSE("TVM cannot deal an odd number of tiles to two threads");
    if (is_padded(layer) && input_blocks(tiling) > 1)
        return REFUSE("TVM cannot pad a load of several input blocks");
    if (size[TR_DIM_OUT] > 1 && size[TR_DIM_Y] > 1 && count[TR_DIM_Y] > 1 && count[TR_DIM_X] > 1)
        return REFUSE("TVM cannot store a tile that is not two-dimensional in memory");
    if (out_threads > 1 && row_threads > 1) return REFUSE("TVM cannot run four virtual threads");
    if (reuses_accumulator_too_soon(tiling))
        return REFUSE("TVM's runtime refuses micro-ops that return to an accumulator within %d "
                      "steps; raise tile_h or tile_co",
                      TR_PORTABLE_STEP_DISTANCE);
    return TR_OK;
}
