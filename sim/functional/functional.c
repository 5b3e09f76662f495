#include "sim/functional/functional.h"

#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "base/random.h"
#include "isa/schedule.h"
#include "sim/functional/modes.h"

struct tr_functional {
    tr_hw hw;
    const tr_kernel *kernel;
    uint32_t lanes, block;
    size_t element_bytes[TR_MEM_ACC + 1]; /* As kept here. */
    uint8_t *memories[TR_MEM_ACC + 1];
    int8_t *zeros;                   /* One element of any type. */
    uint64_t clearings, *cleared_by; /* For each accumulator, the last call of clear on it. */
    /* Only a stream with a CONFIG pays for `modes`. In any other, OUT is not kept. */
    bool uses_modes;
    tr_modes modes;
    const tr_stream *stream;
    tr_dram *dram;
};

static void *element_at(const tr_functional *sim, tr_memory memory, size_t index) {
    return sim->memories[memory] + index * sim->element_bytes[memory];
}

/* Writes `count` elements in their DRAM form to the chip. */
static void put(tr_functional *sim, tr_memory type, size_t index, const int8_t *from,
                size_t count) {
    const tr_memory memory = tr_memory_on_chip(type);
    if (sim->uses_modes && memory != TR_MEM_ACC)
        tr_modes_put(&sim->modes, type, index, from, count);
    if (type == TR_MEM_TABLE) return;
    void *to = element_at(sim, memory, index);
    if (type == TR_MEM_INP) sim->kernel->pack_inp(to, from, count * sim->lanes);
    if (type == TR_MEM_ACC) memcpy(to, from, count * sim->element_bytes[TR_MEM_ACC]);
    for (size_t i = 0; type == TR_MEM_WGT && i < count; i++)
        sim->kernel->pack_wgt(element_at(sim, type, index + i), from + i * sim->block * sim->block,
                              sim->block);
    for (size_t i = 0; type == TR_MEM_ACC_8BIT && i < count * sim->lanes; i++)
        ((int32_t *)to)[i] = (int32_t)from[i];
    if (sim->uses_modes && memory == TR_MEM_ACC) tr_modes_mirror(&sim->modes, index, count);
}

static void load(tr_functional *sim, const tr_insn *insn) {
    const tr_memory type = (tr_memory)insn->memory_type;
    size_t next = insn->sram_base;
    for (uint32_t y = 0; y < insn->y_size; y++) {
        for (; next < tr_insn_row_index(insn, y); next++)
            put(sim, type, next, sim->zeros, 1);
        put(sim, type, next,
            (const int8_t *)sim->dram->bytes + tr_insn_row_address(&sim->hw, insn, y),
            insn->x_size);
        next += insn->x_size;
    }
    for (; next < insn->sram_base + tr_insn_area(insn); next++)
        put(sim, type, next, sim->zeros, 1);
}

static void store(tr_functional *sim, const tr_insn *insn) {
    const size_t scalars = (size_t)insn->x_size * sim->lanes;
    for (uint32_t y = 0; y < insn->y_size; y++) {
        const size_t index = tr_insn_row_index(insn, y);
        const int32_t *restrict from = element_at(sim, TR_MEM_ACC, index);
        uint8_t *restrict to = sim->dram->bytes + tr_insn_row_address(&sim->hw, insn, y);
        if (sim->uses_modes) {
            memcpy(to, sim->modes.out + index * sim->lanes, scalars);
            continue;
        }
        for (size_t i = 0; i < scalars; i++)
            to[i] = (uint8_t)from[i];
    }
}

/* Multiplies `outer_count` x `inner_count` steps of one micro-op, which share their weights. */
static void multiply(tr_functional *sim, const tr_insn *insn, const tr_uop *uop, uint32_t outer,
                     uint32_t inner, uint32_t outer_count, uint32_t inner_count) {
    const size_t lanes = sim->lanes;
    tr_product_run run = {
        .acc = element_at(sim, TR_MEM_ACC, tr_insn_index(insn, uop, TR_DST, outer, inner)),
        .inp = element_at(sim, TR_MEM_INP, tr_insn_index(insn, uop, TR_SRC, outer, inner)),
        .wgt = element_at(sim, TR_MEM_WGT, tr_insn_index(insn, uop, TR_WGT, outer, inner)),
        .block = sim->block,
        .count = {outer_count, inner_count},
        .acc_step = {insn->factor_out[TR_DST] * lanes, insn->factor_in[TR_DST] * lanes},
        .inp_step = {insn->factor_out[TR_SRC] * lanes, insn->factor_in[TR_SRC] * lanes}};
    for (size_t row = 0; row < lanes; row += sim->block) {
        sim->kernel->multiply(&run);
        run.acc += sim->block;
        run.inp = (const char *)run.inp + sim->block * sim->kernel->inp_scalar_bytes;
    }
}

/* Sums commute, so the micro-op loop can go outermost and its weights stay in registers. */
static void accumulate(tr_functional *sim, const tr_insn *insn, const tr_uop *uops) {
    const uint32_t outer_count = insn->factor_out[TR_WGT] ? 1 : insn->iter_out;
    const uint32_t inner_count = insn->factor_in[TR_WGT] ? 1 : insn->iter_in;
    for (uint32_t u = insn->uop_bgn; u < insn->uop_end; u++)
        for (uint32_t outer = 0; outer < insn->iter_out; outer += outer_count)
            for (uint32_t inner = 0; inner < insn->iter_in; inner += inner_count)
                multiply(sim, insn, &uops[u], outer, inner, outer_count, inner_count);
}

/* Zeroes every destination. Returns true for a reset, or if no two steps share a destination. */
static bool clear(tr_functional *sim, const tr_insn *insn, const tr_uop *uops) {
    const size_t bytes = sim->element_bytes[TR_MEM_ACC];
    const uint32_t run = insn->factor_in[TR_DST] == 1 ? insn->iter_in : 1;
    bool distinct = true;
    sim->clearings++;
    for (const tr_uop *uop = uops + insn->uop_bgn; uop < uops + insn->uop_end; uop++)
        for (uint32_t outer = 0; outer < insn->iter_out; outer++)
            for (uint32_t inner = 0; inner < insn->iter_in; inner += run) {
                const uint32_t first = tr_insn_index(insn, uop, TR_DST, outer, inner);
                memset(element_at(sim, TR_MEM_ACC, first), 0, run * bytes);
                for (uint32_t dst = first; !insn->reset && dst < first + run; dst++) {
                    distinct = distinct && sim->cleared_by[dst] != sim->clearings;
                    sim->cleared_by[dst] = sim->clearings;
                }
            }
    return distinct;
}

/* A reset or GEMM_SET, where the last step on an accumulator wins. */
static void overwrite(tr_functional *sim, const tr_insn *insn, const tr_uop *uops) {
    if (clear(sim, insn, uops)) {
        if (!insn->reset) accumulate(sim, insn, uops);
        return;
    }
    for (uint32_t outer = 0; outer < insn->iter_out; outer++)
        for (uint32_t inner = 0; inner < insn->iter_in; inner++)
            for (const tr_uop *uop = uops + insn->uop_bgn; uop < uops + insn->uop_end; uop++) {
                memset(element_at(sim, TR_MEM_ACC, tr_insn_index(insn, uop, TR_DST, outer, inner)),
                       0, sim->element_bytes[TR_MEM_ACC]);
                multiply(sim, insn, uop, outer, inner, 1, 1);
            }
}

static void mirror_results(tr_functional *sim, const tr_insn *insn, const tr_uop *uops) {
    for (const tr_uop *uop = uops + insn->uop_bgn; uop < uops + insn->uop_end; uop++)
        for (uint32_t outer = 0; outer < insn->iter_out; outer++)
            for (uint32_t inner = 0; inner < insn->iter_in; inner++)
                tr_modes_mirror(&sim->modes, tr_insn_index(insn, uop, TR_DST, outer, inner), 1);
}

static void run_plain_loop(tr_functional *sim, const tr_insn *insn, const tr_uop *uops) {
    if (tr_insn_is_gemm(insn))
        (tr_insn_reads_dst(insn) ? accumulate : overwrite)(sim, insn, uops);
    else
        sim->kernel->alu(insn, uops, element_at(sim, TR_MEM_ACC, 0), sim->lanes);
    if (sim->uses_modes) mirror_results(sim, insn, uops);
}

static tr_status execute(void *context, uint32_t index, const tr_insn *insn, tr_stage stage,
                         tr_error *err) {
    (void)index, (void)stage;
    tr_functional *sim = context;
    tr_uop *uops = element_at(sim, TR_MEM_UOP, 0);
    if (tr_insn_area(insn) > 0) {
        TR_TRY(tr_stream_check_transfer(sim->stream, insn, err));
        if (insn->memory_type == TR_MEM_UOP)
            return tr_stream_load_uops(sim->stream, insn, uops, err);
        (insn->opcode == TR_OP_LOAD ? load : store)(sim, insn);
    } else if (insn->opcode == TR_OP_CONFIG) {
        return tr_modes_configure(&sim->modes, insn, err);
    } else if (tr_insn_steps(insn) > 0) {
        if (sim->uses_modes && tr_config_governs(&sim->modes.config, insn))
            return tr_modes_run(&sim->modes, insn, uops, err);
        TR_TRY(tr_stream_check_loop(sim->stream, insn, uops, err));
        run_plain_loop(sim, insn, uops);
    }
    return TR_OK;
}

static bool has_config(const tr_stream *stream) {
    for (uint32_t index = 0; index < stream->insn_count; index++)
        if (tr_insn_opcode(tr_stream_bytes(stream, index)) == TR_OP_CONFIG) return true;
    return false;
}

tr_status tr_functional_run(tr_functional *sim, const tr_stream *stream, tr_dram *dram,
                            tr_error *err) {
    sim->stream = stream;
    sim->dram = dram;
    sim->uses_modes = tr_hw_rescale_lanes(&sim->hw) && has_config(stream);
    if (sim->uses_modes) TR_TRY(tr_modes_begin(&sim->modes, err));
    return tr_schedule_run(stream, execute, sim, err);
}

tr_status tr_functional_begin(tr_functional *sim, const tr_stream *stream, tr_dram *dram,
                              tr_error *err) {
    sim->stream = stream;
    sim->dram = dram;
    sim->uses_modes = true; /* They keep INP, WGT and OUT in the form that callers can read. */
    return tr_modes_begin(&sim->modes, err);
}

tr_status tr_functional_execute(tr_functional *sim, const tr_insn *insn, tr_error *err) {
    return execute(sim, 0, insn, TR_STAGE_COUNT, err);
}

uint32_t tr_functional_step(tr_functional *sim, const tr_insn *insn, uint64_t step) {
    const uint32_t uops = insn->uop_end - insn->uop_bgn;
    const uint32_t iteration = (uint32_t)(step / uops);
    const tr_uop *uop = element_at(sim, TR_MEM_UOP, insn->uop_bgn + (size_t)(step % uops));
    tr_uop indices;
    for (tr_operand operand = 0; operand < TR_OPERAND_COUNT; operand++)
        indices.index[operand] =
            tr_insn_index(insn, uop, operand, iteration / insn->iter_in, iteration % insn->iter_in);
    tr_insn single = *insn;
    single.uop_bgn = 0;
    single.uop_end = single.iter_out = single.iter_in = 1;
    run_plain_loop(sim, &single, &indices);
    return indices.index[TR_DST];
}

tr_chip_view tr_functional_view(const tr_functional *sim) {
    const tr_modes *modes = &sim->modes;
    return (tr_chip_view){.uops = element_at(sim, TR_MEM_UOP, 0),
                          .config = &modes->config,
                          .memories = {[TR_MEM_WGT] = modes->wgt,
                                       [TR_MEM_INP] = modes->inp,
                                       [TR_MEM_ACC] = modes->acc,
                                       [TR_MEM_OUT] = modes->out,
                                       [TR_MEM_TABLE] = modes->table}};
}

static tr_status allocate(tr_functional *sim, uint64_t seed, tr_error *err) {
    enum { CACHE_LINE = 64 };
    sim->element_bytes[TR_MEM_UOP] = sizeof(tr_uop);
    sim->element_bytes[TR_MEM_WGT] = sim->kernel->wgt_element_bytes(sim->block);
    sim->element_bytes[TR_MEM_INP] = sim->lanes * sim->kernel->inp_scalar_bytes;
    sim->element_bytes[TR_MEM_ACC] = sim->lanes * sizeof(int32_t);
    const size_t largest = TR_MAX(sim->element_bytes[TR_MEM_WGT], sim->element_bytes[TR_MEM_ACC]);
    sim->zeros = malloc(largest);
    sim->cleared_by = calloc(tr_hw_depth(&sim->hw, TR_MEM_ACC), sizeof *sim->cleared_by);
    if (!sim->zeros || !sim->cleared_by) return TR_NO_MEMORY(err);
    tr_random random = {seed};
    for (tr_memory memory = 0; memory <= TR_MEM_ACC; memory++) {
        const uint32_t depth = tr_hw_depth(&sim->hw, memory);
        const size_t size = (size_t)tr_round_up(depth * sim->element_bytes[memory], CACHE_LINE);
        sim->memories[memory] = aligned_alloc(CACHE_LINE, size);
        if (!sim->memories[memory]) return TR_NO_MEMORY(err);
        if (memory == TR_MEM_UOP) memset(sim->memories[memory], 0, size);
        for (uint32_t index = 0; memory != TR_MEM_UOP && index < depth; index++) {
            tr_random_fill(&random, sim->zeros, tr_hw_element_bytes(&sim->hw, memory));
            put(sim, memory, index, sim->zeros, 1);
        }
    }
    memset(sim->zeros, 0, largest);
    sim->modes = (tr_modes){.hw = &sim->hw,
                            .kernel = sim->kernel,
                            .packed_inp = sim->memories[TR_MEM_INP],
                            .packed_wgt = sim->memories[TR_MEM_WGT],
                            .acc = element_at(sim, TR_MEM_ACC, 0)};
    return TR_OK;
}

tr_status tr_functional_open(const tr_hw *hw, const char *kernel, uint64_t seed,
                             tr_functional **out, tr_error *err) {
    tr_functional *sim = calloc(1, sizeof *sim);
    *out = NULL;
    if (!sim) return TR_NO_MEMORY(err);
    *sim = (tr_functional){.hw = *hw, .lanes = tr_hw_lanes(hw), .block = tr_hw_block(hw)};
    tr_status status = tr_kernel_choose(kernel, sim->block, &sim->kernel, err);
    if (!status) status = allocate(sim, seed, err);
    if (status)
        tr_functional_close(sim);
    else
        *out = sim;
    return status;
}

void tr_functional_close(tr_functional *sim) {
    if (!sim) return;
    for (size_t memory = 0; memory < TR_COUNT(sim->memories); memory++)
        free(sim->memories[memory]);
    tr_modes_free(&sim->modes);
    free(sim->zeros);
    free(sim->cleared_by);
    free(sim);
}
