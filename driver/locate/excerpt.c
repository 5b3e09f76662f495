#include "driver/locate/excerpt.h"

#include <string.h>

#include "base/arith.h"
#include "driver/locate/edit.h"
#include "isa/mode.h"

enum { ACC_BYTES = 4, MOST_STRETCHES = 256, TEST_CONSTANT = -12345 };

/* Neighbouring elements of ACC or OUT. Byte b of their values goes to `addresses[b]`. */
typedef struct {
    tr_probe_target target;
    uint32_t first, count;
    uint64_t addresses[ACC_BYTES];
} stretch;

/* Adds room for elements of `memory` to the image, and gives the transfer of them. */
static tr_status add_room(tr_case *made, tr_memory memory, uint32_t first, uint32_t count,
                          tr_insn *transfer, uint8_t **room, tr_error *err) {
    const size_t bytes = tr_hw_element_bytes(&made->isa.hw, memory);
    const size_t address = (size_t)tr_round_up(made->before.size, bytes);
    if (!tr_buffer_extend(&made->before, address + count * bytes - made->before.size))
        return TR_NO_MEMORY(err);
    *room = TR_ITEMS(made->before, uint8_t) + address;
    *transfer = (tr_insn){.opcode = memory == TR_MEM_OUT ? TR_OP_STORE : TR_OP_LOAD,
                          .memory_type = memory,
                          .sram_base = first,
                          .dram_base = (uint32_t)(address / bytes),
                          .y_size = 1,
                          .x_size = count,
                          .x_stride = count};
    return TR_OK;
}

/* The stages in `from` finish their work before those in `to` go on. Both are sets of bits. */
static tr_status add_barrier(tr_case *made, uint32_t from, uint32_t to, tr_error *err) {
    tr_insn load = tr_empty_insn(TR_STAGE_LOAD), store = tr_empty_insn(TR_STAGE_STORE),
            compute = tr_empty_insn(TR_STAGE_COMPUTE);
    load.push_next = compute.pop_prev = from >> TR_STAGE_LOAD & 1;
    store.push_prev = compute.pop_next = from >> TR_STAGE_STORE & 1;
    if (load.push_next) TR_TRY(tr_edit_append(made, &load, err));
    if (store.push_prev) TR_TRY(tr_edit_append(made, &store, err));
    load.push_next = store.push_prev = false;
    load.pop_next = compute.push_prev = to >> TR_STAGE_LOAD & 1;
    store.pop_prev = compute.push_next = to >> TR_STAGE_STORE & 1;
    TR_TRY(tr_edit_append(made, &compute, err));
    if (load.pop_next) TR_TRY(tr_edit_append(made, &load, err));
    return store.pop_prev ? tr_edit_append(made, &store, err) : TR_OK;
}

enum { LOAD = 1 << TR_STAGE_LOAD, STORE = 1 << TR_STAGE_STORE };

/* Loads the reference's present contents of a range. OUT comes through ACC, which it overwrites. */
static tr_status restore(tr_case *made, const tr_reference *reference, tr_probe_target target,
                         uint32_t begin, uint32_t end, tr_error *err) {
    const tr_memory memory = target == TR_PROBE_OUT ? TR_MEM_ACC_8BIT : tr_target_memory(target);
    const size_t bytes = tr_target_element_bytes(reference->hw, target);
    for (uint32_t first = begin; first < end; first += TR_MAX_SIZE) {
        tr_insn load;
        uint8_t *room;
        TR_TRY(add_room(made, memory, first, TR_MIN(end - first, TR_MAX_SIZE), &load, &room, err));
        for (uint32_t i = 0; i < load.x_size; i++)
            tr_reference_read(reference, target, first + i, room + i * bytes);
        TR_TRY(tr_edit_append(made, &load, err));
    }
    return TR_OK;
}

static tr_status restore_config(tr_case *made, const tr_reference *reference, tr_error *err) {
    tr_insn config = *reference->chip.config, load;
    config.pop_prev = config.pop_next = config.push_prev = config.push_next = false;
    if (!tr_config_reads_parameters(&config)) return tr_edit_append(made, &config, err);
    uint8_t *room;
    TR_TRY(add_room(made, TR_MEM_WGT, config.base[TR_WGT], tr_parameter_elements(reference->hw),
                    &load, &room, err));
    memcpy(room, reference->parameters.data, reference->parameters.size);
    TR_TRY(tr_edit_append(made, &load, err));
    TR_TRY(add_barrier(made, LOAD, 0, err));
    TR_TRY(tr_edit_append(made, &config, err));
    return add_barrier(made, 0, LOAD, err);
}

static tr_status restore_all(tr_case *made, const tr_reference *reference,
                             const tr_element_set *sets, tr_error *err) {
    static const tr_probe_target targets[] = {TR_PROBE_INP, TR_PROBE_WGT, TR_PROBE_UOP,
                                              TR_PROBE_OUT, TR_PROBE_ACC, TR_PROBE_TABLE};
    if (reference->chip.config->mode != TR_GEMM_PLAIN) TR_TRY(restore_config(made, reference, err));
    for (size_t i = 0; i < TR_COUNT(targets); i++)
        TR_TRY(restore(made, reference, targets[i], sets[targets[i]].begin, sets[targets[i]].end,
                       err));
    return add_barrier(made, LOAD, LOAD | STORE, err);
}

/* They keep their order in the stream, and the tokens that pass between two of them. */
static tr_status add_insns(tr_case *made, const tr_reference *reference,
                           const tr_excerpt_request *request, tr_error *err) {
    const uint32_t length = reference->stream.insn_count;
    tr_case all = {.isa = made->isa};
    tr_buffer tokens = {0}, chosen = {0};
    tr_status status = tr_buffer_extend(&chosen, length) ? TR_OK : TR_NO_MEMORY(err);
    if (!status)
        status =
            tr_buffer_add(&all.insns, reference->of->insns.data, reference->of->insns.size, err);
    if (!status) status = tr_list_tokens(&all, &tokens, err);
    if (!status) {
        for (uint32_t position = request->begin; position < request->end; position++)
            chosen.data[tr_reference_index(reference, position)] = 1;
        TR_EACH (const tr_token, token, tokens)
            if (token->taker == TR_NO_TAKER || !chosen.data[token->sender] ||
                !chosen.data[token->taker])
                tr_edit_remove_token(&all, token);
        for (uint32_t index = 0; index < length; index++)
            if (chosen.data[index])
                tr_buffer_append(&made->insns, tr_case_insn(&all, index), TR_INSN_BYTES);
        status = tr_buffer_status(&made->insns, err);
    }
    tr_case_free(&all);
    tr_buffer_free(&tokens);
    tr_buffer_free(&chosen);
    return status;
}

static void list_stretches(tr_excerpt *self, tr_probe_target target) {
    const tr_element_set *set = &self->footprint.written[target];
    const uint32_t most = TR_MIN(MOST_STRETCHES, tr_hw_depth(&self->made.isa.hw, TR_MEM_UOP));
    for (uint32_t index = set->begin, found = 0; index < set->end && found < most;) {
        stretch next = {target, .first = index};
        while (next.count < TR_MAX_ITER && tr_element_set_has(set, index + next.count))
            next.count++;
        if (next.count) tr_buffer_append(&self->dumped, &next, sizeof next);
        found += next.count > 0;
        index += TR_MAX(next.count, 1);
    }
}

/* Runs `loop` over each stretch of `target`, with a micro-op that it loads first. */
static tr_status add_loops(tr_excerpt *self, tr_probe_target target, tr_insn loop, bool loads_uops,
                           tr_error *err) {
    const uint32_t step = tr_hw_depth(&self->made.isa.hw, TR_MEM_ACC) > 1;
    loop.iter_out = 1;
    loop.factor_in[TR_DST] = step;
    if (loop.opcode == TR_OP_ALU) loop.factor_in[TR_SRC] = step;
    TR_EACH (const stretch, each, self->dumped) {
        if (each->target != target) continue;
        loop.uop_bgn = loop.uop_end++;
        loop.iter_in = each->count;
        if (loads_uops) {
            tr_insn load;
            uint8_t *room;
            const tr_uop uop = {{each->first, each->first}};
            TR_TRY(add_room(&self->made, TR_MEM_UOP, loop.uop_bgn, 1, &load, &room, err));
            TR_TRY(tr_uop_encode(&self->made.isa, &uop, room, err));
            TR_TRY(tr_edit_append(&self->made, &load, err));
        }
        TR_TRY(tr_edit_append(&self->made, &loop, err));
    }
    return TR_OK;
}

static tr_status add_stores(tr_excerpt *self, tr_probe_target target, uint32_t byte,
                            tr_error *err) {
    TR_TRY(add_barrier(&self->made, 0, STORE, err));
    TR_EACH (stretch, each, self->dumped) {
        if (each->target != target) continue;
        tr_insn store;
        uint8_t *room;
        TR_TRY(add_room(&self->made, TR_MEM_OUT, each->first, each->count, &store, &room, err));
        each->addresses[byte] = (uint64_t)(room - TR_ITEMS(self->made.before, uint8_t));
        TR_TRY(tr_edit_append(&self->made, &store, err));
    }
    return add_barrier(&self->made, STORE, 0, err);
}

static tr_insn alu_with(tr_alu_op op, int32_t imm) {
    return (tr_insn){TR_OP_ALU, .alu_opcode = op, .use_imm = true, .imm = imm};
}

/* Where OUT follows ACC, a dump of words needs no store of OUT alone. Its first shift is by 0,
 * because upstream's OUT does not follow a load or a reset. */
static tr_status add_dump(tr_excerpt *self, tr_dump dump, tr_error *err) {
    if (dump == TR_DUMP_NOTHING) return TR_OK;
    if (dump == TR_DUMP_BYTES || self->footprint.splits_out)
        TR_TRY(add_stores(self, TR_PROBE_OUT, 0, err));
    const bool has_words = dump == TR_DUMP_WORDS && self->footprint.written[TR_PROBE_ACC].end;
    for (uint32_t byte = 0; has_words && byte < ACC_BYTES; byte++) {
        TR_TRY(add_loops(self, TR_PROBE_ACC, alu_with(TR_ALU_SHR, byte ? 8 : 0), byte == 0, err));
        TR_TRY(add_stores(self, TR_PROBE_ACC, byte, err));
    }
    return TR_OK;
}

static tr_status add_body(tr_excerpt *self, tr_reference *reference,
                          const tr_excerpt_request *request, tr_error *err) {
    if (request->body == TR_BODY_LOADED) {
        const tr_element_set *written = self->footprint.written;
        const tr_element_set *acc = &written[TR_PROBE_ACC], *out = &written[TR_PROBE_OUT];
        if (self->footprint.splits_out)
            TR_TRY(restore(&self->made, reference, TR_PROBE_OUT, out->begin, out->end, err));
        return restore(&self->made, reference, TR_PROBE_ACC, acc->begin, acc->end, err);
    }
    if (request->body == TR_BODY_CONSTANT) {
        TR_TRY(add_loops(self, TR_PROBE_OUT, (tr_insn){TR_OP_GEMM, .reset = true}, true, err));
        TR_TRY(add_loops(self, TR_PROBE_OUT, alu_with(TR_ALU_ADD, TEST_CONSTANT), false, err));
        return TR_OK;
    }
    TR_TRY(tr_reference_seek(reference, request->begin, err));
    memcpy(self->made.before.data, reference->image.data, reference->image.size);
    if (request->begin > 0)
        TR_TRY(restore_all(&self->made, reference, self->footprint.needed, err));
    return add_insns(&self->made, reference, request, err);
}

tr_status tr_excerpt_make(tr_excerpt *excerpt, tr_reference *reference,
                          const tr_excerpt_request *request, tr_error *err) {
    TR_TRY(tr_case_copy(&excerpt->made, reference->of, err));
    tr_buffer_truncate(&excerpt->made.insns, 0);
    tr_buffer_truncate(&excerpt->dumped, 0);
    TR_TRY(tr_footprint_of(&excerpt->footprint, reference, request->begin, request->end, err));
    list_stretches(excerpt, TR_PROBE_ACC);
    list_stretches(excerpt, TR_PROBE_OUT);
    TR_TRY(tr_buffer_status(&excerpt->dumped, err));
    TR_TRY(add_body(excerpt, reference, request, err));
    TR_TRY(add_barrier(&excerpt->made, LOAD | STORE, 0, err));
    TR_TRY(add_dump(excerpt, request->dump, err));
    return tr_edit_append(&excerpt->made, &(tr_insn){.opcode = TR_OP_FINISH}, err);
}

/* A value of a stretch that was brought out, and otherwise 0. */
static int64_t dumped_value(const stretch *from, const uint8_t *image, size_t at) {
    if (!from->addresses[0]) return 0;
    if (from->target == TR_PROBE_OUT) return (int8_t)image[from->addresses[0] + at];
    uint32_t word = 0;
    for (uint32_t byte = 0; byte < ACC_BYTES; byte++)
        word |= (uint32_t)image[from->addresses[byte] + at] << 8 * byte;
    return (int32_t)word;
}

void tr_excerpt_explain(const tr_excerpt *excerpt, const uint8_t *got, const uint8_t *wanted,
                        tr_finding *finding) {
    const uint32_t lanes = tr_hw_lanes(&excerpt->made.isa.hw);
    TR_EACH (const stretch, each, excerpt->dumped)
        for (uint32_t at = 0; at < each->count * lanes; at++) {
            finding->got = dumped_value(each, got, at);
            finding->wanted = dumped_value(each, wanted, at);
            finding->place = (tr_place){each->target, each->first + at / lanes, at % lanes};
            if (finding->got != finding->wanted) return;
        }
    size_t address = 0;
    while (got[address] == wanted[address])
        address++;
    finding->place = (tr_place){TR_PROBE_DRAM, address, 0};
    finding->got = (int64_t)(int8_t)got[address];
    finding->wanted = (int64_t)(int8_t)wanted[address];
}

void tr_excerpt_free(tr_excerpt *excerpt) {
    tr_case_free(&excerpt->made);
    tr_footprint_free(&excerpt->footprint);
    tr_buffer_free(&excerpt->dumped);
}
