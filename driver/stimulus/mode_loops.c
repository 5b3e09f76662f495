/* Loops in the quantised modes, with rescales that suit their data. */
#include <string.h>

#include "base/arith.h"
#include "driver/stimulus/writer.h"
#include "isa/mode.h"

enum { ATTEMPTS = 100, MAX_SHIFT = 63, PRODUCT_BITS = 16, FACTOR_BITS = 16, BYTE_BITS = 7 };

typedef struct {
    tr_insn config;
    tr_loop_shape shape;
} candidate;

static tr_mode_loop view(const tr_writer *self, const candidate *made) {
    return (tr_mode_loop){self->hw, &made->config, &made->shape.insn, made->shape.uops};
}

static void draw_operation(tr_writer *self, candidate *made, bool dense) {
    tr_values *values = &self->values;
    tr_insn *config = &made->config, *insn = &made->shape.insn;
    *config = tr_values_insn(values, &self->program.isa, TR_OP_CONFIG);
    config->mode = TR_GEMM_SUM + tr_values_below(values, 3);
    if (tr_values_one_in(values, 3)) config->output = TR_TO_ACC_RESCALED; /* It hides no bit. */
    config->boost = tr_values_one_in(values, 4);
    config->multiply = tr_values_one_in(values, 6);
    config->input_zero = tr_values_byte(values) ^ tr_values_signed(values, 1);
    config->weight_zero = tr_values_byte(values) ^ tr_values_signed(values, 1);
    if (!tr_values_one_in(values, 4)) {
        config->clip_min = INT8_MIN + (int32_t)tr_values_field(values, 63);
        config->clip_max = INT8_MAX - (int32_t)tr_values_field(values, 63);
    }
    /* With `reset` the sums are those in ACC, so they can have any value. */
    const bool rescales_acc = dense && tr_values_one_in(values, 2);
    const bool accumulates = rescales_acc || tr_values_one_in(values, 2);
    *insn = tr_values_insn(values, &self->program.isa, accumulates ? TR_OP_GEMM : TR_OP_GEMM_SET);
    insn->reset = rescales_acc || tr_values_one_in(values, 16);
    if (rescales_acc) config->multiply = 0;
    if (rescales_acc && config->mode == TR_GEMM_MAX) config->mode = TR_GEMM_SUM;
    if (rescales_acc && tr_values_one_in(values, 2)) values->style = TR_DATA_TIES;
    if (rescales_acc && tr_values_one_in(values, 4)) insn->opcode = TR_OP_GEMM_SET; /* Sums of 0. */
}

/* Puts the right edge of the image at one of the columns, or far from them. */
static void draw_columns(tr_writer *self, candidate *made, bool dense) {
    tr_values *values = &self->values;
    tr_insn *config = &made->config, *insn = &made->shape.insn;
    const uint32_t depth = tr_writer_depth(self, TR_MEM_ACC);
    const uint32_t first =
        tr_values_one_in(values, 4) ? tr_values_field(values, depth - 1) : config->pad_before;
    for (uint32_t i = 0; i < made->shape.count; i++)
        made->shape.uops[i].index[TR_DST] =
            (first - TR_MIN(first, 2) + tr_values_below(values, 4)) % depth;
    const uint32_t edge =
        first + tr_values_below(values, insn->iter_in + 1) * insn->factor_in[TR_SRC];
    if (edge > config->pad_before && !tr_values_one_in(values, 3))
        config->width = TR_MIN(edge - config->pad_before, TR_MAX_SIZE);
    if (dense || !tr_values_one_in(values, 24)) return;
    /* A long row with long steps counts far past any width. */
    made->shape.count = insn->iter_out = 1;
    insn->iter_in = TR_MIN(depth / 2 + 1, 600);
    insn->factor_in[TR_SRC] = tr_writer_depth(self, TR_MEM_INP) - 1;
    insn->factor_in[TR_DST] = depth > 1;
    insn->factor_in[TR_WGT] = 0;
}

static void draw_indices(tr_writer *self, candidate *made, bool dense) {
    tr_values *values = &self->values;
    tr_insn *config = &made->config;
    tr_loop_shape *shape = &made->shape;
    const bool window = config->mode == TR_GEMM_WINDOW;
    const tr_memory result = tr_config_result_memory(config);
    const tr_memory memories[] = {result, TR_MEM_INP, TR_MEM_WGT};
    tr_shape_draw_counts(self, shape, window ? TR_WINDOW_UOPS : TR_SHAPE_UOPS, dense);
    for (tr_operand operand = 0; operand < TR_OPERAND_COUNT; operand++) {
        const uint32_t lowest = tr_shape_draw_operand(
            self, shape, operand, tr_writer_depth(self, memories[operand]), dense);
        config->base[operand] = operand == TR_DST ? lowest : tr_values_below(values, lowest + 1);
        for (uint32_t i = 0; i < shape->count; i++)
            shape->uops[i].index[operand] -= config->base[operand];
    }
    const uint32_t mask = tr_writer_depth(self, TR_MEM_ACC) - 1;
    shape->insn.factor_out[TR_DST] &= mask; /* INP may be deeper than these fields reach. */
    shape->insn.factor_in[TR_DST] &= mask;
    for (uint32_t i = 0; i < shape->count; i++)
        shape->uops[i].index[TR_DST] = tr_values_field(values, mask);
    if (result == TR_MEM_ACC && tr_values_one_in(values, 4)) /* Indices into ACC wrap. */
        config->base[TR_DST] = tr_values_field(values, TR_MAX_SIZE);
    if (window) draw_columns(self, made, dense);
    shape->insn.uop_bgn = 0;
    shape->insn.uop_end = shape->count;
}

/* Selects the results in `memory`, or the sums that they start from. */
static void select_results(tr_writer *self, const tr_mode_loop *loop, tr_memory memory) {
    memset(self->selected[TR_DST], false, sizeof self->selected[TR_DST]);
    const uint32_t depth = tr_writer_depth(self, memory);
    for (uint32_t outer = 0; outer < loop->insn->iter_out; outer++)
        for (uint32_t result = 0; result < tr_mode_row_results(loop); result++)
            self->selected[TR_DST][tr_mode_dst(loop, outer, result) % depth] = true;
}

/* False if transfers cannot reach one of them. */
static bool select_operands(tr_writer *self, const tr_mode_loop *loop) {
    const tr_insn *insn = loop->insn;
    tr_writer_select_none(self);
    for (const tr_uop *uop = loop->uops; !insn->reset && uop < loop->uops + insn->uop_end; uop++) {
        const tr_iterations reading = tr_mode_reading(loop, uop);
        for (uint32_t step = 0; step < insn->iter_out * insn->iter_in; step++) {
            const uint32_t outer = step / insn->iter_in, inner = step % insn->iter_in;
            self->selected[TR_WGT][tr_mode_index(loop, uop, TR_WGT, outer, inner)] = true;
            if (inner < reading.begin || inner >= reading.end) continue;
            const uint64_t index = tr_mode_index(loop, uop, TR_SRC, outer, inner);
            if (index >= TR_WRITER_DEPTH) return false;
            self->selected[TR_SRC][index] = true;
        }
    }
    return true;
}

static bool is_usable(tr_writer *self, const candidate *made) {
    const tr_mode_loop loop = view(self, made);
    const tr_memory result = tr_config_result_memory(&made->config);
    if (tr_config_check(self->hw, &made->config, NULL) || tr_mode_check_loop(&loop, NULL) ||
        !select_operands(self, &loop))
        return false;
    select_results(self, &loop, result);
    for (uint32_t i = 0; result == TR_MEM_INP && i < tr_writer_depth(self, result); i++)
        if (self->selected[TR_DST][i] && self->selected[TR_SRC][i]) return false;
    return tr_writer_can_afford(self, TR_DST, TR_MEM_ACC) &&
           tr_writer_can_afford(self, TR_SRC, TR_MEM_INP) &&
           tr_writer_can_afford(self, TR_WGT, TR_MEM_WGT);
}

/* Chooses a bias, a multiplier and a shift that rescale a sum of 0 to within about 2 of where the
 * result saturates. Random ones would almost never show how rounding and saturation meet. */
static uint32_t aim_at_saturation(tr_values *values, int32_t *bias, int32_t *multiplier) {
    const uint32_t shift = tr_values_below(values, 30);
    const int64_t factor = (INT64_C(1) << shift) + 1 + tr_values_below(values, 1U << shift);
    const int64_t size = (INT64_C(1) << (31 + shift)) / factor + tr_values_below(values, 2);
    *bias = (int32_t)(tr_values_one_in(values, 2) ? -size : TR_MIN(size, INT32_MAX));
    *multiplier = (int32_t)(tr_values_one_in(values, 2) ? -factor : factor);
    return shift;
}

/* As above, but the result is the largest one with one bit cleared, and a fraction of at least a
 * half. Rounding must not take that for the largest, and must carry into the cleared bit. */
static uint32_t aim_beside_saturation(tr_values *values, int32_t *bias, int32_t *multiplier) {
    const int64_t rounded = (INT64_C(1) << 31) - (INT64_C(1) << tr_values_below(values, 31));
    for (;;) {
        const uint32_t shift = 1 + tr_values_below(values, 29);
        const int64_t one = INT64_C(1) << shift;
        const int64_t factor = one + 1 + tr_values_below(values, 1U << shift);
        const int64_t missing = rounded * one % factor;
        if (missing == 0 || missing > one / 2) continue;
        *bias = (int32_t)(rounded * one / factor);
        *multiplier = (int32_t)factor;
        return shift;
    }
}

/* A shift that ignored the size of the product would nearly always give 0 or a clipped result. */
static void draw_lane(tr_values *values, const candidate *made, uint8_t *bytes) {
    const tr_insn *config = &made->config, *insn = &made->shape.insn;
    const bool from_acc = insn->opcode == TR_OP_GEMM && !config->multiply;
    uint32_t sum_bits = PRODUCT_BITS + (config->boost ? TR_BOOST_BITS : 0);
    if (from_acc) sum_bits = values->style == TR_DATA_TIES ? TR_MIN(values->pivot + 8, 32) : 32;
    const uint32_t factor_bits = config->multiply              ? FACTOR_BITS
                                 : tr_values_one_in(values, 2) ? 32
                                                               : 1 + tr_values_below(values, 32);
    const uint32_t result_bits = tr_config_finishes(config) ? BYTE_BITS + tr_values_below(values, 4)
                                                            : tr_values_below(values, 38);
    int32_t words[2];
    words[0] = tr_values_signed(values, 1 + tr_values_below(values, sum_bits));
    words[1] = tr_values_signed(values, factor_bits);
    uint32_t shift = sum_bits + factor_bits - TR_MIN(result_bits, sum_bits + factor_bits);
    if (insn->reset && !from_acc && config->output == TR_TO_ACC_RESCALED) {
        shift = tr_values_one_in(values, 3) ? aim_at_saturation(values, &words[0], &words[1])
                                            : aim_beside_saturation(values, &words[0], &words[1]);
    } else if (values->style == TR_DATA_TIES && from_acc) {
        const uint32_t power = tr_values_below(values, 32);
        words[0] = 0;
        words[1] = (int32_t)(tr_values_one_in(values, 4) ? 0 - (1U << power) : 1U << power);
        if (tr_values_one_in(values, 4)) words[1] ^= 1 << tr_values_below(values, 31);
        shift = power + values->pivot + 1;
    } else if (values->style == TR_DATA_CORNERS || tr_values_one_in(values, 8)) {
        words[0] = tr_values_word(values);
        words[1] = tr_values_word(values);
        if (tr_values_one_in(values, 2)) shift = tr_values_below(values, MAX_SHIFT + 1);
    }
    memcpy(bytes, words, sizeof words);
    bytes[sizeof words] =
        (uint8_t)(TR_MIN(shift, MAX_SHIFT) + (MAX_SHIFT + 1) * tr_values_below(values, 4));
}

static void emit_config(tr_writer *self, const candidate *made) {
    const tr_insn *config = &made->config;
    const uint64_t block = tr_hw_block(self->hw);
    const tr_range place = {config->base[TR_WGT], tr_parameter_elements(self->hw)};
    if (tr_config_reads_parameters(config)) {
        const uint64_t address = tr_writer_transfer(self, tr_writer_row(TR_MEM_WGT, place));
        for (uint64_t lane = 0; lane < block; lane++) {
            uint8_t bytes[TR_LANE_PARAMETER_BYTES];
            draw_lane(&self->values, made, bytes);
            for (uint64_t b = 0; b < sizeof bytes; b++)
                tr_writer_put(self, address + (b / block * block + lane) * block + b % block,
                              &bytes[b], 1);
        }
        for (uint32_t i = 0; i < place.count; i++)
            tr_writer_touch(self, TR_STAGE_COMPUTE, TR_MEM_WGT, place.first + i);
    }
    tr_writer_emit(self, TR_STAGE_COMPUTE, *config);
    self->is_in_mode = true;
}

static void emit_loop(tr_writer *self, const candidate *made, bool afresh) {
    const tr_mode_loop loop = view(self, made);
    const tr_memory result = tr_config_result_memory(&made->config);
    tr_insn insn = made->shape.insn;
    if (!self->has_table && made->config.use_table && tr_config_finishes(&made->config)) {
        const tr_range whole = {0, tr_writer_depth(self, TR_MEM_TABLE)};
        tr_writer_transfer(self, tr_writer_row(TR_MEM_TABLE, whole));
        self->has_table = true;
    }
    tr_writer_load_uops(self, &insn, made->shape.uops, made->shape.count);
    tr_writer_supply(self, TR_SRC, TR_MEM_INP, afresh);
    tr_writer_supply(self, TR_WGT, TR_MEM_WGT, afresh);
    select_results(self, &loop, TR_MEM_ACC);
    if (tr_mode_reads_acc(&loop)) tr_writer_supply(self, TR_DST, TR_MEM_ACC, afresh);
    emit_config(self, made);
    select_results(self, &loop, result);
    tr_writer_touch_selected(self, TR_SRC, TR_MEM_INP);
    tr_writer_touch_selected(self, TR_WGT, TR_MEM_WGT);
    tr_writer_touch_selected(self, TR_DST, result);
    tr_writer_emit(self, TR_STAGE_COMPUTE, insn);
    tr_writer_reveal(self, result);
}

void tr_writer_add_mode_loop(tr_writer *self, bool dense) {
    candidate operation = {0};
    draw_operation(self, &operation, dense);
    for (uint32_t attempt = 0; attempt < ATTEMPTS; attempt++) {
        candidate made = operation;
        draw_indices(self, &made, dense);
        if (!is_usable(self, &made)) continue;
        emit_loop(self, &made, dense || tr_values_one_in(&self->values, 2));
        return;
    }
}
