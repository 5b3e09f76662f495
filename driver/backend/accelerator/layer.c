#include "driver/backend/accelerator/layer.h"

#include "driver/backend/accelerator/narrow.h"
#include "driver/backend/accelerator/narrow_tensors.h"
#include "driver/compiler/bound.h"
#include "driver/compiler/fit.h"
#include "driver/compiler/knobs.h"
#include "driver/compiler/matmul_layout.h"
#include "driver/compiler/stream_size.h"
#include "driver/compiler/tvm_rules.h"
#include "driver/workload/matmul.h"
#include "driver/workload/quantized/quantized.h"

tr_layout tr_accelerator_layout(const tr_workload *workload, const tr_hw *hw) {
    tr_layout layout;
    if (tr_is_qlayer(workload)) {
        const tr_layer sums = tr_qlayer_sizes(tr_qlayer_of(workload));
        tr_layout_init_sums(&layout, &sums, hw);
    } else if (tr_is_matmul(workload)) {
        tr_matmul_layout_init(&layout, workload, hw);
    } else {
        tr_layout_init(&layout, tr_layer_of(workload), hw);
    }
    return layout;
}

static tr_layout layout_of(const tr_task *task) {
    return tr_accelerator_layout(&task->workload, &task->target.hw);
}

static void make_space(const tr_target *target, const tr_workload *workload, tr_space *space) {
    const tr_layout layout = tr_accelerator_layout(workload, &target->hw);
    tr_knobs_space(&layout, space);
    /* Our knobs come last, so every index that is left means what it did. */
    if (target->tvm_compatible) space->knob_count = space->upstream_knobs;
}

tr_status tr_accelerator_tile(const tr_task *task, const tr_config *config, tr_tiled_task *tiled,
                              tr_error *err) {
    tiled->layout = layout_of(task);
    return tr_knobs_tiling(&tiled->layout, &task->space, config, task->target.portable,
                           &tiled->tiling, err);
}

static tr_status check(const tr_task *task, const tr_config *config, tr_error *err) {
    tr_tiled_task tiled;
    TR_TRY(tr_accelerator_tile(task, config, &tiled, err));
    if (task->target.tvm_compatible)
        TR_TRY(tr_tvm_check_config(&tiled.tiling, &task->space, config, err));
    return tr_compile_check_size(&tiled.tiling, err);
}

static void keep_buildable(const tr_task *task, tr_buffer *indices, size_t first) {
    uint64_t *all = TR_ITEMS(*indices, uint64_t);
    size_t kept = first;
    for (size_t i = first; i < TR_LENGTH(*indices, uint64_t); i++) {
        if (all[i] >= tr_space_size(&task->space)) continue;
        const tr_config config = tr_space_config(&task->space, all[i]);
        if (check(task, &config, NULL) == TR_OK) all[kept++] = all[i];
    }
    tr_buffer_truncate(indices, kept * sizeof *all);
}

static tr_status list_legal(const tr_task *task, tr_buffer *indices, tr_error *err) {
    const tr_layout layout = layout_of(task);
    tr_space whole = {0};
    tr_knobs_space(&layout, &whole);
    const size_t first = TR_LENGTH(*indices, uint64_t);
    tr_knobs_list_legal(&layout, &whole, task->target.portable, indices);
    if (task->target.tvm_compatible) keep_buildable(task, indices, first);
    return tr_buffer_status(indices, err);
}

static tr_status lower_bound(const tr_task *task, const tr_config *config, double *seconds,
                             tr_error *err) {
    tr_tiled_task tiled;
    uint64_t cycles;
    TR_TRY(tr_accelerator_tile(task, config, &tiled, err));
    TR_TRY(tr_tiling_lower_bound(&tiled.tiling, false, &cycles, err));
    *seconds = tr_accelerator_seconds(&task->target.hw, cycles);
    return TR_OK;
}

/* The bound is loose where tensors are cut, and on a core whose queues are single registers. */
static bool needs_shortlist(const tr_task *task) {
    enum { MANY_STEPS = 1 << 17 };
    const tr_layout layout = layout_of(task);
    const uint64_t steps = task->workload.op->macs(&task->workload) / tr_hw_multipliers(&layout.hw);
    return tr_stream_room(&layout.hw, layout.end) == 0 ||
           (layout.hw.queue_depth == 1 && steps > MANY_STEPS);
}

static tr_status guess(const tr_task *task, const tr_config *config, double *seconds,
                       tr_error *err) {
    tr_tiled_task tiled;
    uint64_t cycles;
    TR_TRY(tr_accelerator_tile(task, config, &tiled, err));
    TR_TRY(tr_tiling_lower_bound(&tiled.tiling, true, &cycles, err));
    *seconds = tr_accelerator_seconds(&task->target.hw, cycles);
    return TR_OK;
}

static tr_status effort(const tr_task *task, const tr_config *config, double *insns,
                        tr_error *err) {
    tr_tiled_task tiled;
    tr_axis_totals y, x;
    TR_TRY(tr_accelerator_tile(task, config, &tiled, err));
    TR_TRY(tr_tiling_total_axis(&tiled.tiling, TR_HEIGHT, &y, err));
    TR_TRY(tr_tiling_total_axis(&tiled.tiling, TR_WIDTH, &x, err));
    *insns = (double)tr_stream_insn_estimate(&tiled.tiling, &y, &x);
    return TR_OK;
}

static tr_status whole(const tr_task *task, tr_part *part, tr_error *err) {
    const tr_layout layout = layout_of(task);
    *part = tr_part_whole(&layout);
    return tr_compile_check_layer(&layout, task->target.portable, err);
}

static tr_status compile(const tr_task *task, const tr_config *config, tr_slices *slices,
                         tr_error *err) {
    if (tr_narrow_is_chosen(task, config)) return tr_narrow_compile(task, config, slices, err);
    tr_tiled_task tiled;
    TR_TRY(tr_accelerator_tile(task, config, &tiled, err));
    return tr_slices_make(&tiled.tiling, slices, err);
}

static tr_status pack(const tr_task *task, const tr_tensor *tensors, uint32_t tensor, void *packed,
                      tr_error *err) {
    (void)err;
    const tr_layout layout = layout_of(task);
    tr_layout_pack(&layout, tensors, tensor, packed);
    return TR_OK;
}

static void unpack_output(const tr_task *task, const void *packed, tr_tensor *output) {
    const tr_layout layout = layout_of(task);
    tr_layout_unpack_output(&layout, packed, output);
}

static void copy_part(const tr_task *task, const tr_part *part, uint32_t tensor, const char *from,
                      char *to, bool gathering) {
    const tr_layout layout = layout_of(task);
    tr_part_copy(&layout, part, tensor, from, to, gathering);
}

const tr_stream_lowering tr_layer_streams = {.whole = whole,
                                             .compile = compile,
                                             .pack = pack,
                                             .unpack_output = unpack_output,
                                             .copy_part = copy_part,
                                             .other_layout = &tr_narrow_layout};

#define TILED_CONFIGS                                                              \
    .space = make_space, .check = check, .list_legal = list_legal, .guess = guess, \
    .executor = &tr_accelerator_executor, .lower_bound = lower_bound,              \
    .estimate = tr_accelerator_estimate, .needs_shortlist = needs_shortlist, .effort = effort

const tr_lowering tr_layer_on_accelerator = {TILED_CONFIGS, .streams = &tr_layer_streams,
                                             .replacement = tr_narrow_layer_lowering};

static tr_status pack_matmul(const tr_task *task, const tr_tensor *tensors, uint32_t tensor,
                             void *packed, tr_error *err) {
    (void)err;
    const tr_layout layout = layout_of(task);
    tr_matmul_layout_pack(&layout, tensors, tensor, packed);
    return TR_OK;
}

static void unpack_matmul(const tr_task *task, const void *packed, tr_tensor *output) {
    const tr_layout layout = layout_of(task);
    tr_matmul_layout_unpack_output(&layout, packed, output);
}

static const tr_stream_lowering matmul_streams = {.whole = whole,
                                                  .compile = compile,
                                                  .pack = pack_matmul,
                                                  .unpack_output = unpack_matmul,
                                                  .copy_part = copy_part};

const tr_lowering tr_matmul_on_accelerator = {TILED_CONFIGS, .streams = &matmul_streams};
