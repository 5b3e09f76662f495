/* The back end for this machine's processor. */
#include <stdio.h>

#include "base/embedded.h"
#include "base/hash.h"
#include "driver/backend/network_executor.h"

static void list_devices(const tr_device_spec *spec, tr_buffer *entries) {
    tr_device_entry entry = {.name = "cpu", .summary = "this machine's processor"};
    tr_cpu_traits traits;
    entry.available = tr_cpu_detect(NULL, spec->threads, &traits, &entry.detail) == TR_OK;
    if (entry.available) {
        const tr_cpu_kernel *kernel;
        tr_buffer names = {0};
        for (size_t i = 0; (kernel = tr_cpu_kernel_at(i)); i++)
            if (kernel->cpu_supports()) tr_buffer_list(&names, kernel->name);
        snprintf(entry.hardware, sizeof entry.hardware, "%s", tr_cpu_read_model().text);
        tr_error_set(&entry.detail, "%u thread%s; kernels: %s", traits.threads,
                     traits.threads == 1 ? "" : "s", tr_buffer_text(&names));
        tr_buffer_free(&names);
    }
    tr_buffer_append(entries, &entry, sizeof entry);
}

static tr_status describe(const tr_device_spec *spec, tr_target *target, tr_error *err) {
    tr_cpu_traits traits;
    TR_TRY(tr_cpu_detect(tr_device_argument(spec->uri), spec->threads, &traits, err));
    const uint64_t processor = tr_hash_text(TR_HASH_START, tr_cpu_read_model().text);
    *target = (tr_target){
        .backend = &tr_backend_cpu,
        .board = "cpu",
        .timing_lock = "cpu",
        .hw_name = tr_hw_name_from_text(tr_cpu_read_model().text),
        .hw = tr_hw_default(),
        .cpu = traits,
        .exclusive = true,
        .host_timed = true,
        .fingerprint = tr_hash_number(tr_hash_text(processor, traits.kernel->name), traits.threads),
        .build = tr_hash_text(TR_HASH_START, tr_cpu_digest)};
    snprintf(target->model, sizeof target->model, "tilerig-cpu_%s_%ut", traits.kernel->name,
             traits.threads);
    return TR_OK;
}

const tr_backend tr_backend_cpu = {"cpu", "cpu", list_devices, describe, &tr_network_on_cpu};
