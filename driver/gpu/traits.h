/* Plain data about a CUDA or OpenCL device. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    char name[96];
    char software[96]; /* The driver's and the compiler's versions. */
    char identity[40]; /* The same for one chip under either interface, if it tells its UUID. */
    char lack[128];    /* Why it cannot be used; empty if it can. */
    uint32_t number;   /* As in "cuda:1". */
    /* The compute capability that kernels are compiled for, such as 90. It is 0 under OpenCL. */
    uint32_t architecture;
    uint32_t units, clock_mhz; /* Multiprocessors, compute units or cores. */
    uint32_t group_threads;    /* The limits of one work-group. */
    uint32_t group_registers, group_local_bytes;
    uint64_t memory_bytes, buffer_bytes;
    bool is_processor, lacks_double;
} tr_gpu_traits;
