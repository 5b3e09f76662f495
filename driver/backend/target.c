#include "driver/backend/target.h"

#include <stdio.h>
#include <string.h>

#include "base/arith.h"
#include "base/known_names.h"
#include "driver/port/port.h"
#include "isa/hw_file.h"

static const tr_backend *const backends[] = {
    &tr_backend_accelerator,
    &tr_backend_cpu,
    &tr_backend_cuda,
    &tr_backend_opencl,
};

const tr_backend *tr_backend_at(size_t index) {
    return index < TR_COUNT(backends) ? backends[index] : NULL;
}

tr_status tr_backend_find(const char *uri, const tr_backend **backend, tr_error *err) {
    const tr_port_driver *driver;
    for (size_t i = 0; (*backend = tr_backend_at(i)); i++)
        if ((*backend)->name ? tr_device_has_scheme(uri, (*backend)->name)
                             : tr_port_driver_find(uri, &driver, NULL) == TR_OK)
            return TR_OK;
    char scheme[64];
    snprintf(scheme, sizeof scheme, "%.*s", (int)TR_MIN(strcspn(uri, ":"), sizeof scheme), uri);
    tr_known_names known = {.typed = scheme};
    for (size_t i = 0; (driver = tr_port_driver_at(i)); i++)
        tr_known_add(&known, driver->name);
    for (size_t i = 0; i < TR_COUNT(backends); i++)
        if (backends[i]->name) tr_known_add(&known, backends[i]->name);
    return tr_known_refuse(&known, "device", err);
}

tr_status tr_target_describe(const tr_device_spec *spec, tr_target *target, tr_error *err) {
    const tr_backend *backend;
    TR_TRY(tr_backend_find(spec->uri, &backend, err));
    if (spec->tvm_compatible && backend != &tr_backend_accelerator)
        return TR_FAIL(err, TR_ERR_INPUT,
                       "--tvm-compatible needs an accelerator; TVM has none of %.60s's kernels",
                       spec->uri);
    return backend->describe(spec, target, err);
}

bool tr_target_is_accelerator(const tr_target *target) {
    return target->backend == &tr_backend_accelerator;
}

uint64_t tr_target_quantized_fingerprint(const tr_target *target) {
    if (!tr_target_is_accelerator(target) || target->portable) return target->fingerprint;
    return tr_hw_extend_fingerprint(&target->hw, target->fingerprint);
}

bool tr_target_equal(const tr_target *a, const tr_target *b) {
    return strcmp(a->model, b->model) == 0 && strcmp(a->board, b->board) == 0 &&
           a->fingerprint == b->fingerprint && a->build == b->build && a->portable == b->portable;
}
