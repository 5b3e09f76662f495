#include "tuner/resolve/devices.h"

#include <stdlib.h>

#include "base/arith.h"
#include "driver/backend/target.h"
#include "isa/board.h"
#include "tuner/measure/local_pool.h"

/* How long a tuner waits for a farm that has no server or no worker, so that they can restart. */
static const double patience_seconds = 60;

const char *tr_farm_key_of(const char *uri) {
    if (!tr_device_has_scheme(uri, "farm")) return NULL;
    const char *key = tr_device_argument(uri);
    return key ? key : "";
}

/* A farm's workers decide the hardware and the threads, so --hw and --threads must agree. */
static tr_status check_options(const tr_device_spec *spec, const tr_target *target, tr_error *err) {
    if (target->cpu.kernel && spec->threads && spec->threads != target->cpu.threads)
        return TR_FAIL(err, TR_ERR_INPUT, "%s is served with --threads %u; leave --threads out",
                       spec->uri, target->cpu.threads);
    if (!spec->hw_name || !tr_target_is_accelerator(target)) return TR_OK;
    tr_board board = {.hw = target->hw};
    TR_TRY(tr_board_apply_hw(&board, spec->hw_name, err));
    if (tr_hw_fingerprint(&board.hw) == tr_hw_fingerprint(&target->hw)) return TR_OK;
    return TR_FAIL(err, TR_ERR_INPUT,
                   "%s offers %s (%s), which is not what --hw %s says; leave --hw out", spec->uri,
                   target->hw_name.text, target->model, spec->hw_name);
}

tr_status tr_resolve_device(tr_resolved_device *device, tr_error *err) {
    const tr_device_spec *spec = &device->spec;
    tr_target *target = &device->target;
    const char *key = tr_farm_key_of(spec->uri);
    device->offer = key ? calloc(1, sizeof *device->offer) : NULL;
    if (!key) return tr_target_describe(spec, target, err);
    if (!device->offer) return TR_NO_MEMORY(err);
    TR_TRY(tr_farm_describe(&device->access, key, device->offer, err));
    *target = device->offer->target;
    target->portable = target->portable || (spec->portable && tr_target_is_accelerator(target));
    if (target->portable) target->hw.rescale = target->hw.alu_scale = 0;
    if (spec->tvm_compatible && !tr_target_is_accelerator(target))
        return TR_FAIL(err, TR_ERR_INPUT, "--tvm-compatible needs an accelerator, but %s offers %s",
                       spec->uri, target->model);
    if (spec->tvm_compatible) tr_accelerator_keep_to_tvm(target, spec->tvm_board);
    return check_options(spec, target, err);
}

/* Workers that share a GPU only compile in parallel. Each has its own context there. */
enum { WORKERS_PER_GPU = 8, CONTEXT_BYTES = 512 << 20, HOST_BYTES = 100 << 20 };

static uint64_t tensor_bytes(const tr_workload *workload) {
    tr_tensor tensors[TR_MAX_TENSORS];
    uint64_t bytes = 0;
    tr_workload_describe(workload, tensors);
    for (uint32_t i = 0; i <= workload->op->input_count; i++)
        bytes += tr_tensor_bytes(&tensors[i]);
    return bytes;
}

/* Without -j there is a worker for each processor, as far as they fit in half of each memory. */
static size_t count_workers(const tr_target *target, size_t devices,
                            const tr_pool_options *options) {
    if (target->exclusive) return devices;
    if (options->jobs) return TR_MAX(options->jobs, devices);
    uint64_t tensors = 0;
    for (size_t i = 0; i < options->workload_count; i++)
        tensors = TR_MAX(tensors, tensor_bytes(&options->workloads[i]));
    const uint64_t host = tr_cpu_host_memory_bytes();
    uint64_t count = TR_MIN(tr_cpu_usable_processors(), host / 2 / (3 * tensors + HOST_BYTES));
    if (target->gpu.memory_bytes) {
        const uint64_t each = target->gpu.memory_bytes / 2 / (tensors * 4 / 3 + CONTEXT_BYTES);
        count = TR_MIN(count, TR_MIN(each, WORKERS_PER_GPU) * devices);
    }
    return (size_t)TR_MAX(count, devices);
}

/* Leaves `*pool` as it is if none of the devices with the first one's target is local. */
static tr_status open_local(const tr_resolved_device *devices, size_t count,
                            const tr_pool_options *options, tr_pool **pool, tr_error *err) {
    const tr_target *target = &devices->target;
    tr_buffer specs = {0};
    for (size_t i = 0; i < count; i++)
        if (!devices[i].offer && tr_target_equal(&devices[i].target, target))
            tr_buffer_append(&specs, &devices[i].spec, sizeof devices[i].spec);
    const size_t local = TR_LENGTH(specs, tr_device_spec);
    const tr_local_pool_options workers = {options->command, TR_ITEMS(specs, tr_device_spec), local,
                                           count_workers(target, local, options), options->notes};
    tr_status status = tr_buffer_status(&specs, err);
    if (!status && local) status = tr_local_pool_open(&workers, pool, err);
    tr_buffer_free(&specs);
    return status;
}

static tr_status open_farm(const tr_resolved_device *device, const tr_pool_options *options,
                           tr_pool **pool, tr_error *err) {
    const tr_farm_pool_options farm = {.access = device->access,
                                       .key = tr_farm_key_of(device->spec.uri),
                                       .offered = &device->offer->target,
                                       .portable = device->target.portable,
                                       .most_jobs = options->jobs,
                                       .patience_seconds = patience_seconds,
                                       .notes = options->notes};
    return tr_farm_pool_open(&farm, pool, err);
}

tr_status tr_resolve_pool(const tr_resolved_device *devices, size_t count,
                          const tr_pool_options *options, tr_pool **pool, tr_error *err) {
    tr_pool **members = calloc(count, sizeof(tr_pool *));
    if (!members) return TR_NO_MEMORY(err);
    tr_status status = open_local(devices, count, options, &members[0], err);
    size_t opened = members[0] != NULL;
    for (size_t i = 0; !status && i < count; i++)
        if (devices[i].offer && tr_target_equal(&devices[i].target, &devices->target))
            status = open_farm(&devices[i], options, &members[opened++], err);
    if (!status && opened == 1) *pool = members[0];
    if (!status && opened > 1)
        status = tr_joint_pool_open(members, opened, options->notes, pool, err);
    if (!status && opened) (*pool)->poller = devices->spec.poller;
    for (size_t i = 0; status && i < opened; i++)
        tr_pool_close(members[i]);
    free(members);
    return status;
}
