/* Layers on the processor: this joins the kernels of driver/cpu to the back end. */
#include "base/clock.h"
#include "driver/backend/cpu/configs.h"
#include "driver/backend/matmul_executor.h"
#include "driver/cpu/engine.h"
#include "driver/cpu/knobs.h"

typedef struct {
    tr_cpu_engine engine;
    const tr_cpu_kernel *kernel;
} cpu;

static tr_status load(void *state, tr_port *port, const tr_task *task, const tr_tensor *inputs,
                      tr_error *err) {
    (void)port;
    cpu *self = state;
    self->kernel = task->target.cpu.kernel;
    return tr_cpu_engine_load(&self->engine, tr_layer_of(&task->workload), inputs, err);
}

static tr_status build(void *state, const tr_config *config, tr_error *err) {
    cpu *self = state;
    const tr_cpu_schedule schedule = tr_cpu_schedule_of(config);
    return tr_cpu_engine_build(&self->engine, self->kernel, &schedule, err);
}

static tr_status check_built(const cpu *self, tr_error *err) {
    return self->engine.program.method ? TR_OK : TR_FAIL(err, TR_ERR_DEVICE, "no config is built");
}

static tr_status time_runs(void *state, uint32_t count, double *seconds, tr_error *err) {
    cpu *self = state;
    TR_TRY(check_built(self, err));
    const double start = tr_clock_steady();
    for (uint32_t i = 0; i < count; i++)
        tr_cpu_engine_run(&self->engine);
    *seconds = (tr_clock_steady() - start) / count;
    return TR_OK;
}

static tr_status run(void *state, const tr_output_request *request, tr_timing *timing,
                     tr_error *err) {
    cpu *self = state;
    TR_TRY(check_built(self, err));
    tr_cpu_engine_poison(&self->engine, request->fill);
    TR_TRY(time_runs(self, 1, &timing->seconds, err));
    tr_cpu_engine_fetch(&self->engine, request->output->data);
    return TR_OK;
}

static void close_engine(void *state) {
    tr_cpu_engine_free(&((cpu *)state)->engine);
}

static const tr_executor executor = {sizeof(cpu), load, build, run, time_runs, close_engine};

const tr_lowering tr_layer_on_cpu = {TR_CPU_CONFIGS, .executor = &executor};

static tr_status load_matmul(void *state, tr_port *port, const tr_task *task,
                             const tr_tensor *inputs, tr_error *err) {
    (void)port;
    return tr_matmul_load(state, &executor, task, inputs, err);
}

static const tr_executor matmul_executor = TR_MATMUL_EXECUTOR(load_matmul);

const tr_lowering tr_matmul_on_cpu = {TR_CPU_CONFIGS, .executor = &matmul_executor};
