/* The back end for VTA-style accelerators: any port, with the compiler behind it. */
#include "driver/backend/target.h"

#include <stdio.h>

#include "base/embedded.h"
#include "base/hash.h"
#include "driver/backend/network_executor.h"
#include "driver/port/port.h"
#include "isa/hw_file.h"

static void list_devices(const tr_device_spec *spec, tr_buffer *entries) {
    const tr_port_driver *driver;
    for (size_t i = 0; (driver = tr_port_driver_at(i)); i++) {
        tr_device_entry entry = {.alias = driver->alias, .summary = driver->summary};
        tr_buffer detail = {0};
        snprintf(entry.name, sizeof entry.name, "%s", driver->name);
        if (!driver->exclusive) {
            snprintf(entry.hardware, sizeof entry.hardware, "%s", tr_hw_geometry(&spec->hw).text);
            entry.hw_name = tr_hw_name_of(spec->hw_name, &spec->hw);
        }
        entry.available = driver->probe(spec, &detail, &entry.detail) == TR_OK;
        if (entry.available) tr_error_set(&entry.detail, "%s", tr_buffer_text(&detail));
        tr_buffer_append(entries, &entry, sizeof entry);
        tr_buffer_free(&detail);
    }
}

void tr_accelerator_keep_to_tvm(tr_target *target, const char *tvm_board) {
    const char *own = target->exclusive ? target->board : TR_DEFAULT_BOARD;
    snprintf(target->model, sizeof target->model, "%.31s_%s", *tvm_board ? tvm_board : own,
             tr_hw_geometry(&target->hw).text);
    target->tvm_compatible = target->portable = true;
    target->hw.rescale = target->hw.alu_scale = 0;
}

static tr_hw_name name_hardware(const tr_device_spec *spec, const tr_port_driver *driver,
                                const tr_port_identity *identity) {
    if (*spec->distinct_name.text) return spec->distinct_name;
    if (driver->exclusive && !spec->hw_name) return tr_hw_name_from_text(identity->board);
    return tr_hw_name_of(spec->hw_name, &identity->hw);
}

static tr_status describe(const tr_device_spec *spec, tr_target *target, tr_error *err) {
    const tr_port_driver *driver;
    tr_port_identity identity;
    TR_TRY(tr_port_driver_find(spec->uri, &driver, err));
    TR_TRY(tr_port_identify(driver, spec, &identity, err));
    *target = (tr_target){.backend = &tr_backend_accelerator,
                          .hw_name = name_hardware(spec, driver, &identity),
                          .hw = identity.hw,
                          .portable = identity.portable,
                          .exclusive = driver->exclusive,
                          .host_timed = identity.host_timed,
                          .predicts = driver->predicts,
                          .fingerprint = tr_hw_fingerprint(&identity.hw),
                          .build = tr_hash_number(
                              tr_hash_text(TR_HASH_START, tr_accelerator_digest), identity.digest),
                          .rtl = identity.digest};
    if (identity.portable) target->hw.rescale = target->hw.alu_scale = 0;
    if (!identity.portable) target->build = tr_hw_extend_fingerprint(&target->hw, target->build);
    if (spec->stall_percent)
        target->fingerprint =
            tr_hash_number(tr_hash_number(target->fingerprint, spec->stall_percent), spec->seed);
    snprintf(target->board, sizeof target->board, "%s", identity.board);
    snprintf(target->model, sizeof target->model, "tilerig-%s_%s", identity.board,
             tr_hw_geometry(&identity.hw).text);
    if (spec->tvm_compatible) tr_accelerator_keep_to_tvm(target, spec->tvm_board);
    return TR_OK;
}

const tr_backend tr_backend_accelerator = {NULL, "accelerator", list_devices, describe,
                                           &tr_network_on_accelerator};
