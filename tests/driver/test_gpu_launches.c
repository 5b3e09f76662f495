/* What needs no GPU: limits, layouts, and that NVRTC compiles the CUDA kernels. */
#include "driver/gpu/cost.h"
#include "driver/gpu/knobs.h"
#include "driver/gpu/nvrtc.h"
#include "driver/gpu/source.h"
#include "driver/workload/keys/keys.h"
#include "tests/support/check.h"
#include "tests/support/gpu_kernel_tests.h"
#include "tests/support/random_layer.h"

static tr_gpu_traits device_of(uint32_t architecture) {
    return (tr_gpu_traits){.architecture = architecture,
                           .units = 40,
                           .clock_mhz = 1500,
                           .group_threads = 1024,
                           .group_registers = 65536,
                           .group_local_bytes = architecture == 90 ? 232448 : 65536,
                           .memory_bytes = UINT64_C(1) << 34,
                           .buffer_bytes = UINT64_C(1) << 34};
}

static tr_workload parse(const char *text) {
    tr_workload layer;
    assert_ok(tr_workload_parse(text, &layer, &err));
    return layer;
}

static void each_limit_rules_a_config_out(void **state) {
    (void)state;
    const tr_workload layer = parse("dense:batch=1024,in_channels=1024,out_channels=2048");
    const tr_gpu_layout layout = tr_gpu_layout_of(tr_layer_of(&layer));
    const tr_gpu_schedule schedule = {TR_GPU_MMA, 8, 32, 16, 4, 64, 3, 16};
    tr_gpu_traits roomy = device_of(90), small;
    tr_gpu_launch launch;
    assert_ok(tr_gpu_launch_make(&roomy, &layout, &schedule, &launch, &err));
    assert_int_equal(launch.local_bytes, 3 * 64 * (128 + 128));
    assert_int_equal(launch.work_groups, 8 * 16);
#define REFUSED_WITH(limit, value, words)                                                       \
    small = roomy;                                                                              \
    small.limit = (value);                                                                      \
    assert_fails(tr_gpu_launch_make(&small, &layout, &schedule, &launch, &err), TR_ERR_ILLEGAL, \
                 words)
    REFUSED_WITH(group_threads, 255, "256 threads");
    REFUSED_WITH(group_local_bytes, 49151, "49152 bytes of local memory");
    REFUSED_WITH(group_registers, 16384, "registers");
    REFUSED_WITH(buffer_bytes, (2 << 20) - 1, "largest buffer");
    REFUSED_WITH(memory_bytes, 5 << 20, "the tensors take");
}

static void every_layer_has_a_config_and_stays_small(void **state) {
    (void)state;
    tr_gpu_traits weakest = device_of(0);
    weakest.group_threads = 16;
    weakest.group_local_bytes = 1024;
    tr_random random = {8};
    for (uint32_t i = 0; i < 2000; i++) {
        const tr_workload layer = random_layer(&random, UINT64_MAX, UINT32_MAX);
        const tr_gpu_layout layout = tr_gpu_layout_of(tr_layer_of(&layer));
        tr_space space;
        tr_gpu_space(&weakest, &layout, &space);
        const tr_config first = tr_space_config(&space, 0);
        const tr_gpu_schedule schedule = tr_gpu_schedule_of(&first);
        tr_gpu_launch launch;
        assert_ok(tr_gpu_launch_make(&weakest, &layout, &schedule, &launch, &err));
        require(tr_gpu_guess_seconds(&weakest, &launch) > 0);
        tr_tensor tensors[TR_ROLE_COUNT];
        layer.op->describe(&layer, tensors);
        require(3 * layout.bytes[TR_GPU_INPUT] <= 4 * tr_tensor_count(&tensors[TR_INPUT]));
        require(3 * layout.bytes[TR_GPU_WEIGHTS] <= 4 * tr_tensor_count(&tensors[TR_WEIGHTS]));
    }
}

static const struct target {
    const char *name;
    uint32_t architecture;
    tr_gpu_instruction instruction;
    const char *in_ptx;
} targets[] = {{"dp4a compiles for sm_75", 75, TR_GPU_DOT, "dp4a.s32.s32"},
               {"mma compiles for sm_75", 75, TR_GPU_MMA, "mma.sync.aligned.m8n8k16"},
               {"dp4a compiles for sm_90", 90, TR_GPU_DOT, "cp.async"},
               {"mma compiles for sm_90", 90, TR_GPU_MMA, "mma.sync.aligned.m16n8k32"},
               {"wgmma compiles for sm_90", 90, TR_GPU_WGMMA, "wgmma.mma_async"}};

/* Returns the PTX or the machine code; NULL if the layer has no such config. */
static const char *compile(const tr_nvrtc *compiler, const struct target *target, const char *text,
                           bool native) {
    const tr_gpu_traits device = device_of(target->architecture);
    const tr_workload layer = parse(text);
    const tr_gpu_layout layout = tr_gpu_layout_of_workload(&layer);
    const tr_layer shape =
        layout.quantized ? tr_gpu_shape_of_qlayer(tr_qlayer_of(&layer)) : *tr_layer_of(&layer);
    tr_gpu_schedule schedule;
    if (!suits(target->instruction, &layout)) return NULL;
    require(draw_gpu_schedule(&device, &layer, target->instruction, strlen(text), &schedule));
    tr_gpu_launch launch;
    tr_buffer source = {0}, image = {0};
    assert_ok(tr_gpu_launch_make(&device, &layout, &schedule, &launch, &err));
    assert_ok(tr_gpu_write_source(&device, &shape, &launch, &source, &err));
    assert_ok(tr_nvrtc_compile(compiler, source.data, target->architecture, native, &image, &err));
    tr_buffer_free(&source);
    return keep(image.data);
}

static void compiles(void **state) {
    static const char *const layers[] = {
        "dense:batch=200,in_channels=512,out_channels=300",
        "conv2d:height=9,width=9,in_channels=8,out_channels=8,groups=8,kernel=3",
        "conv2d:height=9,width=9,in_channels=10,out_channels=64,groups=2,kernel=3,stride=2,pad=1",
        "conv2d_transpose:height=8,width=8,in_channels=24,out_channels=40,kernel=3,stride=2,pad=1",
        "qdense:batch=200,in_channels=512,out_channels=300,has_table=1",
        "qconv2d:height=9,width=9,in_channels=8,out_channels=8,groups=8,kernel=3,weight_zero=1",
        "qconv2d:height=9,width=9,in_channels=3,out_channels=64,kernel=3,stride=2,pad=1",
        "qconv2d_transpose:height=8,width=8,in_channels=24,out_channels=40,kernel=3,weight_zero=1"};
    const struct target *target = *state;
    tr_nvrtc *compiler;
    if (tr_nvrtc_open(&compiler, &err)) skip();
    keep(compiler);
    if (tr_nvrtc_architecture(compiler, target->architecture) != target->architecture) skip();
    for (size_t i = 0; i < TR_COUNT(layers); i++) {
        const char *code = compile(compiler, target, layers[i], true);
        if (code) assert_memory_equal(code, "\177ELF", 4);
    }
    const char *ptx = compile(compiler, target, layers[0], false);
    require(ptx);
    assert_contains(ptx, target->in_ptx);
    tr_buffer unused = {0};
    assert_fails(
        tr_nvrtc_compile(compiler, "no_such_type x;", target->architecture, true, &unused, &err),
        TR_ERR_STREAM, "no_such_type");
}

static void the_plain_kernel_compiles(void **state) {
    (void)state;
    tr_nvrtc *compiler;
    if (tr_nvrtc_open(&compiler, &err)) skip();
    keep(compiler);
    tr_buffer source = {0}, image = {0};
    assert_ok(tr_gpu_write_plain_source(128, &source, &err));
    assert_ok(tr_nvrtc_compile(compiler, keep(source.data), 75, true, &image, &err));
    assert_memory_equal(keep(image.data), "\177ELF", 4);
}

int main(void) {
    ADD(each_limit_rules_a_config_out);
    ADD(every_layer_has_a_config_and_stays_small);
    ADD_LONG_ROWS(compiles, targets, 1);
    ADD(the_plain_kernel_compiles);
    return run_added_tests();
}
