#include "driver/port/port_rtl.h"

#include <stdlib.h>
#include <string.h>

#include "driver/port/vcr.h"
#include "sim/verilator/sources.h"

typedef struct {
    tr_hw hw;
    tr_dram dram;
    tr_harness *harness;
    tr_vcr vcr;
    bool records;
    tr_recording recording;
} rtl_port;

static tr_status write_register(void *bus, uint32_t offset, uint32_t value, tr_error *err) {
    return tr_harness_write(bus, offset, value, err);
}

static tr_status read_register(void *bus, uint32_t offset, uint32_t *value, tr_error *err) {
    return tr_harness_read(bus, offset, value, err);
}

static tr_status wait_cycles(void *bus, uint32_t cycles, tr_error *err) {
    return tr_harness_wait(bus, cycles, err);
}

tr_vcr tr_vcr_on_harness(tr_harness *harness) {
    return (tr_vcr){write_register, read_register, wait_cycles, .bus = harness};
}

tr_harness *tr_port_harness(const tr_port *port) {
    return port->driver == &tr_port_rtl && port->self ? ((rtl_port *)port->self)->harness : NULL;
}

tr_recording *tr_port_recording(const tr_port *port) {
    rtl_port *self = tr_port_harness(port) ? port->self : NULL;
    return self && self->records ? &self->recording : NULL;
}

static void observe(rtl_port *self, const tr_probe_observer *observer) {
    const tr_probe_observer recorder = {.retired = tr_recording_add, .context = &self->recording};
    tr_harness_observe(self->harness, observer || !self->records ? observer : &recorder);
}

void tr_port_observe(tr_port *port, const tr_probe_observer *observer) {
    observe(port->self, observer);
}

static void start_recording(rtl_port *self) {
    self->records = tr_harness_has_probes(self->harness);
    if (self->records) observe(self, NULL);
}

void tr_port_start_recording(tr_port *port) {
    if (tr_port_harness(port)) start_recording(port->self);
}

static tr_status rtl_probe(const tr_device_spec *spec, tr_buffer *detail, tr_error *err) {
    (void)spec;
    return tr_verilator_version(detail, err);
}

static tr_status rtl_identify(const tr_device_spec *spec, const char *argument,
                              tr_port_identity *identity, tr_error *err) {
    if (argument)
        return TR_FAIL(
            err, TR_ERR_INPUT,
            "the rtl device takes nothing after a colon; for your own RTL use --rtl DIR");
    tr_rtl_sources sources = {0};
    const tr_status status = tr_rtl_sources_read(spec->rtl_folder, &sources, err);
    identity->digest = sources.digest;
    tr_rtl_restrict(&sources, &identity->hw);
    tr_rtl_sources_free(&sources);
    return status;
}

static void rtl_close(void *port) {
    rtl_port *self = port;
    tr_harness_close(self->harness);
    tr_recording_free(&self->recording);
    tr_dram_close(&self->dram);
    free(self);
}

static tr_status rtl_open(const tr_device_spec *spec, const char *argument, const tr_notes *notes,
                          void **port, tr_error *err) {
    (void)argument;
    rtl_port *self = *port = calloc(1, sizeof *self);
    if (!self) return TR_NO_MEMORY(err);
    const tr_harness_options options = {
        spec->hw, spec->rtl_folder, spec->wave, spec->stall_percent, spec->seed, spec->coverage};
    TR_TRY(tr_dram_open(&self->dram, tr_hw_memory_bytes(&spec->hw), err));
    TR_TRY(tr_harness_open(&options, &self->dram, notes, &self->harness, err));
    if (spec->wants_timeline) start_recording(self);
    self->hw = spec->hw;
    self->vcr = tr_vcr_on_harness(self->harness);
    self->vcr.interrupted = spec->interrupted;
    self->vcr.poller = spec->poller;
    return tr_vcr_check_identity(&self->vcr, &self->hw, err);
}

static tr_status rtl_write(void *port, uint64_t address, const void *bytes, size_t size,
                           tr_error *err) {
    (void)err;
    memcpy(((rtl_port *)port)->dram.bytes + address, bytes, size);
    return TR_OK;
}

static tr_status rtl_read(void *port, uint64_t address, void *bytes, size_t size, tr_error *err) {
    (void)err;
    memcpy(bytes, ((rtl_port *)port)->dram.bytes + address, size);
    return TR_OK;
}

static tr_status rtl_run(void *port, const tr_launch *launch, tr_run_report *report,
                         tr_error *err) {
    rtl_port *self = port;
    tr_harness_rewind(self->harness);
    tr_harness_limit_writes(self->harness, launch->store_begin, launch->store_end);
    TR_TRY(tr_vcr_run(&self->vcr, &self->hw, launch, report, err));
    if (self->records) TR_TRY(tr_recording_end_launch(&self->recording, report->cycles, err));
    if (tr_harness_bus_is_idle(self->harness)) return TR_OK;
    return TR_FAIL(err, TR_ERR_DEVICE, "the core finished with AXI transactions still open");
}

static tr_status rtl_reset(void *port, tr_error *err) {
    rtl_port *self = port;
    if (tr_vcr_soft_reset(&self->vcr, NULL) == TR_OK && tr_harness_bus_is_idle(self->harness))
        return TR_OK;
    return tr_harness_reset(self->harness, err);
}

const tr_port_driver tr_port_rtl = {.name = "rtl",
                                    .alias = "tsim",
                                    .summary = "our RTL under Verilator; counts cycles",
                                    .probe = rtl_probe,
                                    .identify = rtl_identify,
                                    .open = rtl_open,
                                    .write = rtl_write,
                                    .read = rtl_read,
                                    .run = rtl_run,
                                    .reset = rtl_reset,
                                    .close = rtl_close};
