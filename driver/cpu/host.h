/* What schedules and their costs depend on in this machine. */
#pragma once

#include "driver/cpu/kernel.h"

enum { TR_CPU_MAX_THREADS = 1024 };

typedef struct {
    const tr_cpu_kernel *kernel;
    uint32_t threads; /* The most that a schedule may use. */
    uint32_t l1_bytes, l2_bytes;
} tr_cpu_traits;

typedef struct {
    char text[96];
} tr_cpu_model;

/** `kernel` is as for tr_cpu_kernel_choose. With `threads` 0, there is one for each processor that
 * this process may use. */
tr_status tr_cpu_detect(const char *kernel, uint32_t threads, tr_cpu_traits *traits, tr_error *err);
uint32_t tr_cpu_usable_processors(void);
/** UINT64_MAX if the system does not tell. */
uint64_t tr_cpu_host_memory_bytes(void);
/** Such as "AMD EPYC (25/1)": the name, with the numbers that tell generations apart. */
tr_cpu_model tr_cpu_read_model(void);
