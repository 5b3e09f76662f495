#include "tests/support/hls_model.h"

#include <stdatomic.h>

#include "tests/support/check.h"

#define REGISTER(offset) model->registers[(offset) / 4]

hls_model hls_model_make(const tr_hw *hw, volatile uint32_t *registers, tr_dram *dram,
                         uint32_t lag) {
    hls_model model = {.dram = dram, .lag = lag};
    model.registers = registers;
    tr_isa_init(&model.isa, hw);
    assert_ok(tr_functional_open(hw, NULL, 1, &model.sim, &err));
    return model;
}

static tr_status take_launch(hls_model *model, tr_error *error) {
    if (REGISTER(0x1000) != 0x81 || REGISTER(0x2000) != 0x81 || REGISTER(0x3000) != 0x81)
        return TR_FAIL(error, TR_ERR_DEVICE, "load, compute and store are not all running");
    if (REGISTER(0x1010) | REGISTER(0x1018) | REGISTER(0x2020) | REGISTER(0x2028) |
        REGISTER(0x3010))
        return TR_FAIL(error, TR_ERR_DEVICE, "a base register is not 0");
    model->count = REGISTER(0x10);
    model->address = REGISTER(0x18);
    model->steps_left = 2 * model->lag;
    REGISTER(0) = 0;
    return TR_OK;
}

static bool is_empty_instruction(const hls_model *model) {
    const uint8_t *bytes = model->dram->bytes + model->address;
    tr_insn insn;
    tr_insn_decode(&model->isa, bytes, &insn);
    return model->count == 1 && tr_insn_is_transfer(&insn) && !insn.x_size &&
           tr_insn_stage(bytes) == TR_STAGE_COMPUTE;
}

static tr_status execute(hls_model *model, tr_error *error) {
    const tr_stream stream = {.isa = &model->isa,
                              .insns = model->dram->bytes + model->address,
                              .insn_count = model->count,
                              .data_bytes = model->dram->size,
                              .known = model->dram->bytes,
                              .known_bytes = model->dram->size};
    TR_TRY(tr_functional_run(model->sim, &stream, model->dram, error));
    atomic_thread_fence(memory_order_seq_cst);
    REGISTER(HLS_DONE) = 1;
    return TR_OK;
}

tr_status hls_model_step(hls_model *model, tr_error *error) {
    if (model->steps_left == 0) {
        if (!(REGISTER(0) & 1)) return TR_OK;
        atomic_thread_fence(memory_order_seq_cst);
        return take_launch(model, error);
    }
    if (--model->steps_left == 0) return execute(model, error);
    if (model->steps_left != model->lag) return TR_OK;
    if (is_empty_instruction(model)) model->steps_left = 0;
    REGISTER(HLS_DONE) = 0;
    return TR_OK;
}
