#include "driver/backend/device.h"

#include <stdlib.h>

#include "driver/port/port_rtl.h"

tr_status tr_device_open(const tr_device_spec *spec, const tr_notes *notes, tr_device *device,
                         tr_error *err) {
    tr_target target;
    TR_TRY(tr_target_describe(spec, &target, err));
    *device = (tr_device){.wants_details = spec->wants_details, .notes = notes};
    if (tr_target_is_accelerator(&target)) {
        const tr_port_driver *driver;
        TR_TRY(tr_port_driver_find(spec->uri, &driver, err));
        TR_TRY(tr_port_open(driver, spec, notes, &device->port, err));
    }
    device->is_open = true;
    return TR_OK;
}

static void close_executor(tr_device *device) {
    if (device->state && device->executor->close) device->executor->close(device->state);
    free(device->state);
    device->state = NULL;
}

tr_status tr_device_load(tr_device *device, const tr_task *task, const tr_tensor *inputs,
                         tr_error *err) {
    const tr_executor *executor = task->lowering->executor;
    if (!executor) return tr_task_check(task, &(tr_config){0}, err);
    if (executor != device->executor) close_executor(device);
    device->task = task;
    device->before_load = tr_port_link_cost(&device->port, (tr_link_cost){0});
    device->executor = executor;
    if (!device->state && !(device->state = calloc(1, executor->state_bytes)))
        return TR_NO_MEMORY(err);
    return executor->load(device->state, &device->port, task, inputs, err);
}

tr_status tr_device_build(const tr_device *device, const tr_config *config, tr_error *err) {
    if (!device->state) return TR_FAIL(err, TR_ERR_DEVICE, "no layer is loaded");
    return device->executor->build ? device->executor->build(device->state, config, err) : TR_OK;
}

tr_status tr_device_run(const tr_device *device, const tr_output_request *request,
                        tr_timing *timing, tr_error *err) {
    *timing = (tr_timing){0};
    tr_recording_clear(tr_port_recording(&device->port));
    TR_TRY(device->executor->run(device->state, request, timing, err));
    timing->report.seconds = timing->seconds;
    return TR_OK;
}

tr_status tr_device_time_runs(const tr_device *device, uint32_t count, double *seconds,
                              tr_error *err) {
    return device->executor->time_runs(device->state, count, seconds, err);
}

void tr_device_close(tr_device *device) {
    close_executor(device);
    tr_port_close(&device->port);
    device->is_open = false;
}
