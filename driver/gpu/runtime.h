/* What CUDA and OpenCL have in common: find devices, move bytes, compile a kernel and time it. */
#pragma once

#include "base/buffer.h"
#include "driver/gpu/traits.h"

enum { TR_GPU_MAX_BUFFERS = 8 };

/** Its arguments are the buffers, in order. */
typedef struct {
    const char *source, *name;
    uint32_t groups, threads, local_bytes;
} tr_gpu_kernel;

typedef struct {
    /** Appends a tr_gpu_traits for each device. TR_ERR_DEVICE, with one line on what is missing,
     * if there is none. */
    tr_status (*list)(tr_buffer *devices, tr_error *err);
    /** Call `close` if it sets `*self`, whatever it returns. */
    tr_status (*open)(const tr_gpu_traits *device, void **self, tr_error *err);
    /** Replaces all buffers. No size may be 0. */
    tr_status (*allocate)(void *self, const size_t *sizes, uint32_t count, tr_error *err);
    tr_status (*write)(void *self, uint32_t buffer, size_t offset, const void *bytes, size_t size,
                       tr_error *err);
    tr_status (*read)(void *self, uint32_t buffer, size_t offset, void *bytes, size_t size,
                      tr_error *err);
    tr_status (*fill)(void *self, uint32_t buffer, uint8_t byte, size_t size, tr_error *err);
    /** Replaces the kernel. TR_ERR_STREAM if it does not compile. */
    tr_status (*build)(void *self, const tr_gpu_kernel *kernel, tr_error *err);
    /** Runs it `count` times, and gives the time between the device's events around them. */
    tr_status (*launch)(void *self, uint32_t count, double *seconds, tr_error *err);
    void (*close)(void *self);
} tr_gpu_runtime;

extern const tr_gpu_runtime tr_gpu_cuda, tr_gpu_opencl;

/** Sets `identity` from 16 bytes. */
void tr_gpu_set_uuid(tr_gpu_traits *device, const uint8_t *uuid);
/** TR_ERR_STREAM, with the first error in a compiler's log. */
tr_status tr_gpu_compile_failure(const char *log, tr_error *err);
