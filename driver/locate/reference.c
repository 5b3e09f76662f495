#include "driver/locate/reference.h"

#include <string.h>

#include "isa/mode.h"
#include "isa/schedule.h"

static tr_status note_index(void *context, uint32_t index, const tr_insn *insn, tr_stage stage,
                            tr_error *err) {
    (void)insn, (void)stage;
    return tr_buffer_add(context, &index, sizeof index, err);
}

static tr_status restart(tr_reference *self, tr_error *err) {
    tr_buffer_truncate(&self->image, 0);
    TR_TRY(tr_buffer_add(&self->image, self->of->before.data, self->of->before.size, err));
    self->dram = (tr_dram){TR_ITEMS(self->image, uint8_t), self->image.size};
    self->stream.known = self->dram.bytes;
    self->position = 0;
    TR_TRY(tr_functional_begin(self->sim, &self->stream, &self->dram, err));
    self->chip = tr_functional_view(self->sim);
    return TR_OK;
}

tr_status tr_reference_open(tr_reference *reference, const tr_case *of, tr_error *err) {
    *reference = (tr_reference){of, &of->isa.hw, .stream = tr_case_stream(of)};
    TR_TRY(tr_schedule_run(&reference->stream, note_index, &reference->order, err));
    TR_TRY(tr_functional_open(reference->hw, NULL, 0, &reference->sim, err));
    return restart(reference, err);
}

static tr_status keep_parameters(tr_reference *self, const tr_insn *config, tr_error *err) {
    const size_t bytes = tr_hw_element_bytes(self->hw, TR_MEM_WGT);
    const uint8_t *wgt = self->chip.memories[TR_MEM_WGT];
    tr_buffer_truncate(&self->parameters, 0);
    if (!tr_config_reads_parameters(config)) return TR_OK;
    return tr_buffer_add(&self->parameters, wgt + config->base[TR_WGT] * bytes,
                         tr_parameter_elements(self->hw) * bytes, err);
}

tr_status tr_reference_seek(tr_reference *reference, uint32_t position, tr_error *err) {
    if (position < reference->position) TR_TRY(restart(reference, err));
    for (; reference->position < position; reference->position++) {
        const tr_insn insn = tr_reference_insn(reference, reference->position);
        TR_TRY(tr_functional_execute(reference->sim, &insn, err));
        if (insn.opcode == TR_OP_CONFIG) TR_TRY(keep_parameters(reference, &insn, err));
    }
    return TR_OK;
}

uint32_t tr_reference_index(const tr_reference *reference, uint32_t position) {
    return TR_ITEMS(reference->order, uint32_t)[position];
}

uint32_t tr_reference_position(const tr_reference *reference, uint32_t index) {
    uint32_t position = 0;
    while (tr_reference_index(reference, position) != index)
        position++;
    return position;
}

tr_insn tr_reference_insn(const tr_reference *reference, uint32_t position) {
    tr_insn insn;
    tr_insn_decode(reference->stream.isa,
                   tr_stream_bytes(&reference->stream, tr_reference_index(reference, position)),
                   &insn);
    return insn;
}

static void read_parameters(const tr_reference *self, size_t lane, uint8_t *bytes) {
    const size_t block = tr_hw_block(self->hw);
    for (size_t b = 0; b < TR_LANE_PARAMETER_BYTES; b++)
        bytes[b] = (uint8_t)self->parameters.data[(b / block * block + lane) * block + b % block];
}

void tr_reference_read(const tr_reference *reference, tr_probe_target target, uint64_t index,
                       uint8_t *bytes) {
    if (target == TR_PROBE_UOP) {
        tr_uop_encode(reference->stream.isa, &reference->chip.uops[index], bytes, NULL);
    } else if (target == TR_PROBE_PARAMETERS) {
        read_parameters(reference, (size_t)index, bytes);
    } else {
        const size_t size = tr_target_element_bytes(reference->hw, target);
        const uint8_t *memory = target == TR_PROBE_DRAM
                                    ? reference->dram.bytes
                                    : reference->chip.memories[tr_target_memory(target)];
        memcpy(bytes, memory + index * size, size);
    }
}

void tr_reference_close(tr_reference *reference) {
    tr_functional_close(reference->sim);
    tr_buffer_free(&reference->order);
    tr_buffer_free(&reference->image);
    tr_buffer_free(&reference->parameters);
}

uint32_t tr_target_element_bytes(const tr_hw *hw, tr_probe_target target) {
    if (target == TR_PROBE_PARAMETERS) return TR_LANE_PARAMETER_BYTES;
    return tr_hw_element_bytes(hw, target == TR_PROBE_DRAM ? TR_MEM_OUT : tr_target_memory(target));
}

tr_memory tr_target_memory(tr_probe_target target) {
    return target == TR_PROBE_TABLE ? TR_MEM_TABLE : (tr_memory)target;
}
