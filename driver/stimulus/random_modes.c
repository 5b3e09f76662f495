/* Random loops in the quantised modes. Each is drawn again until it keeps the rules. */
#include <string.h>

#include "base/arith.h"
#include "driver/stimulus/random_generator.h"
#include "isa/mode.h"

enum { PARAMETER_SETS = 16, SHAPED_ELEMENTS = 96, ATTEMPTS = 200 };

typedef struct {
    tr_insn config, insn;
    tr_uop uops[TR_WINDOW_UOPS + 2];
    uint64_t reads[TR_MEM_INP + 1], writes; /* A bit for each element of a window. */
    bool acc_outside;                       /* It reads ACC outside the window. */
} candidate;

static uint32_t below(tr_generator *self, uint32_t limit) {
    return tr_generator_below(self, limit);
}

static int32_t signed_bits(tr_generator *self, uint32_t bits) {
    return (int32_t)(uint32_t)tr_random_next(&self->random) >> (32 - bits);
}

static int32_t extreme_word(tr_generator *self) {
    static const int32_t words[] = {INT32_MIN, INT32_MAX, 1 << 30, -(1 << 30), 0, 1, -1};
    return words[below(self, TR_COUNT(words))];
}

/* Random bytes would nearly always give a result of 0 or a clipped one. */
static void draw_parameters(tr_generator *self, uint8_t *bytes) {
    static const uint32_t extreme_shifts[] = {0, 1, 30, 31, 32, 33, 62, 63};
    const uint32_t kind = below(self, 8), power = below(self, 31);
    int32_t words[2] = {signed_bits(self, 13), signed_bits(self, 32)};
    uint32_t shift = below(self, 64);
    if (kind < 2) shift = 36 + below(self, 6);  /* Suits a sum of products. */
    if (kind == 2) shift = 50 + below(self, 6); /* Suits `boost`, or a random accumulator. */
    if (kind == 3) shift = 20 + below(self, 5); /* Suits `multiply`. */
    if (kind == 4 || kind == 5) {               /* Gives many ties. */
        words[1] = (below(self, 4) ? 1 : -1) * (1 << power);
        shift = power + 1 + below(self, kind == 4 ? 3 : 9);
    }
    if (kind == 6) {
        words[0] = extreme_word(self);
        words[1] = extreme_word(self);
        shift = extreme_shifts[below(self, TR_COUNT(extreme_shifts))];
    }
    memcpy(bytes, words, sizeof words);
    bytes[sizeof words] = (uint8_t)(shift + 64 * below(self, 4));
}

void tr_generator_shape_input(tr_generator *self, uint8_t *input) {
    const size_t block = tr_hw_block(self->hw), elements = tr_parameter_elements(self->hw);
    for (size_t set = 0; set < PARAMETER_SETS; set++)
        for (size_t lane = 0; lane < block; lane++) {
            uint8_t bytes[TR_LANE_PARAMETER_BYTES];
            draw_parameters(self, bytes);
            for (size_t b = 0; b < sizeof bytes; b++)
                input[((set * elements + b / block) * block + lane) * block + b % block] = bytes[b];
        }
    for (size_t row = (SHAPED_ELEMENTS - TR_RANDOM_WINDOW) * block; row < SHAPED_ELEMENTS * block;
         row++)
        for (size_t k = 0; k < block; k++) {
            const size_t distance = (k - row) & (block - 1);
            if (distance % 2 || distance / 2 >= TR_WINDOW_AGES) input[row * block + k] = 0;
        }
}

static int32_t zero_point(tr_generator *self) {
    const uint32_t kind = below(self, 6);
    if (kind < 2) return kind ? INT8_MIN : INT8_MAX;
    return kind == 2 ? 0 : signed_bits(self, 8);
}

static tr_insn draw_config(tr_generator *self, uint32_t mode) {
    static const uint32_t outputs[] = {TR_TO_ACC, TR_TO_OUT, TR_TO_OUT, TR_TO_INP,
                                       TR_TO_ACC_RESCALED};
    tr_insn config = {.opcode = TR_OP_CONFIG, .mode = mode};
    config.output = outputs[below(self, TR_COUNT(outputs))];
    config.rounding = below(self, 4);
    config.use_table = below(self, 3) == 0;
    config.boost = below(self, 4) == 0;
    config.multiply = below(self, 5) == 0;
    config.prime = below(self, 4);
    config.input_zero = zero_point(self);
    config.weight_zero = zero_point(self);
    config.output_zero = zero_point(self);
    config.clip_min = below(self, 3) ? INT8_MIN : signed_bits(self, 8);
    config.clip_max = below(self, 3) ? INT8_MAX : signed_bits(self, 8);
    config.pad_before = below(self, 8) ? below(self, 4) : 63;
    config.width = below(self, 8) ? below(self, 10) : UINT16_MAX;
    const tr_memory result = tr_memory_on_chip(tr_config_result_memory(&config));
    const uint32_t depth = tr_hw_depth(self->hw, TR_MEM_ACC);
    config.base[TR_DST] = self->first[result] + below(self, self->size[result]);
    if (!tr_config_finishes(&config) && below(self, 4) == 0)
        config.base[TR_DST] += depth * below(self, TR_MAX_SIZE / depth + 1);
    config.base[TR_SRC] = below(self, self->first[TR_MEM_INP] + self->size[TR_MEM_INP] / 4 + 1);
    /* Parameters must lie in the window; a base without them need not. */
    const uint32_t lowest = tr_config_reads_parameters(&config) ? self->first[TR_MEM_WGT] : 0;
    config.base[TR_WGT] =
        lowest + below(self, self->first[TR_MEM_WGT] - lowest + self->size[TR_MEM_WGT] / 2 + 1);
    for (tr_operand operand = 0; operand < TR_OPERAND_COUNT; operand++)
        config.base[operand] &= TR_MAX_SIZE;
    return config;
}

/* A micro-op's field for an index in the window, where `spare` elements after it are to fit too. */
static uint32_t draw_index(tr_generator *self, tr_memory memory, uint32_t base, uint32_t spare) {
    const uint32_t low = TR_MAX(self->first[memory], base);
    const uint32_t end = self->first[memory] + self->size[memory];
    return low - base + below(self, end > low + spare ? end - low - spare : 1);
}

static void draw_loop(tr_generator *self, candidate *made) {
    static const tr_memory memories[] = {TR_MEM_ACC, TR_MEM_INP, TR_MEM_WGT};
    const tr_insn *config = &made->config;
    const bool window = config->mode == TR_GEMM_WINDOW;
    tr_insn *insn = &made->insn;
    *insn = (tr_insn){.opcode = below(self, 2) ? TR_OP_GEMM : TR_OP_GEMM_SET};
    insn->reset = below(self, 12) == 0;
    insn->iter_out = 1 + below(self, 3);
    insn->iter_in = 1 + below(self, window ? 8 : 5);
    insn->uop_end = below(self, 8) ? 1 + below(self, 4) : TR_WINDOW_UOPS + below(self, 3);
    uint32_t spans[TR_OPERAND_COUNT];
    for (tr_operand operand = 0; operand < TR_OPERAND_COUNT; operand++) {
        const uint32_t mask = tr_hw_depth(self->hw, memories[operand]) - 1;
        const bool weights = operand == TR_WGT;
        insn->factor_out[operand] = weights && below(self, 2) ? 0 : below(self, 9) & mask;
        insn->factor_in[operand] = weights && below(self, 4) ? 0 : below(self, 4) & mask;
        spans[operand] = (insn->iter_out - 1) * insn->factor_out[operand] +
                         (insn->iter_in - 1) * insn->factor_in[operand];
    }
    const uint32_t acc_depth = tr_hw_depth(self->hw, TR_MEM_ACC);
    for (tr_uop *uop = made->uops; uop < made->uops + insn->uop_end; uop++) {
        /* In window mode `dst` is the first column, which is to be near those that exist. */
        const uint32_t column = (config->pad_before > 3 ? config->pad_before - 3 : 0);
        uop->index[TR_DST] =
            window ? (column + below(self, 4)) % acc_depth : below(self, acc_depth);
        uop->index[TR_SRC] = draw_index(self, TR_MEM_INP, config->base[TR_SRC], spans[TR_SRC]);
        uop->index[TR_WGT] = draw_index(self, TR_MEM_WGT, config->base[TR_WGT], spans[TR_WGT]);
    }
}

/* Adds an element to a set. False if it lies outside the window. */
static bool include(const tr_generator *self, tr_memory memory, uint64_t index, uint64_t *set) {
    if (index - self->first[memory] >= self->size[memory]) return false;
    *set |= UINT64_C(1) << (index - self->first[memory]);
    return true;
}

static bool find_reads(const tr_generator *self, const tr_mode_loop *loop, uint64_t *reads) {
    const tr_insn *insn = loop->insn;
    for (const tr_uop *uop = loop->uops; !insn->reset && uop < loop->uops + insn->uop_end; uop++) {
        const tr_iterations reading = tr_mode_reading(loop, uop);
        for (uint32_t step = 0; step < insn->iter_out * insn->iter_in; step++) {
            const uint32_t outer = step / insn->iter_in, inner = step % insn->iter_in;
            if (!include(self, TR_MEM_WGT, tr_mode_index(loop, uop, TR_WGT, outer, inner),
                         &reads[TR_MEM_WGT]))
                return false;
            if (inner >= reading.begin && inner < reading.end &&
                !include(self, TR_MEM_INP, tr_mode_index(loop, uop, TR_SRC, outer, inner),
                         &reads[TR_MEM_INP]))
                return false;
        }
    }
    return true;
}

/* Also finds what it reads and writes. Results in ACC may leave the window, and so wrap. */
static bool is_legal(const tr_generator *self, candidate *made) {
    const tr_mode_loop loop = {self->hw, &made->config, &made->insn, made->uops};
    const tr_memory result = tr_memory_on_chip(tr_config_result_memory(&made->config));
    const uint32_t count = tr_mode_row_results(&loop), depth = tr_hw_depth(self->hw, TR_MEM_ACC);
    uint64_t unused = 0;
    for (uint32_t i = 0; i < tr_parameter_elements(self->hw); i++)
        if (tr_config_reads_parameters(&made->config) &&
            !include(self, TR_MEM_WGT, made->config.base[TR_WGT] + i, &unused))
            return false;
    if (tr_mode_check_loop(&loop, NULL) || !find_reads(self, &loop, made->reads)) return false;
    for (uint32_t i = 0; i < made->insn.iter_out * count; i++) {
        const uint64_t dst = tr_mode_dst(&loop, i / count, i % count);
        if (tr_config_finishes(&made->config) && !include(self, result, dst, &made->writes))
            return false;
        if (tr_mode_reads_acc(&loop) && !include(self, TR_MEM_ACC, dst % depth, &unused))
            made->acc_outside = true;
    }
    return result != TR_MEM_INP || !(made->writes & made->reads[TR_MEM_INP]);
}

static void load_row(tr_generator *self, tr_memory memory, uint32_t index, uint32_t count,
                     uint32_t from) {
    tr_generator_transfer(self, (tr_insn){.opcode = TR_OP_LOAD,
                                          .memory_type = memory,
                                          .sram_base = index,
                                          .dram_base = from,
                                          .y_size = 1,
                                          .x_size = count});
}

static void load_accumulators(tr_generator *self, const tr_mode_loop *loop) {
    const uint32_t depth = tr_hw_depth(self->hw, TR_MEM_ACC);
    const uint64_t end =
        tr_mode_dst(loop, loop->insn->iter_out - 1, tr_mode_row_results(loop) - 1) + 1;
    for (uint64_t at = tr_mode_dst(loop, 0, 0), count; at < end; at += count) {
        count = TR_MIN(end - at, depth - at % depth);
        const tr_memory type = below(self, 2) ? TR_MEM_ACC : TR_MEM_ACC_8BIT;
        load_row(self, type, (uint32_t)(at % depth), (uint32_t)count, below(self, 100));
    }
}

static void emit_config(tr_generator *self, const tr_insn *config) {
    const uint32_t elements = tr_parameter_elements(self->hw);
    if (tr_config_reads_parameters(config)) {
        if (below(self, 8))
            load_row(self, TR_MEM_WGT, config->base[TR_WGT], elements,
                     elements * below(self, PARAMETER_SETS));
        for (uint32_t i = 0; i < elements; i++)
            tr_generator_touch(self, TR_STAGE_COMPUTE, TR_MEM_WGT, config->base[TR_WGT] + i, false);
    }
    self->config = *config;
    tr_builder_emit(&self->builder, TR_STAGE_COMPUTE, *config);
    tr_generator_record(self, TR_STAGE_COMPUTE);
}

static void touch_set(tr_generator *self, tr_memory memory, uint64_t set, bool writes) {
    for (uint32_t i = 0; i < self->size[memory]; i++)
        if (set >> i & 1)
            tr_generator_touch(self, TR_STAGE_COMPUTE, memory, self->first[memory] + i, writes);
}

/* Stores the first row of results where no other store overwrites them, so that a wrong one shows.
 * Results in ACC first bring one of their bytes to OUT. */
static void save_results(tr_generator *self, const tr_mode_loop *loop) {
    const uint32_t first = loop->config->base[TR_DST] % tr_hw_depth(self->hw, TR_MEM_ACC);
    const uint32_t start = first - self->first[TR_MEM_ACC];
    if (start >= self->size[TR_MEM_ACC]) return;
    const uint32_t span = (tr_mode_row_results(loop) - 1) * loop->insn->factor_in[TR_DST] + 1;
    const uint32_t count = TR_MIN(span, self->size[TR_MEM_ACC] - start);
    if (loop->config->output != TR_TO_OUT && below(self, 4)) {
        const tr_insn shift = {.opcode = TR_OP_ALU,
                               .alu_opcode = TR_ALU_SHR,
                               .use_imm = 1,
                               .imm = below(self, 2) ? 0 : 8 * (int32_t)below(self, 4),
                               .iter_out = 1,
                               .iter_in = count,
                               .factor_in = {[TR_DST] = count > 1}};
        touch_set(self, TR_MEM_ACC, ((UINT64_C(1) << count) - 1) << start, true);
        tr_builder_emit_loop(&self->builder, shift, &(tr_uop){{[TR_DST] = first}}, 1);
        tr_generator_record(self, TR_STAGE_COMPUTE);
    }
    if (self->saved_results + count > TR_RANDOM_SAVED_ELEMENTS) self->saved_results = 0;
    const uint32_t area = (self->input_bytes + self->output_bytes) / tr_hw_block(self->hw);
    tr_generator_transfer(self, (tr_insn){.opcode = TR_OP_STORE,
                                          .memory_type = TR_MEM_OUT,
                                          .sram_base = first,
                                          .dram_base = area + self->saved_results,
                                          .y_size = 1,
                                          .x_size = count});
    self->saved_results += count;
}

void tr_generator_add_mode_loop(tr_generator *self) {
    const uint32_t mode = 1 + below(self, 3);
    bool keeps_config = self->config.mode != TR_GEMM_PLAIN && below(self, 3) == 0;
    candidate made = {.config = self->config};
    for (uint32_t attempt = 0;; attempt++) {
        if (attempt == ATTEMPTS) return;
        if (attempt >= 20) keeps_config = false;
        const bool redraws = !keeps_config && attempt % 20 == 0;
        made = (candidate){.config = redraws ? draw_config(self, mode) : made.config};
        draw_loop(self, &made);
        if (is_legal(self, &made)) break;
    }
    const tr_mode_loop loop = {self->hw, &made.config, &made.insn, made.uops};
    if (!keeps_config) emit_config(self, &made.config);
    if (made.config.mode == TR_GEMM_WINDOW && below(self, 2))
        load_row(self, TR_MEM_WGT, self->first[TR_MEM_WGT], self->size[TR_MEM_WGT],
                 SHAPED_ELEMENTS - TR_RANDOM_WINDOW);
    if (made.acc_outside) load_accumulators(self, &loop);
    touch_set(self, TR_MEM_WGT, made.reads[TR_MEM_WGT], false);
    touch_set(self, TR_MEM_INP, made.reads[TR_MEM_INP], false);
    touch_set(self, tr_memory_on_chip(tr_config_result_memory(&made.config)), made.writes, true);
    tr_builder_emit_loop(&self->builder, made.insn, made.uops, made.insn.uop_end);
    tr_generator_record(self, TR_STAGE_COMPUTE);
    if (made.config.output != TR_TO_INP && tr_mode_row_results(&loop) && below(self, 3))
        save_results(self, &loop);
}

void tr_generator_leave_mode(tr_generator *self) {
    if (self->config.mode == TR_GEMM_PLAIN) return;
    const tr_insn config = draw_config(self, TR_GEMM_PLAIN);
    emit_config(self, &config);
}
