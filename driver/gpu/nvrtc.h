/* NVIDIA's run-time compiler. It needs no GPU. */
#pragma once

#include "base/buffer.h"

typedef struct tr_nvrtc tr_nvrtc;

/** Loads the first of `names` that is in $CUDA_HOME, else on the loader's path, else in
 * /usr/local/cuda. NULL if there is none. */
void *tr_cuda_toolkit_library(const char *const *names, size_t count);

/** TR_ERR_DEVICE if it is not installed. free() closes it. */
tr_status tr_nvrtc_open(tr_nvrtc **compiler, tr_error *err);
/** Such as 130 for 13.0. */
uint32_t tr_nvrtc_version(const tr_nvrtc *compiler);
/** The newest architecture that it knows and that a device of `capability` can run; 0 if none. */
uint32_t tr_nvrtc_architecture(const tr_nvrtc *compiler, uint32_t capability);
/** Appends machine code if `native`, and otherwise PTX, which also runs on later devices. */
tr_status tr_nvrtc_compile(const tr_nvrtc *compiler, const char *source, uint32_t architecture,
                           bool native, tr_buffer *image, tr_error *err);
