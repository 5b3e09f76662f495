#include "tuner/selftest/network.h"

#include <stdio.h>

#include "base/random.h"
#include "driver/graph/builder/builder.h"

enum { SIDE = 16, CHANNELS = 16, SMALL_SIDE = 4, SMALL_CHANNELS = 8, COLOURS = 3, CLASSES = 10 };
enum { MOST_WEIGHTS = SIDE / 2 * (SIDE / 2) * CHANNELS * CLASSES, BIAS_RANGE = 4096 };

/* All values share one scale. A weight's scale makes a layer's results spread about as far as its
 * inputs, which uses most of int8 and saturates little. */
static const tr_quantization activation = {.scale = 0.05F, .zero_point = -5};
static const float weight_deviation = 74, gain = 0.8F;

typedef struct {
    tr_graph_builder builder;
    tr_random random;
    uint32_t operators;
    int8_t weights[MOST_WEIGHTS];
    int32_t biases[CHANNELS];
    float scales[CHANNELS];
} maker;

static tr_weights draw_weights(maker *self, uint32_t outputs, uint32_t kernel, uint32_t inputs) {
    const size_t row = (size_t)kernel * inputs, terms = kernel * row;
    tr_random_fill(&self->random, self->weights, outputs * terms);
    for (uint32_t i = 0; i < outputs; i++) {
        self->biases[i] = (int32_t)tr_random_below(&self->random, BIAS_RANGE) - BIAS_RANGE / 2;
        self->scales[i] = gain * (0.75F + 0.5F * (float)tr_random_unit(&self->random)) /
                          (weight_deviation * sqrtf((float)terms));
    }
    return (tr_weights){self->weights,
                        outputs,
                        inputs,
                        {terms, row, inputs, 1},
                        .scales = self->scales,
                        .per_channel = true,
                        .bias = self->biases};
}

static tr_graph_builder *begin(maker *self, const char *op) {
    tr_build_begin(&self->builder, op, self->operators++);
    return &self->builder;
}

static tr_status add_conv(maker *self, uint32_t *value, uint32_t outputs, uint32_t kernel,
                          uint32_t inputs, tr_result result, tr_error *err) {
    const tr_axis axis = {.kernel = kernel,
                          .stride = 1,
                          .dilation = 1,
                          .pad_before = kernel / 2,
                          .pad_after = kernel / 2};
    const tr_weights weights = draw_weights(self, outputs, kernel, inputs);
    return tr_build_conv(begin(self, inputs == 1 ? "depthwise_conv_2d" : "conv_2d"), value,
                         TR_Q_CONV, (tr_axis[]){axis, axis}, &weights, result, err);
}

static tr_status build(maker *self, uint32_t side, uint32_t channels, tr_error *err) {
    const tr_result plain = tr_unbounded(activation), relu = {activation, 0, INFINITY};
    const tr_axis halving = {.kernel = 2, .stride = 2, .dilation = 1};
    uint32_t value;
    TR_TRY(tr_build_source(&self->builder, &(tr_tensor){TR_INT8, 4, {1, side, side, COLOURS}, NULL},
                           NULL, activation, &value, err));
    TR_TRY(add_conv(self, &value, channels, 3, COLOURS, plain, err));
    const uint32_t shortcut = value;
    TR_TRY(add_conv(self, &value, channels, 3, 1, relu, err));
    TR_TRY(add_conv(self, &value, channels, 1, channels, plain, err));
    TR_TRY(tr_build_binary(begin(self, "add"), &value, TR_Q_ADD, shortcut,
                           tr_unbounded((tr_quantization){.scale = 1.3F * activation.scale}), err));
    TR_TRY(tr_build_pool(begin(self, "max_pool_2d"), &value, TR_Q_MAX_POOL,
                         (tr_axis[]){halving, halving},
                         tr_unbounded(tr_quantization_of(self->builder.graph, value)), err));
    const tr_weights weights = draw_weights(self, CLASSES, 1, side / 2 * (side / 2) * channels);
    TR_TRY(tr_build_dense(begin(self, "fully_connected"), &value, &weights, false, TR_Q_ROUND_TWICE,
                          plain, err));
    return tr_build_finish(&self->builder, &value, 1, err);
}

tr_status tr_selftest_network_make(uint64_t seed, bool small, tr_resolved_model *model,
                                   tr_error *err) {
    maker self = {{.graph = &model->graph, .constant_limit = UINT64_MAX}, .random = {seed}};
    snprintf(model->graph.name, sizeof model->graph.name, "test");
    TR_TRY(build(&self, small ? SMALL_SIDE : SIDE, small ? SMALL_CHANNELS : CHANNELS, err));
    return tr_resolve_graph(model, err);
}

static tr_status execute(tr_selftest_network *test, tr_network_run *run, tr_error *err) {
    TR_TRY(tr_network_run_prepare(run, NULL, 0, err));
    TR_TRY(tr_network_run_execute(run, err));
    if (run->trial.error_number && test->on_failure) test->on_failure(test->context, run);
    if (run->trial.error_number) return TR_FAIL(err, TR_ERR_MISMATCH, "%s", run->trial.error.text);
    test->layers = tr_graph_node_count(&run->reference->model->folded);
    for (uint32_t node = 0; node < test->layers; node++)
        test->on_device += run->network.on_device[node];
    test->cycles = run->cost.cycles;
    return TR_OK;
}

tr_status tr_selftest_network_run(tr_selftest_network *test, tr_error *err) {
    tr_resolved_model model = {0};
    tr_samples inputs = {0};
    tr_network_reference reference = {&model, .inputs = &inputs};
    tr_network_run run = {test->device, &reference, .notes = test->notes};
    tr_status status = tr_selftest_network_make(test->seed, test->small, &model, err);
    if (!status) status = tr_samples_generate(&model.graph, test->seed, &inputs, err);
    if (!status) status = execute(test, &run, err);
    test->retries = tr_port_retries(&run.runner.device.port);
    tr_network_run_close(&run);
    tr_network_reference_free(&reference);
    tr_samples_free(&inputs);
    tr_resolved_model_free(&model);
    return status;
}
