/* Runs a batch_matmul with a back end's executor for layers, as the convolution that it equals. */
#pragma once

#include "driver/backend/lowering.h"

/** The executor's state. */
typedef struct {
    const tr_executor *layers;
    void *state;                       /* Of `layers`. */
    tr_tensor tensors[TR_MAX_TENSORS]; /* The convolution's. */
} tr_matmul_executor;

/** A back end's `load` calls this with its executor for layers. */
tr_status tr_matmul_load(tr_matmul_executor *self, const tr_executor *layers, const tr_task *task,
                         const tr_tensor *inputs, tr_error *err);
tr_status tr_matmul_build(void *state, const tr_config *config, tr_error *err);
tr_status tr_matmul_run(void *state, const tr_output_request *request, tr_timing *timing,
                        tr_error *err);
tr_status tr_matmul_time_runs(void *state, uint32_t count, double *seconds, tr_error *err);
void tr_matmul_close(void *state);

#define TR_MATMUL_EXECUTOR(load)                                                               \
    {                                                                                          \
        sizeof(tr_matmul_executor), load, tr_matmul_build, tr_matmul_run, tr_matmul_time_runs, \
            tr_matmul_close                                                                    \
    }
