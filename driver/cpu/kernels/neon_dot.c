/* sdot multiplies signed bytes, so inputs need no offset. */
#include "driver/cpu/kernel.h"

#ifdef __aarch64__
#include <sys/auxv.h>

#ifdef __clang__
#define TARGET __attribute__((target("dotprod")))
#else
#define TARGET __attribute__((target("arch=armv8.2-a+dotprod")))
#endif
#define QUAD_ZERO 0
#include "driver/cpu/kernels/arm.h"

/* Clang 14 offers the intrinsic only if the whole file is compiled for the extension. */
INLINE words multiply_quads(words sums, words inputs, words weights) {
    __asm__("sdot %0.4s, %1.16b, %2.16b" : "+w"(sums) : "w"(inputs), "w"(weights));
    return sums;
}

#include "driver/cpu/kernels/body.h"

static bool cpu_supports(void) {
    return getauxval(AT_HWCAP) & HWCAP_ASIMDDP;
}

const tr_cpu_kernel tr_cpu_neon_dot = {.name = "neon-dot",
                                       .cpu_supports = cpu_supports,
                                       .planar = true,
                                       .cycles_a_step = 1,
                                       .cycles_a_quad = 0.5F,
                                       KERNEL_BODY};
#endif
