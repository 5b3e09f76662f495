/* The kernels on the first NVIDIA GPU, if there is one. Those for older GPUs run as PTX. */
#include "tests/support/check.h"
#include "tests/support/gpu_kernel_tests.h"

static const gpu_subject subjects[] = {
    {"dp4a", &tr_gpu_cuda, 0, TR_GPU_DOT, 40, 2},
    {"mma", &tr_gpu_cuda, 0, TR_GPU_MMA, 40, 2},
    {"wgmma", &tr_gpu_cuda, 0, TR_GPU_WGMMA, 40, 2},
    {"dp4a for sm_75", &tr_gpu_cuda, 75, TR_GPU_DOT, 15, 1},
    {"mma for sm_75", &tr_gpu_cuda, 75, TR_GPU_MMA, 15, 1},
};

/* It comes last, because the driver stays in error. */
static void a_fault_is_reported(void **state) {
    (void)state;
    tr_buffer devices = {0};
    if (tr_gpu_cuda.list(&devices, &err)) skip();
    void *device = NULL;
    double seconds;
    assert_ok(tr_gpu_cuda.open(TR_ITEMS(devices, tr_gpu_traits), &device, &err));
    const tr_gpu_kernel kernel = {"extern \"C\" __global__ void k() { __trap(); }", "k", 1, 1, 0};
    assert_ok(tr_gpu_cuda.build(device, &kernel, &err));
    assert_fails(tr_gpu_cuda.launch(device, 1, &seconds, &err), TR_ERR_DEVICE, "CUDA: ");
    tr_gpu_cuda.close(device);
    tr_buffer_free(&devices);
}

int main(void) {
    for (size_t i = 0; i < TR_COUNT(subjects); i++)
        add_gpu_kernel_tests(&subjects[i]);
    ADD(a_fault_is_reported);
    return run_added_tests();
}
