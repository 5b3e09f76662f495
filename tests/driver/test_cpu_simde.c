/* The AVX-512 and VNNI kernels, with SIMDe's C in place of their intrinsics. That checks their
 * logic on any x86-64, but not the instructions that a compiler makes of them. */
#include "tests/support/cpu_kernel_tests.h"

int main(void) {
#ifdef SIMDE_CHECKER
    static const cpu_subject subjects[] = {{"avx512", {SIMDE_CHECKER}, 8},
                                           {"avx512-vnni", {SIMDE_CHECKER}, 8},
                                           {"avx-vnni", {SIMDE_CHECKER}, 8}};
    for (size_t i = 0; i < TR_COUNT(subjects); i++)
        add_cpu_kernel_tests(&subjects[i]);
    return run_added_tests();
#else
    puts("skipped: it needs x86-64, no sanitizers, and the package libsimde-dev");
    return 77;
#endif
}
