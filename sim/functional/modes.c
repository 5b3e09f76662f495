#include "sim/functional/modes.h"

#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "sim/functional/kernel_common.h"

static size_t memory_bytes(const tr_hw *hw, tr_memory memory) {
    return (size_t)tr_hw_depth(hw, memory) * tr_hw_element_bytes(hw, memory);
}

tr_status tr_modes_begin(tr_modes *modes, tr_error *err) {
    const tr_hw *hw = modes->hw;
    const uint32_t block = tr_hw_block(hw);
    /* Results have different indices, so the deeper memory limits their number. */
    const size_t most = TR_MAX(memory_bytes(hw, TR_MEM_INP), memory_bytes(hw, TR_MEM_OUT));
    modes->config = (tr_insn){0};
    if (!modes->inp) {
        modes->inp = calloc(memory_bytes(hw, TR_MEM_INP), 1);
        modes->wgt = calloc(memory_bytes(hw, TR_MEM_WGT), 1);
        modes->out = calloc(memory_bytes(hw, TR_MEM_OUT), 1);
        modes->table = calloc(memory_bytes(hw, TR_MEM_TABLE), 1);
        modes->sums = calloc(most, sizeof *modes->sums);
        modes->terms = calloc(most, sizeof *modes->terms);
        modes->scratch = calloc(TR_MAX(most, (size_t)block * block), sizeof *modes->scratch);
        modes->window =
            calloc((size_t)TR_WINDOW_UOPS * TR_WINDOW_AGES * block, sizeof *modes->window);
        modes->input_zeros = calloc(block, modes->kernel->inp_scalar_bytes);
        modes->weight_zeros = calloc(modes->kernel->wgt_element_bytes(block), 1);
    }
    const bool allocated = modes->inp && modes->wgt && modes->out && modes->table && modes->sums &&
                           modes->terms && modes->scratch && modes->window && modes->input_zeros &&
                           modes->weight_zeros;
    return allocated ? TR_OK : TR_NO_MEMORY(err);
}

void tr_modes_free(tr_modes *modes) {
    void *const owned[] = {modes->inp,         modes->wgt,         modes->out,     modes->table,
                           modes->sums,        modes->terms,       modes->scratch, modes->window,
                           modes->input_zeros, modes->weight_zeros};
    for (size_t i = 0; i < TR_COUNT(owned); i++)
        free(owned[i]);
}

void tr_modes_put(tr_modes *modes, tr_memory memory, size_t index, const int8_t *from,
                  size_t count) {
    const size_t bytes = tr_hw_element_bytes(modes->hw, memory);
    int8_t *to = memory == TR_MEM_INP   ? modes->inp
                 : memory == TR_MEM_WGT ? modes->wgt
                                        : modes->table;
    memcpy(to + index * bytes, from, count * bytes);
}

void tr_modes_mirror(tr_modes *modes, size_t index, size_t count) {
    const size_t lanes = tr_hw_lanes(modes->hw);
    const int32_t *restrict from = modes->acc + index * lanes;
    int8_t *restrict to = modes->out + index * lanes;
    for (size_t i = 0; i < count * lanes; i++)
        to[i] = (int8_t)from[i];
}

static void read_parameters(tr_modes *modes) {
    const size_t block = tr_hw_block(modes->hw);
    const int8_t *first = modes->wgt + modes->config.base[TR_WGT] * block * block;
    for (size_t lane = 0; lane < block; lane++) {
        int8_t bytes[TR_LANE_PARAMETER_BYTES];
        for (size_t b = 0; b < sizeof bytes; b++)
            bytes[b] = first[(b / block * block + lane) * block + b % block];
        modes->rescale.bias[lane] = tr_load_int32(bytes);
        modes->rescale.multiplier[lane] = tr_load_int32(bytes + 4);
        modes->rescale.shift[lane] = (uint8_t)bytes[8] & 63U;
    }
    modes->rescale.block = (uint32_t)block;
    modes->rescale.rounding = (tr_rounding)modes->config.rounding;
}

tr_status tr_modes_configure(tr_modes *modes, const tr_insn *config, tr_error *err) {
    const uint32_t block = tr_hw_block(modes->hw);
    int8_t *element = (int8_t *)modes->scratch;
    TR_TRY(tr_config_check(modes->hw, config, err));
    modes->config = *config;
    if (tr_config_reads_parameters(config)) read_parameters(modes);
    memset(element, config->input_zero, block);
    modes->kernel->pack_inp(modes->input_zeros, element, block);
    if (config->weight_zero) {
        memset(element, config->weight_zero, (size_t)block * block);
        modes->kernel->pack_wgt(modes->weight_zeros, element, block);
    }
    return TR_OK;
}

/* Takes the accumulators of one row of results into their sums, or as their multipliers. */
static void read_acc(tr_modes *modes, const tr_mode_loop *loop, uint32_t outer,
                     int32_t *restrict sums, int32_t *restrict multipliers) {
    const size_t block = tr_hw_block(modes->hw), mask = tr_hw_depth(modes->hw, TR_MEM_ACC) - 1;
    const bool multiply = tr_config_multiplies(loop->config),
               largest = loop->config->mode == TR_GEMM_MAX;
    for (uint32_t result = 0; result < tr_mode_row_results(loop); result++) {
        const int32_t *acc = modes->acc + (tr_mode_dst(loop, outer, result) & mask) * block;
        for (size_t lane = 0, at = result * block; lane < block; lane++, at++) {
            if (multiply)
                multipliers[at] = (int16_t)acc[lane];
            else
                sums[at] =
                    largest ? TR_MAX(sums[at], acc[lane]) : tr_wrapping_add(sums[at], acc[lane]);
        }
    }
}

static void finish(const tr_modes *modes, const int32_t *restrict values, int8_t *restrict bytes,
                   size_t count) {
    const tr_insn *config = &modes->config;
    /* Clipping first keeps the addition from overflowing. */
    const int32_t zero = config->output_zero;
    const int32_t low = config->clip_min - zero, high = config->clip_max - zero;
    for (size_t i = 0; i < count; i++) {
        const int32_t raised = TR_MAX(values[i], low);
        bytes[i] = (int8_t)(TR_MIN(raised, high) + zero);
    }
    for (size_t i = 0; config->use_table && i < count; i++)
        bytes[i] = modes->table[(uint8_t)bytes[i]];
}

static void write_results(tr_modes *modes, const tr_mode_loop *loop) {
    const size_t block = tr_hw_block(modes->hw), mask = tr_hw_depth(modes->hw, TR_MEM_ACC) - 1;
    const tr_memory memory = tr_config_result_memory(loop->config);
    const uint32_t count = tr_mode_row_results(loop), rows = loop->insn->iter_out;
    int8_t *bytes = (int8_t *)modes->scratch;
    if (memory != TR_MEM_ACC) finish(modes, modes->sums, bytes, block * count * rows);
    size_t at = 0;
    for (uint32_t outer = 0; outer < rows; outer++)
        for (uint32_t result = 0; result < count; result++, at += block) {
            const size_t dst = (size_t)tr_mode_dst(loop, outer, result);
            if (memory == TR_MEM_ACC)
                memcpy(modes->acc + (dst & mask) * block, modes->sums + at,
                       block * sizeof(int32_t));
            else
                memcpy((memory == TR_MEM_OUT ? modes->out : modes->inp) + dst * block, bytes + at,
                       block);
            if (memory == TR_MEM_INP)
                modes->kernel->pack_inp(modes->packed_inp +
                                            dst * block * modes->kernel->inp_scalar_bytes,
                                        bytes + at, block);
        }
}

/* The rules let no result depend on another of the same loop, so each step can take them all. */
tr_status tr_modes_run(tr_modes *modes, const tr_insn *insn, const tr_uop *uops, tr_error *err) {
    const tr_mode_loop loop = {modes->hw, &modes->config, insn, uops};
    TR_TRY(tr_mode_check_loop(&loop, err));
    const size_t count = tr_mode_row_results(&loop), row = count * tr_hw_block(modes->hw);
    if (count == 0) return TR_OK;
    if (insn->reset)
        memset(modes->sums, 0, insn->iter_out * row * sizeof *modes->sums);
    else if (!modes->kernel->multiply_lanes || !tr_terms_fast(modes, &loop))
        tr_terms_plain(modes, &loop);
    for (uint32_t outer = 0; tr_mode_reads_acc(&loop) && outer < insn->iter_out; outer++)
        read_acc(modes, &loop, outer, modes->sums + outer * row, modes->terms + outer * row);
    if (modes->config.output != TR_TO_ACC)
        modes->kernel->rescale(&modes->rescale, modes->config.multiply ? modes->terms : NULL,
                               modes->sums, insn->iter_out * count);
    write_results(modes, &loop);
    return TR_OK;
}
