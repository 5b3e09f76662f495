#include "driver/cpu/kernel.h"

#include <string.h>

#include "base/buffer.h"

static const tr_cpu_kernel *const kernels[] = {
#ifdef __x86_64__
    &tr_cpu_avx512_vnni, &tr_cpu_avx_vnni, &tr_cpu_avx512, &tr_cpu_avx2,
#endif
#ifdef __aarch64__
    &tr_cpu_neon_dot,    &tr_cpu_neon,
#endif
    &tr_cpu_portable};

const tr_cpu_kernel *tr_cpu_kernel_at(size_t index) {
    return index < TR_COUNT(kernels) ? kernels[index] : NULL;
}

tr_status tr_cpu_kernel_choose(const char *name, const tr_cpu_kernel **kernel, tr_error *err) {
    bool known = false;
    for (size_t i = 0; i < TR_COUNT(kernels); i++) {
        *kernel = kernels[i];
        if (name && strcmp(name, (*kernel)->name) != 0) continue;
        if ((*kernel)->cpu_supports()) return TR_OK;
        known = true;
    }
    *kernel = NULL;
    tr_buffer usable = {0};
    for (size_t i = 0; i < TR_COUNT(kernels); i++)
        if (kernels[i]->cpu_supports()) tr_buffer_list(&usable, kernels[i]->name);
    tr_error_set(err, "%s \"%.40s\"; this processor runs: %s",
                 known ? "instructions are missing for the CPU kernel" : "unknown CPU kernel",
                 name ? name : "", tr_buffer_text(&usable));
    tr_buffer_free(&usable);
    return known ? TR_ERR_DEVICE : TR_ERR_INPUT;
}
