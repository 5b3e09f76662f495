/* The kernels on the first OpenCL device, which is PoCL where there is no GPU. */
#include "tests/support/check.h"
#include "tests/support/gpu_kernel_tests.h"

static void a_compile_error_is_quoted(void **state) {
    (void)state;
    tr_buffer devices = {0};
    if (tr_gpu_opencl.list(&devices, &err)) skip();
    void *device = NULL;
    assert_ok(tr_gpu_opencl.open(TR_ITEMS(devices, tr_gpu_traits), &device, &err));
    const tr_gpu_kernel kernel = {"__kernel void k(void) { no_such_name = 1; }", "k", 1, 1, 0};
    assert_fails(tr_gpu_opencl.build(device, &kernel, &err), TR_ERR_STREAM, "no_such_name");
    require(!strchr(err.text, '\n'));
    tr_gpu_opencl.close(device);
    tr_buffer_free(&devices);
}

int main(void) {
    static const gpu_subject subject = {"opencl", &tr_gpu_opencl, 0, TR_GPU_DOT, 24, 1};
    /* PoCL's optimiser would take most of the time. cli.gpu_devices runs with it. */
    setenv("POCL_EXTRA_BUILD_FLAGS", "-cl-opt-disable", false);
    add_gpu_kernel_tests(&subject);
    ADD(a_compile_error_is_quoted);
    return run_added_tests();
}
