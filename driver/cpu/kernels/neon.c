/* smlal on widened operands. Every 64-bit Arm processor has it. */
#include "driver/cpu/kernel.h"

#ifdef __aarch64__
#define TARGET
#include "driver/cpu/kernels/arm.h"

#include "driver/cpu/kernels/body.h"

static bool cpu_supports(void) {
    return true;
}

const tr_cpu_kernel tr_cpu_neon = {
    .name = "neon", .cpu_supports = cpu_supports, .planar = true, .cycles_a_step = 1, KERNEL_BODY};
#endif
