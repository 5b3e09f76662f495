/* Each kernel that this processor runs, against the reference. */
#include "driver/cpu/kernel.h"
#include "tests/support/cpu_kernel_tests.h"

int main(void) {
    static cpu_subject subjects[8];
    const tr_cpu_kernel *kernel;
    for (size_t i = 0; i < TR_COUNT(subjects) && (kernel = tr_cpu_kernel_at(i)); i++) {
        subjects[i] = (cpu_subject){kernel->name, {CPU_CHECKER}, 100};
        if (kernel->cpu_supports()) add_cpu_kernel_tests(&subjects[i]);
    }
    return run_added_tests();
}
