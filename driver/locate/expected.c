#include "driver/locate/expected.h"

#include <string.h>

#include "base/arith.h"
#include "isa/mode.h"

enum { MOST_STEP_BYTES = 1 << 26, WORD_BYTES = 4, SHIFT_MASK = 63 };

typedef struct {
    uint64_t cycle; /* Of its last write. */
    uint8_t wanted, got;
    bool is_written;
} byte_state;

typedef struct {
    uint64_t index;
    byte_state bytes[];
} element;

/* In `steps`, its data follows it. */
typedef struct {
    uint64_t cycle, index;
    uint32_t offset, size;
} logged_write;

static size_t element_size(const tr_hw *hw, tr_probe_target target) {
    return sizeof(element) + tr_target_element_bytes(hw, target) * sizeof(byte_state);
}

static uint32_t value_bytes(tr_probe_target target) {
    return target == TR_PROBE_ACC || target == TR_PROBE_UOP ? WORD_BYTES : 1;
}

static int64_t value_of(tr_probe_target target, const uint8_t *bytes) {
    if (value_bytes(target) == 1) return target == TR_PROBE_PARAMETERS ? *bytes : (int8_t)*bytes;
    uint32_t word;
    memcpy(&word, bytes, sizeof word);
    return target == TR_PROBE_UOP ? (int64_t)word : (int32_t)word;
}

static tr_place place_of(const tr_hw *hw, tr_probe_target target, uint64_t index, uint32_t byte) {
    if (target != TR_PROBE_DRAM) return (tr_place){target, index, byte / value_bytes(target)};
    return (tr_place){target, index * tr_target_element_bytes(hw, target) + byte, 0};
}

static tr_status expect(tr_expected *self, const tr_reference *reference, tr_probe_target target,
                        uint64_t index, uint8_t *scratch, tr_error *err) {
    tr_map *map = &self->elements[target];
    const size_t count = tr_map_count(map), size = tr_target_element_bytes(reference->hw, target);
    element *added = tr_map_put(map, &index, sizeof index, element_size(reference->hw, target));
    if (!added) return TR_NO_MEMORY(err);
    added->index = index;
    tr_reference_read(reference, target, index, scratch);
    for (size_t byte = 0; byte < size; byte++)
        added->bytes[byte].wanted = scratch[byte];
    if (tr_map_count(map) > count && target != TR_PROBE_PARAMETERS) self->unwritten += size;
    return TR_OK;
}

static tr_status expect_all(tr_expected *self, const tr_reference *reference, const tr_insn *insn,
                            const tr_footprint *footprint, uint8_t *scratch, tr_error *err) {
    for (tr_probe_target target = 0; target < TR_PROBE_DRAM; target++) {
        const tr_element_set *set = &footprint->written[target];
        for (uint32_t index = set->begin; index < set->end; index++)
            if (tr_element_set_has(set, index))
                TR_TRY(expect(self, reference, target, index, scratch, err));
    }
    for (uint64_t y = 0; insn->opcode == TR_OP_STORE && y < insn->y_size; y++)
        for (uint32_t x = 0; x < insn->x_size; x++)
            TR_TRY(expect(self, reference, TR_PROBE_DRAM, insn->dram_base + y * insn->x_stride + x,
                          scratch, err));
    return TR_OK;
}

tr_status tr_expected_make(tr_expected *expected, tr_reference *reference, tr_footprint *scratch,
                           tr_error *err) {
    const tr_hw *hw = reference->hw;
    const tr_insn insn = tr_reference_insn(reference, reference->position);
    expected->isa = reference->stream.isa;
    expected->is_plain_loop =
        tr_insn_steps(&insn) > 0 && !tr_config_governs(reference->chip.config, &insn);
    TR_TRY(tr_footprint_of(scratch, reference, reference->position, reference->position + 1, err));
    tr_buffer bytes = {0};
    tr_buffer_extend(&bytes, tr_hw_element_bytes(hw, TR_MEM_WGT) +
                                 tr_hw_element_bytes(hw, TR_MEM_ACC) + TR_LANE_PARAMETER_BYTES);
    tr_status status = tr_buffer_status(&bytes, err);
    if (!status)
        status = expect_all(expected, reference, &insn, scratch, TR_ITEMS(bytes, uint8_t), err);
    tr_buffer_free(&bytes);
    return status;
}

tr_write_fault tr_expected_note(tr_expected *expected, const tr_hw *hw,
                                const tr_probe_write *write) {
    const tr_probe_target target = write->target;
    const uint32_t size = tr_target_element_bytes(hw, target);
    const uint64_t first =
        target == TR_PROBE_DRAM ? write->index : write->index * size + write->offset;
    element *found = NULL;
    for (uint32_t at = 0, byte = (uint32_t)(first % size); at < write->size; at++, byte++) {
        if (byte == size) byte = 0;
        if (at == 0 || byte == 0) {
            const uint64_t index = (first + at) / size;
            found = expected ? tr_map_get(&expected->elements[target], &index, sizeof index,
                                          element_size(hw, target))
                             : NULL;
            if (!found)
                return (tr_write_fault){TR_FOUND_EXTRA_WRITE, write->cycle,
                                        place_of(hw, target, index, byte),
                                        .got = value_of(target, write->data + at)};
        }
        byte_state *state = &found->bytes[byte];
        expected->unwritten -= !state->is_written && target != TR_PROBE_PARAMETERS;
        *state = (byte_state){write->cycle, state->wanted, write->data[at], true};
    }
    if (found && expected->is_plain_loop && target == TR_PROBE_ACC &&
        expected->steps.size < MOST_STEP_BYTES) {
        const logged_write logged = {write->cycle, write->index, write->offset, write->size};
        tr_buffer_append(&expected->steps, &logged, sizeof logged);
        tr_buffer_append(&expected->steps, write->data, write->size);
    }
    return (tr_write_fault){0};
}

/* Bits that a micro-op or a shift does not use are not compared. */
static tr_write_fault judge_value(const tr_isa *isa, tr_probe_target target, const element *of,
                                  uint32_t first) {
    tr_write_fault fault = {.place = place_of(&isa->hw, target, of->index, first)};
    uint8_t got[WORD_BYTES] = {0}, wanted[WORD_BYTES] = {0};
    bool is_written = true;
    for (uint32_t byte = 0; byte < value_bytes(target); byte++) {
        const byte_state *state = &of->bytes[first + byte];
        const bool is_shift = target == TR_PROBE_PARAMETERS && first == TR_LANE_PARAMETER_BYTES - 1;
        got[byte] = is_shift ? state->got & SHIFT_MASK : state->got;
        wanted[byte] = is_shift ? state->wanted & SHIFT_MASK : state->wanted;
        is_written = is_written && state->is_written;
        fault.cycle = TR_MAX(fault.cycle, state->cycle);
    }
    if (target == TR_PROBE_UOP) {
        const tr_uop uop = tr_uop_decode(isa, got);
        tr_uop_encode(isa, &uop, got, NULL);
    }
    fault.got = value_of(target, got);
    fault.wanted = value_of(target, wanted);
    if (!is_written && target != TR_PROBE_PARAMETERS) fault.kind = TR_FOUND_MISSING_WRITE;
    if (is_written && fault.got != fault.wanted) fault.kind = TR_FOUND_WRONG_VALUE;
    return fault;
}

static const element *element_at(const tr_expected *self, tr_probe_target target, size_t number) {
    return (const void *)(self->elements[target].values.data +
                          number * element_size(&self->isa->hw, target));
}

/* Of the faults of one kind, the first in time, and among those the first in the buffers. */
static tr_write_fault find_fault(const tr_expected *self, tr_finding_kind kind) {
    tr_write_fault first = {0};
    for (tr_probe_target target = 0; target < TR_PROBE_TARGETS; target++) {
        const uint32_t size = tr_target_element_bytes(&self->isa->hw, target);
        for (size_t number = 0; number < tr_map_count(&self->elements[target]); number++)
            for (uint32_t byte = 0; byte < size; byte += value_bytes(target)) {
                const tr_write_fault fault =
                    judge_value(self->isa, target, element_at(self, target, number), byte);
                if (fault.kind == kind && (!first.kind || fault.cycle < first.cycle)) first = fault;
            }
    }
    return first;
}

tr_write_fault tr_expected_judge(const tr_expected *expected) {
    const tr_write_fault wrong = find_fault(expected, TR_FOUND_WRONG_VALUE);
    return wrong.kind ? wrong : tr_expected_find_missing(expected, NULL);
}

tr_write_fault tr_expected_find_missing(const tr_expected *expected, tr_port *port) {
    if (expected->unwritten) return find_fault(expected, TR_FOUND_MISSING_WRITE);
    const uint32_t size = tr_target_element_bytes(&expected->isa->hw, TR_PROBE_DRAM);
    const size_t count = tr_map_count(&expected->elements[TR_PROBE_DRAM]);
    /* Memory takes writes in order, so the last element is enough to look at. */
    for (uint32_t byte = 0; port && count && byte < size; byte++) {
        const element *last = element_at(expected, TR_PROBE_DRAM, count - 1);
        tr_write_fault fault = judge_value(expected->isa, TR_PROBE_DRAM, last, byte);
        int8_t held;
        fault.kind = TR_FOUND_MISSING_WRITE;
        if (!tr_port_read(port, fault.place.index, &held, 1, NULL) && held != fault.got)
            return fault;
    }
    return (tr_write_fault){0};
}

void tr_expected_find_step(const tr_expected *expected, tr_reference *reference,
                           tr_write_fault *fault) {
    const tr_insn insn = tr_reference_insn(reference, reference->position++);
    const uint32_t size = tr_hw_element_bytes(reference->hw, TR_MEM_ACC);
    const uint8_t *acc = reference->chip.memories[TR_MEM_ACC];
    const uint8_t *log = TR_ITEMS(expected->steps, const uint8_t);
    uint64_t written = 0, dst = 0;
    for (size_t at = 0; !expected->steps.failed && at < expected->steps.size;) {
        logged_write write;
        memcpy(&write, log + at, sizeof write);
        at += sizeof write;
        if (written / size >= tr_insn_steps(&insn)) return;
        if (written % size == 0) dst = tr_functional_step(reference->sim, &insn, written / size);
        if (write.index != dst) return; /* This core takes the steps in another order. */
        for (uint32_t byte = 0; byte < write.size; byte += WORD_BYTES) {
            const tr_write_fault step = {
                TR_FOUND_WRONG_VALUE, write.cycle,
                place_of(reference->hw, TR_PROBE_ACC, dst, write.offset + byte),
                value_of(TR_PROBE_ACC, log + at + byte),
                value_of(TR_PROBE_ACC, acc + dst * size + write.offset + byte)};
            if (step.got == step.wanted) continue;
            *fault = step;
            return;
        }
        written += write.size;
        at += write.size;
    }
}

void tr_expected_free(tr_expected *expected) {
    for (size_t target = 0; target < TR_PROBE_TARGETS; target++)
        tr_map_free(&expected->elements[target]);
    tr_buffer_free(&expected->steps);
}
