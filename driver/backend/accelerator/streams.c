#include "driver/backend/accelerator/streams.h"

#include "isa/asm.h"

tr_status tr_accelerator_compile(const tr_task *task, const tr_config *config, tr_slices *slices,
                                 tr_error *err) {
    const tr_lowering *lowering = task->lowering;
    return lowering->streams ? lowering->streams->compile(task, config, slices, err)
                             : tr_task_check(task, config, err);
}

tr_status tr_accelerator_compile_with(const tr_task *task, const tr_config *config,
                                      const tr_tensor *inputs, tr_slices *slices, tr_error *err) {
    const tr_stream_lowering *streams = task->lowering->streams;
    return streams && streams->compile_with
               ? streams->compile_with(task, config, inputs, slices, err)
               : tr_accelerator_compile(task, config, slices, err);
}

double tr_accelerator_seconds(const tr_hw *hw, uint64_t cycles) {
    return (double)cycles / (hw->clock_mhz * 1e6);
}

tr_status tr_accelerator_estimate(const tr_task *task, const tr_config *config, double *seconds,
                                  tr_error *err) {
    tr_slices slices = {0};
    uint64_t cycles = 0;
    tr_status status = tr_accelerator_compile(task, config, &slices, err);
    if (!status) status = tr_slices_predict(&slices, &cycles, err);
    *seconds = tr_accelerator_seconds(&task->target.hw, cycles);
    tr_slices_free(&slices);
    return status;
}

const tr_stream_lowering *tr_packed_streams(const tr_packed *packed) {
    const tr_stream_lowering *streams = packed->task->lowering->streams;
    return packed->other_layout ? streams->other_layout : streams;
}

tr_status tr_packed_add(tr_packed *packed, const tr_tensor *tensors, uint32_t tensor,
                        tr_error *err) {
    const tr_stream_lowering *streams = tr_packed_streams(packed);
    tr_buffer *bytes = &packed->tensors[tensor];
    tr_part whole;
    TR_TRY(streams->whole(packed->task, &whole, err));
    tr_buffer_truncate(bytes, 0);
    tr_buffer_extend(bytes, (size_t)whole.bytes[tensor]);
    TR_TRY(tr_buffer_status(bytes, err));
    return streams->pack(packed->task, tensors, tensor, bytes->data, err);
}

tr_status tr_packed_part(tr_packed *packed, const tr_part *part, uint32_t tensor,
                         const char **bytes, tr_error *err) {
    *bytes = packed->tensors[tensor].data + part->offset[tensor];
    if (!part->scattered[tensor]) return TR_OK;
    tr_buffer_truncate(&packed->scratch, 0);
    if (!tr_buffer_extend(&packed->scratch, (size_t)part->bytes[tensor])) return TR_NO_MEMORY(err);
    tr_packed_streams(packed)->copy_part(packed->task, part, tensor, *bytes, packed->scratch.data,
                                         true);
    *bytes = packed->scratch.data;
    return TR_OK;
}

void tr_packed_free(tr_packed *packed) {
    for (uint32_t tensor = 0; tensor < TR_MAX_TENSORS; tensor++)
        tr_buffer_free(&packed->tensors[tensor]);
    tr_buffer_free(&packed->scratch);
}

tr_status tr_code_measure(const tr_task *task, const tr_config *config, tr_code_size *size,
                          tr_error *err) {
    tr_slices slices = {0};
    const tr_status status = tr_accelerator_compile(task, config, &slices, err);
    *size = (tr_code_size){.slices = tr_slice_count(&slices)};
    for (size_t i = 0; i < size->slices; i++) {
        const tr_program *program = &tr_slice_at(&slices, i)->program;
        size->insn_count += program->insns.size / TR_INSN_BYTES;
        size->code_bytes += program->insns.size + program->uops.size;
    }
    tr_slices_free(&slices);
    return status;
}

tr_status tr_code_list(const tr_task *task, const tr_config *config, tr_buffer *text,
                       tr_error *err) {
    tr_slices slices = {0};
    const tr_status status = tr_accelerator_compile(task, config, &slices, err);
    for (size_t i = 0; !status && i < tr_slice_count(&slices); i++) {
        const tr_stream stream = tr_slice_stream(&slices, i);
        for (uint32_t at = 0; at < stream.insn_count; at++) {
            tr_disassemble_insn(stream.isa, tr_stream_bytes(&stream, at), text);
            tr_buffer_append(text, "\n", 1);
        }
    }
    tr_slices_free(&slices);
    return status ? status : tr_buffer_status(text, err);
}

tr_status tr_code_explain_slices(const tr_slices *slices, tr_causes *causes, tr_error *err) {
    *causes = (tr_causes){0};
    for (size_t i = 0; i < tr_slice_count(slices); i++) {
        const tr_stream stream = tr_slice_stream(slices, i);
        tr_causes own;
        TR_TRY(tr_timing_explain(&stream, &own, err));
        tr_causes_add(causes, &own);
    }
    return TR_OK;
}

tr_status tr_code_explain(const tr_task *task, const tr_config *config, tr_causes *causes,
                          tr_error *err) {
    tr_slices slices = {0};
    *causes = (tr_causes){0};
    tr_status status = tr_accelerator_compile(task, config, &slices, err);
    if (!status) status = tr_code_explain_slices(&slices, causes, err);
    tr_slices_free(&slices);
    return status;
}
