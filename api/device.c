#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "api/handles.h"
#include "base/clock.h"
#include "base/path.h"
#include "base/text.h"
#include "isa/hw_file.h"

tr_runner *tr_handle_runner(tilerig_device *device) {
    tr_port_close(&device->streams.port);
    device->turn++;
    return &device->layers;
}

void tr_handle_release(tilerig_device *device) {
    tr_runner_close(tr_handle_runner(device));
}

tr_status tr_handle_need_streams(const tilerig_device *device, tr_error *err) {
    const tr_port_driver *driver;
    return tr_port_driver_find(device->uri, &driver, err);
}

tr_status tr_handle_take_port(tilerig_device *device, const tr_hw *hw, tr_port **port,
                              uint64_t *turn, tr_error *err) {
    const tr_port_driver *driver;
    TR_TRY(tr_port_driver_find(device->uri, &driver, err));
    tr_device_spec spec = device->resolved.spec;
    spec.wants_details = false; /* The API gives no counters, and reading them slows a link. */
    if (hw && !spec.hw_name && !driver->exclusive) spec.hw = *hw;
    *port = &device->streams.port;
    if (!(*port)->self || (!driver->exclusive && !tr_hw_equal(&(*port)->hw, &spec.hw))) {
        tr_handle_release(device);
        TR_TRY(tr_port_open(driver, &spec, NULL, *port, err));
    }
    if (*turn != device->turn) *turn = ++device->turn;
    return TR_OK;
}

/* A simulator polls far more often than a caller wants to be asked. */
static void ask_caller(void *context) {
    static const double least_seconds = 0.02;
    tilerig_device *self = context;
    if (!self->should_stop || self->interrupted) return;
    const double now = tr_clock_steady();
    if (now - self->asked_at < least_seconds) return;
    self->asked_at = now;
    self->interrupted = self->should_stop(self->stop_context) != 0;
}

void tilerig_set_interrupt(tilerig_device *device, int (*should_stop)(void *context),
                           void *context) {
    device->should_stop = should_stop;
    device->stop_context = context;
    device->asked_at = -INFINITY;
}

tilerig_status tr_handle_end(tilerig_device *device, tr_call *call, tr_status status,
                             tilerig_error *error) {
    if (status && device->interrupted) {
        status = TR_FAIL(&call->err, TR_ERR_INTERRUPTED, "interrupted");
        tr_handle_release(device); /* A frame or a run may have been cut short. */
    }
    device->interrupted = 0;
    return tr_call_end(call, status, error);
}

/* Workers read the board's folder or file again, perhaps after the caller has changed directory. */
static tr_status make_hw_absolute(char **hw_name, tr_error *err) {
    TR_TRY(tr_board_refuse_ambiguous(*hw_name, err));
    tr_path path;
    if (**hw_name == '/' || tr_board_is_built_in(*hw_name, NULL) || !realpath(*hw_name, path.text))
        return TR_OK;
    free(*hw_name);
    return (*hw_name = strdup(path.text)) ? TR_OK : TR_NO_MEMORY(err);
}

static tr_status set_up(tilerig_device *self, const char *name, const char *const *options,
                        tr_error *err) {
    enum { HW, PORTABLE, THREADS, SEED, RTL, SERVER, CA, TIMEOUT, COUNT = TR_OPEN_OPTIONS };
    static const char *const names[COUNT] = {"hw",  "portable", "threads", "seed",
                                             "rtl", "server",   "ca",      "timeout"};
    const char *values[COUNT];
    int64_t threads = 0, seed = TR_USUAL_SEED;
    bool portable;
    TR_TRY(tr_call_options(options, names, COUNT, values, err));
    TR_TRY(tr_call_number(values[THREADS], names[THREADS], 1, TR_CPU_MAX_THREADS, &threads, err));
    TR_TRY(tr_call_number(values[SEED], names[SEED], 0, INT64_C(1) << 53, &seed, err));
    TR_TRY(tr_call_flag(values[PORTABLE], names[PORTABLE], &portable, err));
    char **kept = self->options;
    if (!(self->uri = strdup(name ? name : ""))) return TR_NO_MEMORY(err);
    for (size_t i = 0; i < COUNT; i++)
        if (values[i] && !(kept[i] = strdup(values[i]))) return TR_NO_MEMORY(err);
    if (kept[HW]) TR_TRY(make_hw_absolute(&kept[HW], err));
    self->timeout_seconds = 60;
    self->turn = 1;
    if (values[TIMEOUT] && !tr_farm_key_of(self->uri))
        return TR_FAIL(err, TR_ERR_INPUT, "the option timeout needs a farm");
    if (values[TIMEOUT])
        TR_TRY(tr_text_seconds(values[TIMEOUT], names[TIMEOUT], &self->timeout_seconds, err));
    tr_resolved_device *resolved = &self->resolved;
    resolved->access = (tr_farm_access){kept[SERVER], kept[CA]};
    resolved->spec = (tr_device_spec){.uri = self->uri,
                                      .hw_name = kept[HW],
                                      .rtl_folder = kept[RTL],
                                      .hw = tr_hw_default(),
                                      .seed = (uint64_t)seed,
                                      .interrupted = &self->interrupted,
                                      .poller = {ask_caller, self},
                                      .threads = (uint32_t)threads,
                                      .portable = portable,
                                      .wants_details = true};
    const tr_port_driver *driver;
    if (kept[RTL] && (tr_port_driver_find(self->uri, &driver, NULL) || driver != &tr_port_rtl))
        return TR_FAIL(err, TR_ERR_INPUT, "the option rtl needs the rtl device");
    if (kept[HW]) TR_TRY(tr_hw_load(kept[HW], &resolved->spec.hw, err));
    TR_TRY(tr_resolve_device(resolved, err));
    self->layers.resolved = resolved;
    return tr_runner_open(&self->layers, err);
}

tilerig_status tilerig_open(const char *name, const char *const *options, tilerig_device **device,
                            tilerig_error *error) {
    tr_call call = tr_call_begin();
    tilerig_device *self = calloc(1, sizeof *self);
    const tr_status status =
        self ? set_up(self, name, options, &call.err) : TR_NO_MEMORY(&call.err);
    if (status) tilerig_close(self);
    *device = status ? NULL : self;
    return tr_call_end(&call, status, error);
}

const char *tilerig_hardware_name(const tilerig_device *device) {
    return device->resolved.target.hw_name.text;
}

void tilerig_close(tilerig_device *device) {
    if (!device) return;
    tr_handle_release(device);
    free(device->uri);
    for (size_t i = 0; i < TR_OPEN_OPTIONS; i++)
        free(device->options[i]);
    free(device->resolved.offer);
    free(device);
}
