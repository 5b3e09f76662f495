#include "driver/backend/matmul_executor.h"

#include <stdlib.h>

#include "driver/workload/matmul.h"

static void free_tensors(tr_matmul_executor *self) {
    for (tr_role role = 0; role < TR_ROLE_COUNT; role++)
        tr_tensor_free(&self->tensors[role]);
}

tr_status tr_matmul_load(tr_matmul_executor *self, const tr_executor *layers, const tr_task *task,
                         const tr_tensor *inputs, tr_error *err) {
    self->layers = layers;
    if (!self->state && !(self->state = calloc(1, layers->state_bytes))) return TR_NO_MEMORY(err);
    free_tensors(self);
    TR_TRY(tr_matmul_allocate_convolution(&task->workload, self->tensors, err));
    for (tr_role role = TR_INPUT; role <= TR_WEIGHTS; role++)
        tr_matmul_to_convolution(&inputs[role], &self->tensors[role]);
    return layers->load(self->state, NULL, task, self->tensors, err);
}

tr_status tr_matmul_build(void *state, const tr_config *config, tr_error *err) {
    const tr_matmul_executor *self = state;
    return self->layers->build(self->state, config, err);
}

tr_status tr_matmul_run(void *state, const tr_output_request *request, tr_timing *timing,
                        tr_error *err) {
    tr_matmul_executor *self = state;
    const tr_output_request transposed = {&self->tensors[TR_OUTPUT], request->fill, NULL};
    TR_TRY(self->layers->run(self->state, &transposed, timing, err));
    tr_matmul_from_convolution(transposed.output, request->output);
    return TR_OK;
}

tr_status tr_matmul_time_runs(void *state, uint32_t count, double *seconds, tr_error *err) {
    const tr_matmul_executor *self = state;
    return self->layers->time_runs(self->state, count, seconds, err);
}

void tr_matmul_close(void *state) {
    tr_matmul_executor *self = state;
    if (self->state) self->layers->close(self->state);
    free(self->state);
    free_tensors(self);
    *self = (tr_matmul_executor){0};
}
