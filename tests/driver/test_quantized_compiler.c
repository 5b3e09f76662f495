/* Quantised layers on the rescale unit, each alone. */
#include <inttypes.h>

#include "base/hash.h"
#include "driver/backend/accelerator/make_case.h"
#include "driver/backend/accelerator/quantized.h"
#include "driver/backend/accelerator/streams.h"
#include "driver/backend/accelerator/sums.h"
#include "driver/compiler/quantized/shape.h"
#include "driver/workload/keys/keys.h"
#include "tests/support/machines.h"
#include "tests/support/random_quantized.h"
#include "tuner/search/task_search.h"

static tr_config pick_config(const tr_task *task, tr_random *random) {
    tr_buffer legal = {0};
    if (tr_task_list_legal(task, &legal, &err))
        stop("%s: %s", tr_workload_format(&task->workload).text, err.text);
    const uint64_t *all = keep(legal.data);
    return tr_space_config(&task->space, all[tr_random_next(random) % TR_LENGTH(legal, uint64_t)]);
}

/* The lanes past the last channel must be right too, and the cycles those of the estimate. */
static uint64_t assert_exact(tr_device *device, const tr_task *task, const tr_config *config,
                             uint64_t seed) {
    tr_problem problem;
    tr_timing timing = {0};
    double estimate;
    assert_ok(tr_problem_make(&task->workload, seed, NULL, &problem, &err));
    tr_tensor output = *tr_problem_output(&problem);
    output.data = keep(malloc(tr_tensor_bytes(&output)));
    if (tr_device_load(device, task, problem.tensors, &err) ||
        tr_device_build(device, config, &err) ||
        tr_check_run(device, &problem, &output, &timing, &err) || timing.failed_slice)
        stop("%s --index %" PRIu64 " --seed %" PRIu64 ": %s",
             tr_workload_format(&task->workload).text, tr_space_index(&task->space, config), seed,
             err.text);
    tr_problem_free(&problem);
    assert_ok(tr_accelerator_estimate(task, config, &estimate, &err));
    require(estimate <= timing.seconds * 1.05 && estimate >= timing.seconds * 0.95);
    return timing.report.cycles;
}

/* Its buffers hold 64 to 128 elements, so that kernels are cut into chunks. */
#define CRAMPED                                                                  \
    "LOG_BLOCK=3 LOG_UOP_BUFF_SIZE=8 LOG_INP_BUFF_SIZE=10 LOG_WGT_BUFF_SIZE=12 " \
    "LOG_ACC_BUFF_SIZE=12 QUEUE_DEPTH=2 TOKEN_BITS=8"

static const struct setting {
    const char *name, *device, *keys;
    uint32_t layers;
} settings[] = {
    {"the default machine", "sim", "", 300},       {"ulx3s", "sim", "ulx3s", 200},
    {"cramped buffers", "sim", CRAMPED, 400},      {"blocks of 32", "sim", "LOG_BLOCK=5", 60},
    {"the default machine on rtl", "rtl", "", 60}, {"ulx3s on rtl", "rtl", "ulx3s", 40},
};

static void random_layers_are_exact(void **state) {
    const struct setting *on = *state;
    const tr_device_spec spec = {.uri = on->device, .hw = hardware(on->keys)};
    const uint64_t most_macs = strcmp(on->device, "rtl") ? 400000 : 40000;
    tr_random random = {tr_hash_text(0, on->name)};
    tr_target target;
    tr_device device;
    assert_ok(tr_target_describe(&spec, &target, &err));
    assert_ok(tr_device_open(&spec, NULL, &device, &err));
    for (uint32_t i = 0; i < on->layers; i++) {
        const tr_workload layer = random_quantized(&random, i % TR_Q_KIND_COUNT, most_macs, 20000);
        tr_task task;
        tr_qshape shape;
        tr_task_init(&task, &target, &layer);
        tr_qshape_init(&shape, tr_qlayer_of(&layer), &spec.hw);
        if (layer.op->variant == TR_Q_AVERAGE_POOL && tr_qshape_check(&shape, NULL)) continue;
        require(task.lowering == &tr_quantized_on_accelerator);
        const tr_config config = pick_config(&task, &random);
        assert_exact(&device, &task, &config, i);
    }
    tr_device_close(&device);
}

#define DEPTHWISE "qconv2d:channels=20,out_channels=20,groups=20,"

/* Each takes a way through the compiler that random shapes seldom do. */
static const struct special {
    const char *name, *workload;
    tr_gemm_mode mode;
    bool patches, chunks;
} specials[] = {
    {"a 3x3 window", DEPTHWISE "height=9,width=11,kernel=3,pad=1", TR_GEMM_WINDOW, false, false},
    {"a window at stride 2", DEPTHWISE "height=10,width=12,kernel=3,stride=2,padding=same",
     TR_GEMM_WINDOW, false, false},
    {"a 5x5 window at stride 3", DEPTHWISE "height=13,width=17,kernel=5,stride=3,pad=4",
     TR_GEMM_WINDOW, false, false},
    {"a dilated window", DEPTHWISE "height=9,width=14,kernel=3,dilation=2,pad=2", TR_GEMM_WINDOW,
     false, false},
    {"a window in chunks of rows", DEPTHWISE "height=9,width=12,kernel=7,pad=3", TR_GEMM_WINDOW,
     false, true},
    {"a window down one column", DEPTHWISE "batch=2,height=30,width=1,kernel_h=10,kernel_w=1",
     TR_GEMM_WINDOW, false, false},
    {"a window beyond the image", DEPTHWISE "height=3,width=4,kernel=3,pad=5", TR_GEMM_WINDOW,
     false, false},
    {"an RGB stem",
     "qconv2d:batch=2,height=23,width=20,channels=3,out_channels=40,kernel=7,stride=2,pad=3,host_"
     "input=1",
     TR_GEMM_SUM, true, false},
    {"a dilated stem",
     "qconv2d:height=19,width=17,channels=2,out_channels=9,kernel=4,dilation=3,stride=2,pad=2,host_"
     "input=1,weight_zero=1",
     TR_GEMM_SUM, true, false},
    {"a wide dilation",
     "qconv2d:height=40,width=40,channels=20,out_channels=4,kernel=3,dilation=17,pad=17",
     TR_GEMM_SUM, false, true},
    {"a max pool in chunks", "max_pool:height=30,width=30,channels=5,kernel=25,stride=4,pad=12",
     TR_GEMM_MAX, false, true},
    {"an average pool in chunks",
     "average_pool:height=30,width=30,channels=18,kernel=25,stride=4,pad=3", TR_GEMM_SUM, false,
     true},
    {"an average pool in window mode", "average_pool:height=9,width=11,channels=21,kernel=3,pad=1",
     TR_GEMM_WINDOW, false, false},
    {"one of width 2", "average_pool:height=9,width=11,channels=21,kernel=2,padding=same",
     TR_GEMM_WINDOW, false, false},
    {"one of width 9, in chunks", "average_pool:height=12,width=14,channels=21,kernel=9,pad=4",
     TR_GEMM_WINDOW, false, true},
    {"one of width 5", "average_pool:height=9,width=11,channels=21,kernel=5,pad=2", TR_GEMM_SUM,
     false, false},
    {"a mean of more than INP holds", "mean:height=50,width=50,channels=17", TR_GEMM_SUM, false,
     true},
    {"planes beyond a transfer's stride", "qadd:height=257,width=256,channels=17", TR_GEMM_SUM,
     false, false},
};

static void special_layers_are_exact(void **state) {
    const struct special *row = *state;
    const tr_device_spec spec = {.uri = "sim", .hw = hardware("")};
    const tr_task task = make_task(row->workload, "sim", &spec.hw, false);
    tr_random random = {1};
    tr_qshape shape;
    tr_device device;
    tr_qshape_init(&shape, tr_qlayer_of(&task.workload), &spec.hw);
    assert_int_equal(shape.mode, row->mode);
    assert_int_equal(tr_qformat_has_patches(&shape.formats[0]), row->patches);
    assert_int_equal(tr_qshape_chunks(&shape) > 1, row->chunks);
    assert_ok(tr_device_open(&spec, NULL, &device, &err));
    for (uint64_t seed = 0; seed < 6; seed++) {
        tr_config config = pick_config(&task, &random);
        if (seed == 0) assert_ok(tr_task_default_config(&task, &config, &err));
        assert_exact(&device, &task, &config, seed);
    }
    tr_device_close(&device);
}

static void patches_never_make_the_input_larger(void **state) {
    (void)state;
    const tr_hw hw = hardware("");
    const tr_task task = make_task("qconv2d:height=224,width=224,channels=3,out_channels=512,"
                                   "kernel=7,stride=2,pad=3,host_input=1",
                                   "sim", &hw, false);
    tr_qshape shape;
    tr_qshape_init(&shape, tr_qlayer_of(&task.workload), &hw);
    require(tr_qextent_elements(&shape.inputs[0]) <= UINT64_C(230) * 230);
    require(shape.span * tr_qshape_chunk_uops(&shape) <= 12);
}

static void a_saved_case_holds_the_zero_points(void **state) {
    (void)state;
    const tr_hw hw = hardware("");
    const tr_task task =
        make_task("qsub:height=5,width=4,channels=21,has_table=1", "sim", &hw, false);
    const tr_config config = pick_config(&task, &(tr_random){1});
    tr_problem problem;
    tr_saved_cases saved;
    assert_ok(tr_problem_make(&task.workload, 1, NULL, &problem, &err));
    const tr_case_request request = {
        .task = &task, .config = &config, .problem = &problem, .folder = "c", .checked = true};
    assert_ok(tr_save_cases(&request, &saved, &err));
    assert_int_equal(saved.cases, 1);
    tr_problem_free(&problem);
}

static void other_hardware_and_large_layers_return_sums(void **state) {
    (void)state;
    const tr_hw arty = hardware("arty-a7"), pynq = hardware("pynq");
    const char *const small = "qdense:in_channels=64,out_channels=64";
    require(make_task(small, "sim", &arty, false).lowering == &tr_quantized_on_accelerator);
    require(make_task(small, "sim", &arty, true).lowering == &tr_sums_on_accelerator);
    require(make_task(small, "sim", &pynq, false).lowering == &tr_sums_on_accelerator);
    require(make_task("qdense:in_channels=640,out_channels=640", "sim", &arty, false).lowering ==
            &tr_sums_on_accelerator);
    const tr_task pool =
        make_task("max_pool:height=200,width=200,channels=16,kernel=2", "sim", &arty, false);
    tr_buffer legal = {0};
    assert_fails(tr_task_list_legal(&pool, &legal, &err), TR_ERR_ILLEGAL,
                 "too much of the device's");
}

int main(void) {
    ADD_LONG_ROWS(random_layers_are_exact, settings, 5);
    ADD_ROWS(special_layers_are_exact, specials);
    ADD(patches_never_make_the_input_larger);
    ADD(a_saved_case_holds_the_zero_points);
    ADD(other_hardware_and_large_layers_return_sums);
    return run_added_tests();
}
