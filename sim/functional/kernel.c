#include "sim/functional/kernel.h"

#include <string.h>

#include "base/buffer.h"

static const tr_kernel *const kernels[] = {
#ifdef __x86_64__
    &tr_kernel_avx512_vnni, &tr_kernel_avx512, &tr_kernel_avx2,
#endif
    &tr_kernel_portable};

const tr_kernel *tr_kernel_at(size_t index) {
    return index < TR_COUNT(kernels) ? kernels[index] : NULL;
}

tr_status tr_kernel_choose(const char *name, uint32_t block, const tr_kernel **kernel,
                           tr_error *err) {
    tr_buffer usable = {0};
    *kernel = NULL;
    for (size_t i = 0; i < TR_COUNT(kernels) && !*kernel; i++) {
        if (!kernels[i]->cpu_supports() || block < kernels[i]->min_block) continue;
        if (!name || strcmp(name, kernels[i]->name) == 0) *kernel = kernels[i];
        tr_buffer_list(&usable, kernels[i]->name);
    }
    if (!*kernel)
        tr_error_set(err, "no kernel \"%.40s\" for this CPU and a block of %u; there are: %s", name,
                     block, tr_buffer_text(&usable));
    tr_buffer_free(&usable);
    return *kernel ? TR_OK : TR_ERR_INPUT;
}
