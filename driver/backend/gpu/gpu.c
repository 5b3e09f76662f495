#include "driver/backend/gpu/gpu.h"

#include <ctype.h>
#include <stdio.h>

#include "base/embedded.h"
#include "base/hash.h"
#include "base/text.h"
#include "driver/backend/network_executor.h"

typedef struct {
    const tr_backend *backend;
    const tr_gpu_runtime *runtime;
    const char *summary;
} interface;

static const interface cuda = {&tr_backend_cuda, &tr_gpu_cuda, "an NVIDIA GPU"};
static const interface opencl = {&tr_backend_opencl, &tr_gpu_opencl, "an OpenCL device"};

static void list_devices(const interface *kind, tr_buffer *entries) {
    tr_device_entry entry = {.summary = kind->summary};
    tr_buffer found = {0};
    snprintf(entry.name, sizeof entry.name, "%s", kind->backend->name);
    const tr_status status = kind->runtime->list(&found, &entry.detail);
    if (status) tr_buffer_append(entries, &entry, sizeof entry);
    for (size_t i = 0; !status && i < TR_LENGTH(found, tr_gpu_traits); i++) {
        const tr_gpu_traits *device = &TR_ITEMS(found, tr_gpu_traits)[i];
        snprintf(entry.name, sizeof entry.name, "%s:%u", kind->backend->name, device->number);
        snprintf(entry.hardware, sizeof entry.hardware, "%s", device->name);
        entry.alias = i == 0 ? kind->backend->name : NULL;
        entry.available = !*device->lack;
        tr_error_set(&entry.detail, "%s", entry.available ? device->software : device->lack);
        tr_buffer_append(entries, &entry, sizeof entry);
    }
    tr_buffer_free(&found);
}

static const interface *interface_of(const char *uri) {
    return tr_device_has_scheme(uri, cuda.backend->name) ? &cuda : &opencl;
}

static tr_status find_device(const char *uri, tr_gpu_traits *device, tr_error *err) {
    const char *argument = tr_device_argument(uri);
    int64_t number = 0;
    if (argument) TR_TRY(tr_text_integer(argument, "its number", 0, 1023, &number, err));
    tr_buffer found = {0};
    tr_status status = interface_of(uri)->runtime->list(&found, err);
    const size_t count = TR_LENGTH(found, tr_gpu_traits);
    if (!status && (size_t)number >= count)
        status =
            TR_FAIL(err, TR_ERR_DEVICE, "no such device; the last has the number %zu", count - 1);
    if (!status) *device = TR_ITEMS(found, tr_gpu_traits)[number];
    tr_buffer_free(&found);
    TR_TRY(status);
    return *device->lack ? TR_FAIL(err, TR_ERR_DEVICE, "%s", device->lack) : TR_OK;
}

static tr_status describe(const tr_device_spec *spec, tr_target *target, tr_error *err) {
    const tr_backend *backend = interface_of(spec->uri)->backend;
    tr_gpu_traits device;
    TR_TRY_AT(find_device(spec->uri, &device, err), err, "%.60s", spec->uri);
    *target = (tr_target){
        .backend = backend,
        .hw_name = tr_hw_name_from_text(device.name),
        .hw = tr_hw_default(),
        .gpu = device,
        .exclusive = device.is_processor,
        .host_timed = true,
        .fingerprint = tr_hash_number(tr_hash_text(TR_HASH_START, device.name), device.units),
        .build = tr_hash_text(tr_hash_text(TR_HASH_START, tr_gpu_digest), device.software)};
    snprintf(target->board, sizeof target->board, "%s", backend->name);
    snprintf(target->timing_lock, sizeof target->timing_lock, "%s",
             device.is_processor ? "cpu" : device.identity);
    /* A model is one word of AutoTVM's target string. */
    for (char *letter = device.name; *letter; letter++)
        if (!isalnum((unsigned char)*letter)) *letter = '_';
    snprintf(target->model, sizeof target->model, "tilerig-%s_%s", backend->name, device.name);
    return TR_OK;
}

static void list_cuda(const tr_device_spec *spec, tr_buffer *entries) {
    (void)spec;
    list_devices(&cuda, entries);
}

static void list_opencl(const tr_device_spec *spec, tr_buffer *entries) {
    (void)spec;
    list_devices(&opencl, entries);
}

const tr_backend tr_backend_cuda = {"cuda", "gpu", list_cuda, describe, &tr_network_on_gpu};
const tr_backend tr_backend_opencl = {"opencl", "gpu", list_opencl, describe, &tr_network_on_gpu};

const tr_gpu_runtime *tr_gpu_runtime_of(const tr_target *target) {
    return interface_of(target->backend->name)->runtime;
}
