/* The NEON kernels, and the choice of kernel on older processors, under qemu-user. */
#include "tests/support/cpu_kernel_tests.h"

#ifdef ARM_CHECKER
#define WITHOUT_DOT_PRODUCT \
    { QEMU_ARM, "-cpu", "cortex-a53", ARM_CHECKER }
#define WITH_DOT_PRODUCT \
    { QEMU_ARM, "-cpu", "max", ARM_CHECKER }
#define WITHOUT_AVX \
    { QEMU_X86, "-cpu", "qemu64", CPU_CHECKER }

static const struct choice {
    const char *name;
    cpu_subject subject;
    bool succeeds;
    const char *says;
} choices[] = {
    {"neon without dot product", {"best", WITHOUT_DOT_PRODUCT, 0}, true, "kernel=neon "},
    {"neon-dot with it", {"best", WITH_DOT_PRODUCT, 0}, true, "kernel=neon-dot "},
    {"neon-dot is refused", {"neon-dot", WITHOUT_DOT_PRODUCT, 0}, false, "runs: neon, portable"},
    {"portable on Arm", {"portable", WITHOUT_DOT_PRODUCT, 0}, true, "kernel=portable "},
    {"portable without AVX", {"best", WITHOUT_AVX, 0}, true, "kernel=portable "},
    {"avx2 is refused", {"avx2", WITHOUT_AVX, 0}, false, "instructions are missing"},
};

static void chooses_what_the_processor_runs(void **state) {
    const struct choice *row = *state;
    const char *said = check_some_layers(&row->subject, row->succeeds);
    assert_contains(said, row->says);
}

int main(void) {
    static const cpu_subject neon = {"neon", WITHOUT_DOT_PRODUCT, 20},
                             neon_dot = {"neon-dot", WITH_DOT_PRODUCT, 20};
    add_cpu_kernel_tests(&neon);
    add_cpu_kernel_tests(&neon_dot);
    ADD_ROWS(chooses_what_the_processor_runs, choices);
    return run_added_tests();
}
#else
int main(void) {
    puts("skipped: it needs x86-64, no sanitizers, and the packages qemu-user, "
         "gcc-aarch64-linux-gnu and libc6-dev-arm64-cross");
    return 77;
}
#endif
