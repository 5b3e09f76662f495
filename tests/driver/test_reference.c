#include "driver/workload/problem.h"
#include "tests/support/machines.h"
#include "tests/support/random_layer.h"

/* Scatters each product to its output, where the reference gathers. */
static void add_plane(const tr_workload *layer, const int8_t *input, const int8_t *filter,
                      uint32_t *sums) {
    const tr_axis *h = &layer->axes[TR_HEIGHT], *w = &layer->axes[TR_WIDTH];
    const bool flipped = layer->op->transposed;
    const int64_t rows = flipped ? h->size : h->out_size, columns = flipped ? w->size : w->out_size;
    const int64_t far_rows = flipped ? h->out_size : h->size;
    const int64_t far_columns = flipped ? w->out_size : w->size;
    for (int64_t tap = 0; tap < (int64_t)h->kernel * w->kernel; tap++)
        for (int64_t near = 0; near < rows * columns; near++) {
            const int64_t y =
                near / columns * h->stride + tap / w->kernel * h->dilation - h->pad_before;
            const int64_t x =
                near % columns * w->stride + tap % w->kernel * w->dilation - w->pad_before;
            if (y < 0 || x < 0 || y >= far_rows || x >= far_columns) continue;
            const int64_t far = y * far_columns + x;
            sums[flipped ? far : near] += (uint32_t)(input[flipped ? near : far] * filter[tap]);
        }
}

static void assert_equals_plain_loops(const tr_problem *problem) {
    const tr_workload *layer = &problem->workload;
    const tr_axis *h = &layer->axes[TR_HEIGHT], *w = &layer->axes[TR_WIDTH];
    const int8_t *input = problem->tensors[TR_INPUT].data, *got = problem->tensors[TR_OUTPUT].data;
    const int8_t *weights = problem->tensors[TR_WEIGHTS].data;
    const size_t ins = layer->in_channels / layer->groups,
                 outs = layer->out_channels / layer->groups;
    const size_t pixels = (size_t)h->out_size * w->out_size, taps = (size_t)h->kernel * w->kernel;
    uint32_t *sums = keep(malloc(pixels * sizeof *sums));
    for (size_t n = 0; n < layer->batch; n++)
        for (size_t out = 0; out < layer->out_channels; out++) {
            memset(sums, 0, pixels * sizeof *sums);
            for (size_t i = 0, in = out / outs * ins; i < ins; i++, in++)
                add_plane(layer, input + (n * layer->in_channels + in) * h->size * w->size,
                          weights + taps * (layer->op->transposed ? in * outs + out % outs
                                                                  : out * ins + i),
                          sums);
            const int64_t bias = layer->bias ? ((int32_t *)problem->tensors[TR_BIAS].data)[out] : 0;
            for (size_t pixel = 0; pixel < pixels; pixel++) {
                int64_t value = (int32_t)sums[pixel];
                value = layer->bias_before_shift ? (value + bias) >> layer->shift
                                                 : (value >> layer->shift) + bias;
                if (value > layer->clip_max) value = layer->clip_max;
                if (value < layer->clip_min) value = layer->clip_min;
                assert_int_equal(*got++, value);
            }
        }
}

static void random_layers_equal_plain_loops(void **state) {
    (void)state;
    tr_random random = {11};
    for (uint64_t seed = 0; seed < 300; seed++) {
        const tr_workload layer = random_layer(&random, 2000000, 200000);
        tr_problem problem = {0};
        assert_ok(tr_problem_make(&layer, seed, NULL, &problem, &err));
        assert_equals_plain_loops(&problem);
        tr_problem_free(&problem);
    }
}

static tr_problem make_problem(const char *workload) {
    const tr_hw hw = tr_hw_default();
    const tr_task task = make_task(workload, "sim", &hw, false);
    tr_problem problem = {0};
    assert_ok(tr_problem_make(&task.workload, 204, NULL, &problem, &err));
    return problem;
}

/* Multiplying the inserted zeros too would be 65,536 times the work. */
static void a_wide_stride_is_exact(void **state) {
    (void)state;
    tr_problem problem = make_problem("conv2d_transpose:height=2,width=2,in_channels=2,out_"
                                      "channels=2,kernel=512,stride=256,pad=128");
    assert_equals_plain_loops(&problem);
    tr_problem_free(&problem);
}

/* 5001 x 127 x 127 is odd and above 2^26, so float32 alone would round it. */
static void a_long_sum_is_exact_to_the_last_bit(void **state) {
    (void)state;
    tr_problem problem = make_problem("dense:in_channels=5001,out_channels=1,shift=0,bias=1");
    memset(problem.tensors[TR_INPUT].data, 127, 5001);
    memset(problem.tensors[TR_WEIGHTS].data, 127, 5001);
    *(int32_t *)problem.tensors[TR_BIAS].data = 42 - 5001 * 127 * 127;
    assert_ok(problem.workload.op->reference(&problem.workload, problem.tensors, &err));
    assert_int_equal(*(int8_t *)problem.tensors[TR_OUTPUT].data, 42);
    tr_problem_free(&problem);
}

static const struct {
    const char *name;
} telling[] = {
    {"lstm.dense.1"},
    {"resnet-18.C4"},
    {"resnet-18.C11"},
    {"dense:batch=8,in_channels=20000,out_channels=64"},
    {"dense:batch=8,in_channels=300,out_channels=64,shift=2,clip_min=-128"},
    {"dense:batch=8,in_channels=300,out_channels=64,shift=14,bias=1,bias_before_shift=1"},
    {"conv2d:height=9,width=9,in_channels=32,out_channels=32,groups=32,kernel=3,pad=1"},
    {"conv2d_transpose:height=4,width=4,in_channels=99,out_channels=16,kernel=4,stride=2,pad=1"},
};

static void generated_data_would_show_an_error(void **state) {
    tr_problem problem = make_problem(*(const char **)*state);
    for (tr_role role = TR_INPUT; role <= TR_WEIGHTS; role++) {
        const tr_tensor *tensor = &problem.tensors[role];
        require(memchr(tensor->data, 0x80, tr_tensor_bytes(tensor)));
        require(memchr(tensor->data, 0x7F, tr_tensor_bytes(tensor)));
    }
    const int8_t *output = problem.tensors[TR_OUTPUT].data;
    const size_t count = tr_tensor_bytes(&problem.tensors[TR_OUTPUT]);
    size_t inside = 0;
    for (size_t i = 0; i < count; i++)
        inside += output[i] > problem.workload.clip_min && output[i] < problem.workload.clip_max;
    assert_in_range(inside, count / 3, count);
    tr_problem_free(&problem);
}

int main(void) {
    ADD(random_layers_equal_plain_loops);
    ADD(a_wide_stride_is_exact);
    ADD(a_long_sum_is_exact_to_the_last_bit);
    ADD_ROWS(generated_data_would_show_an_error, telling);
    return run_added_tests();
}
