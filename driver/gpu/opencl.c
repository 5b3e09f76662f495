/* OpenCL 1.2, through the ICD loader. */
#include "driver/gpu/runtime.h"

#ifdef TILERIG_HAVE_OPENCL

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include "base/arith.h"
#include "base/library.h"

#define FUNCTIONS(X)               \
    X(clGetPlatformIDs)            \
    X(clGetPlatformInfo)           \
    X(clGetDeviceIDs)              \
    X(clGetDeviceInfo)             \
    X(clCreateContext)             \
    X(clReleaseContext)            \
    X(clCreateCommandQueue)        \
    X(clReleaseCommandQueue)       \
    X(clCreateBuffer)              \
    X(clReleaseMemObject)          \
    X(clEnqueueWriteBuffer)        \
    X(clEnqueueReadBuffer)         \
    X(clEnqueueFillBuffer)         \
    X(clCreateProgramWithSource)   \
    X(clBuildProgram)              \
    X(clGetProgramBuildInfo)       \
    X(clReleaseProgram)            \
    X(clCreateKernel)              \
    X(clGetKernelWorkGroupInfo)    \
    X(clReleaseKernel)             \
    X(clSetKernelArg)              \
    X(clEnqueueNDRangeKernel)      \
    X(clEnqueueMarkerWithWaitList) \
    X(clWaitForEvents)             \
    X(clGetEventProfilingInfo)     \
    X(clReleaseEvent)

/* Beyond 256 work-items, whether a kernel can start shows only once it is compiled. */
enum { MAX_PLATFORMS = 16, MAX_DEVICES = 64, SAFE_GROUP_THREADS = 256 };

typedef struct {
#define AS_MEMBER(name) __typeof__(name) *(name);
    FUNCTIONS(AS_MEMBER)
    cl_device_id devices[MAX_DEVICES], device;
    uint32_t device_count, buffer_count;
    cl_context context;
    cl_command_queue queue;
    cl_program program;
    cl_kernel kernels[TR_GPU_MAX_KERNELS];
    cl_mem buffers[TR_GPU_MAX_BUFFERS];
    size_t all_threads, group_threads;
} opencl;

static tr_status verdict(const char *call, cl_int result, tr_error *err) {
    if (result == CL_SUCCESS) return TR_OK;
    const bool full = result == CL_MEM_OBJECT_ALLOCATION_FAILURE || result == CL_OUT_OF_HOST_MEMORY;
    return TR_FAIL(err, TR_ERR_DEVICE, "OpenCL: %s (error %d in %s)",
                   full                            ? "out of memory"
                   : result == CL_OUT_OF_RESOURCES ? "a fault, or too few resources"
                                                   : "a call failed",
                   result, call);
}

#define CALL(name, ...) verdict(#name, self->name(__VA_ARGS__), err)
/* For the calls that return an object, and their status through the last argument. */
#define CREATE(object, name, ...) \
    ((object) = self->name(__VA_ARGS__, &created), verdict(#name, created, err))

/* GPUs come first, so that plain `opencl` is one if there is any. */
static tr_status start(opencl *self, tr_error *err) {
    static const cl_device_type kinds[] = {CL_DEVICE_TYPE_GPU, CL_DEVICE_TYPE_ACCELERATOR,
                                           CL_DEVICE_TYPE_CPU};
    void *library = tr_library_open(&(const char *){"libOpenCL.so.1"}, 1);
    if (!library)
        return TR_FAIL(err, TR_ERR_DEVICE, "no OpenCL loader (package ocl-icd-libopencl1)");
#define BIND(name) TR_TRY(tr_library_bind(library, "OpenCL loader", #name, &self->name, err));
    FUNCTIONS(BIND)
    cl_platform_id platforms[MAX_PLATFORMS];
    cl_uint platform_count;
    if (self->clGetPlatformIDs(MAX_PLATFORMS, platforms, &platform_count)) platform_count = 0;
    for (size_t kind = 0; kind < TR_COUNT(kinds); kind++) {
        for (cl_uint i = 0; i < TR_MIN(platform_count, MAX_PLATFORMS); i++) {
            cl_uint found, room = MAX_DEVICES - self->device_count;
            if (self->clGetDeviceIDs(platforms[i], kinds[kind], room,
                                     self->devices + self->device_count, &found) == CL_SUCCESS)
                self->device_count += TR_MIN(found, room);
        }
    }
    if (self->device_count > 0) return TR_OK;
    return TR_FAIL(err, TR_ERR_DEVICE,
                   "no OpenCL device (install the GPU's driver, or package pocl-opencl-icd)");
}

#define ASK(what, value) CALL(clGetDeviceInfo, self->device, what, sizeof(value), &(value), NULL)

static tr_status describe_names(const opencl *self, tr_gpu_traits *traits, tr_error *err) {
    char name[1024], driver[1024], platform_name[1024];
    uint8_t uuid[CL_UUID_SIZE_KHR];
    cl_platform_id platform;
    TR_TRY(ASK(CL_DEVICE_NAME, name));
    TR_TRY(ASK(CL_DRIVER_VERSION, driver));
    TR_TRY(CALL(clGetDeviceInfo, self->device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id),
                &platform, NULL));
    TR_TRY(CALL(clGetPlatformInfo, platform, CL_PLATFORM_NAME, sizeof platform_name, platform_name,
                NULL));
    snprintf(traits->name, sizeof traits->name, "%.95s", name);
    snprintf(traits->software, sizeof traits->software, "%.47s %.47s", platform_name, driver);
    snprintf(traits->identity, sizeof traits->identity, "opencl-%u", traits->number);
    if (ASK(CL_DEVICE_UUID_KHR, uuid) == TR_OK) tr_gpu_set_uuid(traits, uuid);
    return TR_OK;
}

static tr_status describe(const opencl *self, tr_gpu_traits *traits, tr_error *err) {
    cl_device_type kind;
    cl_bool has_compiler;
    cl_ulong local_bytes;
    size_t threads, extents[16];
    TR_TRY(describe_names(self, traits, err));
    TR_TRY(ASK(CL_DEVICE_TYPE, kind));
    TR_TRY(ASK(CL_DEVICE_COMPILER_AVAILABLE, has_compiler));
    TR_TRY(ASK(CL_DEVICE_MAX_COMPUTE_UNITS, traits->units));
    TR_TRY(ASK(CL_DEVICE_MAX_CLOCK_FREQUENCY, traits->clock_mhz));
    TR_TRY(ASK(CL_DEVICE_MAX_WORK_GROUP_SIZE, threads));
    TR_TRY(ASK(CL_DEVICE_MAX_WORK_ITEM_SIZES, extents));
    TR_TRY(ASK(CL_DEVICE_LOCAL_MEM_SIZE, local_bytes));
    TR_TRY(ASK(CL_DEVICE_GLOBAL_MEM_SIZE, traits->memory_bytes));
    TR_TRY(ASK(CL_DEVICE_MAX_MEM_ALLOC_SIZE, traits->buffer_bytes));
    cl_device_fp_config doubles;
    traits->lacks_double = ASK(CL_DEVICE_DOUBLE_FP_CONFIG, doubles) || doubles == 0;
    traits->is_processor = kind & CL_DEVICE_TYPE_CPU;
    traits->group_threads = (uint32_t)TR_MIN(TR_MIN(threads, extents[0]), SAFE_GROUP_THREADS);
    traits->group_registers = UINT32_MAX; /* OpenCL does not say. */
    /* A driver may keep a few bytes of local memory for itself. */
    traits->group_local_bytes = (uint32_t)TR_MIN(local_bytes - local_bytes / 128, UINT32_MAX);
    if (!has_compiler) strcpy(traits->lack, "its driver has no compiler");
    return TR_OK;
}

static tr_status list(tr_buffer *devices, tr_error *err) {
    opencl self = {0};
    TR_TRY(start(&self, err));
    for (uint32_t number = 0; number < self.device_count; number++) {
        tr_gpu_traits traits = {.number = number};
        tr_error why;
        self.device = self.devices[number];
        if (describe(&self, &traits, &why))
            snprintf(traits.lack, sizeof traits.lack, "%.127s", why.text);
        tr_buffer_append(devices, &traits, sizeof traits);
    }
    return tr_buffer_status(devices, err);
}

static tr_status open_device(const tr_gpu_traits *device, void **opened, tr_error *err) {
    opencl *self = *opened = calloc(1, sizeof *self);
    cl_int created;
    if (!self) return TR_NO_MEMORY(err);
    TR_TRY(start(self, err));
    if (device->number >= self->device_count)
        return TR_FAIL(err, TR_ERR_DEVICE, "there is no OpenCL device %u", device->number);
    self->device = self->devices[device->number];
    TR_TRY(CREATE(self->context, clCreateContext, NULL, 1, &self->device, NULL, NULL));
    return CREATE(self->queue, clCreateCommandQueue, self->context, self->device,
                  CL_QUEUE_PROFILING_ENABLE);
}

static void free_buffers(opencl *self) {
    while (self->buffer_count > 0)
        self->clReleaseMemObject(self->buffers[--self->buffer_count]);
}

static tr_status allocate(void *device, const size_t *sizes, uint32_t count, tr_error *err) {
    opencl *self = device;
    cl_int created;
    free_buffers(self);
    for (; self->buffer_count < count; self->buffer_count++)
        TR_TRY(CREATE(self->buffers[self->buffer_count], clCreateBuffer, self->context,
                      CL_MEM_READ_WRITE, sizes[self->buffer_count], NULL));
    return TR_OK;
}

static tr_status write_buffer(void *device, uint32_t buffer, size_t offset, const void *bytes,
                              size_t size, tr_error *err) {
    const opencl *self = device;
    return CALL(clEnqueueWriteBuffer, self->queue, self->buffers[buffer], CL_TRUE, offset, size,
                bytes, 0, NULL, NULL);
}

static tr_status read_buffer(void *device, uint32_t buffer, size_t offset, void *bytes, size_t size,
                             tr_error *err) {
    const opencl *self = device;
    return CALL(clEnqueueReadBuffer, self->queue, self->buffers[buffer], CL_TRUE, offset, size,
                bytes, 0, NULL, NULL);
}

static tr_status fill(void *device, uint32_t buffer, uint8_t byte, size_t size, tr_error *err) {
    const opencl *self = device;
    return CALL(clEnqueueFillBuffer, self->queue, self->buffers[buffer], &byte, 1, 0, size, 0, NULL,
                NULL);
}

static void free_kernels(opencl *self) {
    for (size_t i = 0; i < TR_COUNT(self->kernels); i++)
        if (self->kernels[i]) self->clReleaseKernel(self->kernels[i]);
    if (self->program) self->clReleaseProgram(self->program);
    memset(self->kernels, 0, sizeof self->kernels);
    self->program = NULL;
}

static tr_status explain_failure(const opencl *self, tr_error *err) {
    size_t size = 0;
    self->clGetProgramBuildInfo(self->program, self->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
    char *log = calloc(1, size + 1);
    if (!log) return TR_NO_MEMORY(err);
    self->clGetProgramBuildInfo(self->program, self->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    const tr_status status = tr_gpu_compile_failure(log, err);
    free(log);
    return status;
}

static tr_status compile(void *device, const char *source, const char *const *names, uint32_t count,
                         uint32_t threads, tr_error *err) {
    opencl *self = device;
    cl_int created;
    free_kernels(self);
    TR_TRY(CREATE(self->program, clCreateProgramWithSource, self->context, 1, &source, NULL));
    if (self->clBuildProgram(self->program, 1, &self->device, "-w -cl-std=CL1.2", NULL, NULL))
        return explain_failure(self, err);
    for (uint32_t i = 0; i < count; i++) {
        TR_TRY(CREATE(self->kernels[i], clCreateKernel, self->program, names[i]));
        size_t most_threads;
        TR_TRY(CALL(clGetKernelWorkGroupInfo, self->kernels[i], self->device,
                    CL_KERNEL_WORK_GROUP_SIZE, sizeof most_threads, &most_threads, NULL));
        if (most_threads < threads)
            return TR_FAIL(err, TR_ERR_ILLEGAL,
                           "as compiled, it has room for %zu of its %u threads", most_threads,
                           threads);
    }
    self->group_threads = threads;
    return TR_OK;
}

static tr_status build(void *device, const tr_gpu_kernel *kernel, tr_error *err) {
    ((opencl *)device)->all_threads = (size_t)kernel->groups * kernel->threads;
    return compile(device, kernel->source, &kernel->name, 1, kernel->threads, err);
}

static tr_status pass_buffers(const opencl *self, cl_kernel kernel, tr_error *err) {
    for (uint32_t i = 0; i < self->buffer_count; i++)
        TR_TRY(CALL(clSetKernelArg, kernel, i, sizeof(cl_mem), &self->buffers[i]));
    return TR_OK;
}

/* Waits for the last event, which may be the first, and counts from that one's start. */
static tr_status time_between(const opencl *self, cl_event first, cl_event last, double *seconds,
                              tr_error *err) {
    cl_ulong begin, end;
    TR_TRY(CALL(clWaitForEvents, first == last ? 1 : 2, (const cl_event[]){first, last}));
    TR_TRY(CALL(clGetEventProfilingInfo, first, CL_PROFILING_COMMAND_START, sizeof begin, &begin,
                NULL));
    TR_TRY(CALL(clGetEventProfilingInfo, last, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL));
    *seconds = (double)(end - begin) / 1e9;
    return TR_OK;
}

/* Sets an event for the first launch, and another for the last if that is not the same. */
static tr_status time_launches(const opencl *self, uint32_t count, cl_event *events,
                               double *seconds, tr_error *err) {
    cl_event *last = &events[count > 1];
    for (uint32_t i = 0; i < count; i++)
        TR_TRY(CALL(clEnqueueNDRangeKernel, self->queue, *self->kernels, 1, NULL,
                    &self->all_threads, &self->group_threads, 0, NULL,
                    i == 0           ? events
                    : i == count - 1 ? last
                                     : NULL));
    return time_between(self, *events, *last, seconds, err);
}

static tr_status launch(void *device, uint32_t count, double *seconds, tr_error *err) {
    const opencl *self = device;
    TR_TRY(pass_buffers(self, *self->kernels, err));
    cl_event events[2] = {0};
    const tr_status status = time_launches(self, count, events, seconds, err);
    for (size_t i = 0; i < TR_COUNT(events); i++)
        if (events[i]) self->clReleaseEvent(events[i]);
    return status;
}

static tr_status start_kernel(void *device, uint32_t kernel, uint32_t groups, const void *value,
                              size_t size, tr_error *err) {
    const opencl *self = device;
    const size_t all_threads = groups * self->group_threads;
    TR_TRY(pass_buffers(self, self->kernels[kernel], err));
    TR_TRY(CALL(clSetKernelArg, self->kernels[kernel], self->buffer_count, size, value));
    return CALL(clEnqueueNDRangeKernel, self->queue, self->kernels[kernel], 1, NULL, &all_threads,
                &self->group_threads, 0, NULL, NULL);
}

static tr_status time_work(void *device, tr_gpu_work *work, void *context, uint32_t count,
                           double *seconds, tr_error *err) {
    const opencl *self = device;
    cl_event events[2] = {0};
    tr_status status = CALL(clEnqueueMarkerWithWaitList, self->queue, 0, NULL, &events[0]);
    for (uint32_t i = 0; !status && i < count; i++)
        status = work(context, err);
    if (!status) status = CALL(clEnqueueMarkerWithWaitList, self->queue, 0, NULL, &events[1]);
    if (!status) status = time_between(self, events[0], events[1], seconds, err);
    for (size_t i = 0; i < TR_COUNT(events); i++)
        if (events[i]) self->clReleaseEvent(events[i]);
    return status;
}

static tr_gpu_handles handles(void *device, uint32_t buffer) {
    const opencl *self = device;
    return (tr_gpu_handles){self->device, self->context, self->queue, self->buffers[buffer]};
}

static void close_device(void *device) {
    opencl *self = device;
    free_kernels(self);
    free_buffers(self);
    if (self->queue) self->clReleaseCommandQueue(self->queue);
    if (self->context) self->clReleaseContext(self->context);
    free(self);
}

const tr_gpu_runtime tr_gpu_opencl = {.list = list,
                                      .open = open_device,
                                      .allocate = allocate,
                                      .write = write_buffer,
                                      .read = read_buffer,
                                      .fill = fill,
                                      .build = build,
                                      .launch = launch,
                                      .close = close_device,
                                      .compile = compile,
                                      .start = start_kernel,
                                      .time = time_work,
                                      .handles = handles};

#else

static tr_status list(tr_buffer *devices, tr_error *err) {
    (void)devices;
    return TR_FAIL(err, TR_ERR_DEVICE, "this build lacks OpenCL (package opencl-c-headers)");
}

static tr_status open_device(const tr_gpu_traits *device, void **opened, tr_error *err) {
    (void)device, (void)opened;
    return list(NULL, err);
}

const tr_gpu_runtime tr_gpu_opencl = {.list = list, .open = open_device};

#endif
