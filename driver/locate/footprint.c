#include "driver/locate/footprint.h"

#include <string.h>

#include "base/arith.h"
#include "isa/mode.h"

static void add(tr_element_set *set, uint32_t index) {
    set->marks.data[index] = 1;
    set->begin = set->end ? TR_MIN(set->begin, index) : index;
    set->end = TR_MAX(set->end, index + 1);
}

static void reads(tr_footprint *self, tr_probe_target target, uint64_t index) {
    if (!self->written[target].marks.data[index]) add(&self->needed[target], (uint32_t)index);
}

static void writes(tr_footprint *self, tr_probe_target target, uint64_t index) {
    add(&self->written[target], (uint32_t)index);
}

static tr_probe_target target_of(tr_memory memory) {
    return memory == TR_MEM_TABLE ? TR_PROBE_TABLE : (tr_probe_target)memory;
}

static void add_transfer(tr_footprint *self, const tr_insn *insn) {
    const tr_probe_target target = target_of(tr_memory_on_chip((tr_memory)insn->memory_type));
    for (uint64_t index = insn->sram_base; index < insn->sram_base + tr_insn_area(insn); index++) {
        if (insn->opcode == TR_OP_STORE) {
            reads(self, TR_PROBE_OUT, index);
            continue;
        }
        writes(self, target, index);
        if (target == TR_PROBE_ACC) writes(self, TR_PROBE_OUT, index);
    }
}

static void add_config(tr_footprint *self, const tr_hw *hw, const tr_insn *config) {
    if (!tr_config_reads_parameters(config)) return;
    for (uint32_t i = 0; i < tr_parameter_elements(hw); i++)
        reads(self, TR_PROBE_WGT, config->base[TR_WGT] + i);
    for (uint32_t lane = 0; lane < tr_hw_block(hw); lane++)
        writes(self, TR_PROBE_PARAMETERS, lane);
}

static void add_plain_step(tr_footprint *self, const tr_insn *insn, const tr_uop *uop,
                           uint32_t outer, uint32_t inner) {
    for (tr_operand operand = 0; operand < TR_OPERAND_COUNT; operand++) {
        const tr_memory memory = tr_operand_memory(insn, operand);
        if (memory != TR_MEM_COUNT && (operand != TR_DST || tr_insn_reads_dst(insn)))
            reads(self, target_of(memory), tr_insn_index(insn, uop, operand, outer, inner));
    }
    writes(self, TR_PROBE_ACC, tr_insn_index(insn, uop, TR_DST, outer, inner));
    writes(self, TR_PROBE_OUT, tr_insn_index(insn, uop, TR_DST, outer, inner));
}

static void add_mode_step(tr_footprint *self, const tr_mode_loop *loop, const tr_uop *uop,
                          uint32_t outer, uint32_t inner) {
    if (loop->insn->reset) return;
    const tr_iterations reading = tr_mode_reading(loop, uop);
    if (inner >= reading.begin && inner < reading.end)
        reads(self, TR_PROBE_INP, tr_mode_index(loop, uop, TR_SRC, outer, inner));
    reads(self, TR_PROBE_WGT, tr_mode_index(loop, uop, TR_WGT, outer, inner));
}

static void add_mode_results(tr_footprint *self, const tr_mode_loop *loop) {
    const tr_memory memory = tr_config_result_memory(loop->config);
    const uint32_t acc_mask = tr_hw_depth(loop->hw, TR_MEM_ACC) - 1;
    self->splits_out = true;
    for (uint32_t i = 0; loop->config->use_table && i < tr_hw_depth(loop->hw, TR_MEM_TABLE); i++)
        reads(self, TR_PROBE_TABLE, i);
    if (tr_config_reads_parameters(loop->config)) reads(self, TR_PROBE_PARAMETERS, 0);
    for (uint32_t outer = 0; outer < loop->insn->iter_out; outer++)
        for (uint32_t result = 0; result < tr_mode_row_results(loop); result++) {
            const uint64_t dst = tr_mode_dst(loop, outer, result);
            if (tr_mode_reads_acc(loop)) reads(self, TR_PROBE_ACC, dst & acc_mask);
            writes(self, target_of(memory), memory == TR_MEM_ACC ? dst & acc_mask : dst);
        }
}

static void add_loop(tr_footprint *self, const tr_reference *reference, const tr_insn *insn) {
    const tr_mode_loop loop = {reference->hw, reference->chip.config, insn, reference->chip.uops};
    const bool quantized = tr_config_governs(loop.config, insn);
    for (uint32_t u = insn->uop_bgn; u < insn->uop_end; u++)
        reads(self, TR_PROBE_UOP, u);
    for (uint32_t outer = 0; outer < insn->iter_out; outer++)
        for (uint32_t inner = 0; inner < insn->iter_in; inner++)
            for (uint32_t u = insn->uop_bgn; u < insn->uop_end; u++) {
                if (quantized)
                    add_mode_step(self, &loop, &loop.uops[u], outer, inner);
                else
                    add_plain_step(self, insn, &loop.uops[u], outer, inner);
            }
    if (quantized) add_mode_results(self, &loop);
}

static tr_status clear(tr_element_set *set, uint32_t depth, tr_error *err) {
    if (!set->marks.size && !tr_buffer_extend(&set->marks, depth)) return TR_NO_MEMORY(err);
    memset(set->marks.data + set->begin, 0, set->end - set->begin);
    set->begin = set->end = 0;
    return TR_OK;
}

tr_status tr_footprint_of(tr_footprint *footprint, tr_reference *reference, uint32_t begin,
                          uint32_t end, tr_error *err) {
    const tr_hw *hw = reference->hw;
    for (tr_probe_target target = 0; target < TR_PROBE_DRAM; target++) {
        const uint32_t depth = target == TR_PROBE_PARAMETERS
                                   ? tr_hw_block(hw)
                                   : tr_hw_depth(hw, tr_target_memory(target));
        TR_TRY(clear(&footprint->needed[target], depth, err));
        TR_TRY(clear(&footprint->written[target], depth, err));
    }
    footprint->splits_out = false;
    TR_TRY(tr_reference_seek(reference, begin, err));
    for (uint32_t position = begin; position < end; position++) {
        const tr_insn insn = tr_reference_insn(reference, position);
        if (tr_insn_is_transfer(&insn)) add_transfer(footprint, &insn);
        if (insn.opcode == TR_OP_CONFIG) add_config(footprint, hw, &insn);
        if (tr_insn_steps(&insn) > 0) add_loop(footprint, reference, &insn);
        TR_TRY(tr_reference_seek(reference, position + 1, err));
    }
    return TR_OK;
}

void tr_footprint_free(tr_footprint *footprint) {
    for (size_t target = 0; target < TR_PROBE_DRAM; target++) {
        tr_buffer_free(&footprint->needed[target].marks);
        tr_buffer_free(&footprint->written[target].marks);
    }
}
