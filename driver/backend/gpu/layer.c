/* Layers under CUDA and OpenCL: this joins the kernels of driver/gpu to the back ends. */
#include "driver/backend/gpu/layer.h"

#include <string.h>

#include "driver/backend/gpu/gpu.h"
#include "driver/backend/matmul_executor.h"
#include "driver/gpu/cost.h"
#include "driver/gpu/engine.h"
#include "driver/gpu/knobs.h"

_Static_assert((int)TR_GPU_FEATURE_COUNT <= (int)TR_MAX_FEATURES, "the features fit");

void tr_gpu_layer_space(const tr_target *target, const tr_workload *workload, tr_space *space) {
    const tr_gpu_layout layout = tr_gpu_layout_of_workload(workload);
    tr_gpu_space(&target->gpu, &layout, space);
}

static tr_status make_launch(const tr_task *task, const tr_config *config, tr_gpu_launch *launch,
                             tr_error *err) {
    const tr_gpu_layout layout = tr_gpu_layout_of_workload(&task->workload);
    const tr_gpu_schedule schedule = tr_gpu_schedule_of(config);
    return tr_gpu_launch_make(&task->target.gpu, &layout, &schedule, launch, err);
}

tr_status tr_gpu_layer_check(const tr_task *task, const tr_config *config, tr_error *err) {
    tr_gpu_launch launch;
    return make_launch(task, config, &launch, err);
}

tr_status tr_gpu_layer_guess(const tr_task *task, const tr_config *config, double *seconds,
                             tr_error *err) {
    tr_gpu_launch launch;
    TR_TRY(make_launch(task, config, &launch, err));
    *seconds = tr_gpu_guess_seconds(&task->target.gpu, &launch);
    return TR_OK;
}

uint32_t tr_gpu_layer_features(const tr_task *task, const tr_config *config, float *values) {
    tr_gpu_launch launch;
    memset(values, 0, TR_GPU_FEATURE_COUNT * sizeof *values);
    if (make_launch(task, config, &launch, NULL) == TR_OK)
        tr_gpu_features(&task->target.gpu, &launch, values);
    return TR_GPU_FEATURE_COUNT;
}

static void close_engine(void *engine) {
    tr_gpu_engine_close(engine);
}

static tr_status load(void *state, tr_port *port, const tr_task *task, const tr_tensor *inputs,
                      tr_error *err) {
    (void)port;
    tr_gpu_engine *engine = state;
    const tr_status status = engine->device ? TR_OK
                                            : tr_gpu_engine_open(tr_gpu_runtime_of(&task->target),
                                                                 &task->target.gpu, engine, err);
    if (status) close_engine(engine);
    return status ? status : tr_gpu_engine_load(engine, tr_layer_of(&task->workload), inputs, err);
}

static tr_status build(void *engine, const tr_config *config, tr_error *err) {
    const tr_gpu_schedule schedule = tr_gpu_schedule_of(config);
    return tr_gpu_engine_build(engine, &schedule, err);
}

static tr_status run(void *engine, const tr_output_request *request, tr_timing *timing,
                     tr_error *err) {
    return tr_gpu_engine_run(engine, request->fill, request->output->data, &timing->seconds, err);
}

static tr_status time_runs(void *engine, uint32_t count, double *seconds, tr_error *err) {
    return tr_gpu_engine_time(engine, count, seconds, err);
}

static const tr_executor executor = {sizeof(tr_gpu_engine), load, build, run, time_runs,
                                     close_engine};

const tr_lowering tr_layer_on_gpu = {.space = tr_gpu_layer_space,
                                     .check = tr_gpu_layer_check,
                                     .guess = tr_gpu_layer_guess,
                                     .features = tr_gpu_layer_features,
                                     .executor = &executor};

static tr_status load_matmul(void *state, tr_port *port, const tr_task *task,
                             const tr_tensor *inputs, tr_error *err) {
    (void)port;
    return tr_matmul_load(state, &executor, task, inputs, err);
}

static const tr_executor matmul_executor = TR_MATMUL_EXECUTOR(load_matmul);

const tr_lowering tr_matmul_on_gpu = {.space = tr_gpu_layer_space,
                                      .check = tr_gpu_layer_check,
                                      .guess = tr_gpu_layer_guess,
                                      .features = tr_gpu_layer_features,
                                      .executor = &matmul_executor};
