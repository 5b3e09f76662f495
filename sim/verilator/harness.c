#include "sim/verilator/harness.h"

#include <stdlib.h>
#include <unistd.h>

#include "sim/verilator/axi_memory.h"
#include "sim/verilator/coverage.h"
#include "sim/verilator/tracker.h"

enum { RESET_CYCLES = 4, REGISTER_PATIENCE = 1000 };

struct tr_harness {
    const tr_model_functions *functions;
    void *model;
    tr_hw hw;
    tr_path rtl_folder; /* Empty for the built-in RTL. */
    tr_path coverage;   /* A folder, or empty. */
    void (*const *coverage_writer)(const char *path);
    uint64_t seed;
    tr_tracker *tracker;
    bool is_observed, watches_bus;
    tr_bus_watch bus;
    uint64_t cycle, reported_cycle; /* Since the launch: now, and when the probes last reported. */
    tr_core_inputs in;
    tr_core_outputs out;
    tr_axi_memory memory;
};

static void watch_bus(tr_harness *self) {
    const tr_core_inputs *in = &self->in;
    const tr_core_outputs *out = &self->out;
    const uint64_t reported = tr_tracker_state(self->tracker).cycle;
    self->cycle = reported != self->reported_cycle ? reported : self->cycle + 1;
    self->reported_cycle = reported;
    if (!in->rst_n) {
        tr_bus_watch_free(&self->bus);
        return;
    }
    const tr_port_pins pins = {true,         out->arvalid, in->arready,
                               in->rvalid,   out->rready,  in->rlast,
                               out->awvalid, in->awready,  in->bvalid && out->bready,
                               out->ar.id,   in->rid,      out->ar.addr,
                               out->aw.addr};
    tr_bus_watch_cycle(&self->bus, self->cycle, &pins);
}

static tr_status clock_edge(tr_harness *self, tr_error *err) {
    const char *stopped = self->functions->tick(self->model, &self->in, &self->out);
    if (self->is_observed) TR_TRY(tr_tracker_end_cycle(self->tracker, &self->in, &self->out, err));
    if (self->watches_bus) watch_bus(self);
    return stopped ? TR_FAIL(err, TR_ERR_DEVICE, "the RTL stopped: %s", stopped) : TR_OK;
}

tr_status tr_harness_wait(tr_harness *harness, uint32_t cycles, tr_error *err) {
    for (uint32_t cycle = 0; cycle < cycles; cycle++) {
        TR_TRY(tr_axi_memory_drive(&harness->memory, &harness->in, err));
        TR_TRY(clock_edge(harness, err));
        TR_TRY(tr_axi_memory_observe(&harness->memory, &harness->in, &harness->out, err));
    }
    return TR_OK;
}

void tr_harness_rewind(tr_harness *harness) {
    harness->memory.random = (tr_random){harness->seed};
    if (tr_axi_memory_is_idle(&harness->memory)) tr_axi_memory_rewind(&harness->memory);
}

void tr_harness_limit_writes(tr_harness *harness, uint64_t begin, uint64_t end) {
    harness->memory.limits_writes = true;
    harness->memory.writable_begin = begin;
    harness->memory.writable_end = end;
}

tr_status tr_harness_reset(tr_harness *harness, tr_error *err) {
    const tr_axi_memory *old = &harness->memory;
    harness->memory = (tr_axi_memory){.dram = old->dram,
                                      .bus_bytes = old->bus_bytes,
                                      .read_latency = old->read_latency,
                                      .stall_percent = old->stall_percent,
                                      .shared = old->shared};
    tr_axi_memory_rewind(&harness->memory);
    harness->in = (tr_core_inputs){0};
    for (uint32_t cycle = 0; cycle < RESET_CYCLES; cycle++)
        TR_TRY(clock_edge(harness, err));
    harness->in.rst_n = 1;
    return tr_harness_wait(harness, RESET_CYCLES, err);
}

/* Holds each VALID until its READY, then waits for the answer. */
static tr_status complete_access(tr_harness *self, const uint8_t *answered, uint32_t offset,
                                 tr_error *err) {
    tr_core_inputs *in = &self->in;
    for (uint32_t cycle = 0; cycle < REGISTER_PATIENCE; cycle++) {
        const bool asked = !in->s_awvalid && !in->s_wvalid && !in->s_arvalid;
        TR_TRY(tr_harness_wait(self, 1, err));
        if (asked && *answered) return TR_OK;
        if (*answered)
            return TR_FAIL(err, TR_ERR_DEVICE,
                           "the core answers at register 0x%02x before it has taken the request",
                           offset);
        if (self->out.s_awready) in->s_awvalid = 0;
        if (self->out.s_wready) in->s_wvalid = 0;
        if (self->out.s_arready) in->s_arvalid = 0;
    }
    return TR_FAIL(err, TR_ERR_DEVICE, "the core does not answer at register 0x%02x", offset);
}

tr_status tr_harness_write(tr_harness *harness, uint32_t offset, uint32_t value, tr_error *err) {
    harness->in.s_awvalid = harness->in.s_wvalid = 1;
    harness->in.s_awaddr = (uint8_t)offset;
    harness->in.s_wdata = value;
    return complete_access(harness, &harness->out.s_bvalid, offset, err);
}

tr_status tr_harness_read(tr_harness *harness, uint32_t offset, uint32_t *value, tr_error *err) {
    harness->in.s_arvalid = 1;
    harness->in.s_araddr = (uint8_t)offset;
    TR_TRY(complete_access(harness, &harness->out.s_rvalid, offset, err));
    *value = harness->out.s_rdata;
    return TR_OK;
}

bool tr_harness_bus_is_idle(const tr_harness *harness) {
    return tr_axi_memory_is_idle(&harness->memory);
}

bool tr_harness_has_probes(const tr_harness *harness) {
    return harness->functions->observe != NULL;
}

static void connect_probes(tr_harness *self) {
    if (tr_harness_has_probes(self))
        self->functions->observe(self->model,
                                 self->is_observed ? tr_tracker_sink(self->tracker) : NULL);
}

void tr_harness_observe(tr_harness *harness, const tr_probe_observer *observer) {
    harness->is_observed = observer != NULL;
    tr_tracker_set_observer(harness->tracker, observer);
    connect_probes(harness);
}

tr_core_state tr_harness_state(const tr_harness *harness) {
    return tr_tracker_state(harness->tracker);
}

void tr_harness_watch_bus(tr_harness *harness) {
    harness->watches_bus = true;
}

const tr_bus_watch *tr_harness_bus(const tr_harness *harness) {
    return &harness->bus;
}

uint64_t tr_harness_cycle(const tr_harness *harness) {
    return harness->cycle;
}

/* Replaces the model, if there is one. The new one has yet to be reset. */
static tr_status open_model(tr_harness *self, const char *wave, const tr_notes *notes,
                            tr_error *err) {
    const tr_model_recipe recipe = {self->hw, *self->rtl_folder.text ? self->rtl_folder.text : NULL,
                                    wave != NULL, *self->coverage.text != '\0'};
    tr_path path;
    if (wave) TR_TRY(tr_file_check_writable(wave, err));
    TR_TRY(tr_verilate(&recipe, notes, &path, err));
    const void *loaded;
    TR_TRY(tr_verilated_load(path.text, TR_MODEL_SYMBOL, &loaded, err));
    const tr_model_functions *functions = loaded;
    if (recipe.covered) {
        TR_TRY(tr_verilated_load(path.text, "tr_coverage_writer", &loaded, err));
        self->coverage_writer = loaded;
    }
    void *model = functions->open(self->seed, wave);
    if (!model) return TR_FAIL(err, TR_ERR_SYSTEM, "cannot start the model %s", path.text);
    if (self->model) self->functions->close(self->model);
    self->functions = functions;
    self->model = model;
    connect_probes(self);
    return TR_OK;
}

tr_status tr_harness_record_window(tr_harness *harness, const char *wave, uint64_t first,
                                   uint64_t last, const tr_notes *notes, tr_error *err) {
    TR_TRY(open_model(harness, wave, notes, err));
    harness->functions->limit_wave(harness->model, first, last);
    return tr_harness_reset(harness, err);
}

static void write_coverage(tr_harness *self, const char *prefix) {
    tr_path path;
    if (tr_path_format(&path, NULL, "%s/%sXXXXXX", self->coverage.text, prefix)) return;
    const int fd = mkstemp(path.text);
    if (fd < 0) return;
    close(fd);
    (*self->coverage_writer)(path.text);
}

static tr_status start(tr_harness *self, const tr_harness_options *options, const tr_notes *notes,
                       tr_error *err) {
    if (options->rtl_folder)
        TR_TRY(tr_path_format(&self->rtl_folder, err, "%s", options->rtl_folder));
    if (options->coverage) TR_TRY(tr_path_format(&self->coverage, err, "%s", options->coverage));
    TR_TRY(tr_tracker_open(&self->hw, &self->tracker, err));
    TR_TRY(open_model(self, options->wave, notes, err));
    TR_TRY(tr_harness_reset(self, err));
    if (!self->coverage_writer) return TR_OK;
    write_coverage(self, TR_COVERAGE_OF_START);
    (*self->coverage_writer)(NULL);
    return TR_OK;
}

tr_status tr_harness_open(const tr_harness_options *options, tr_dram *dram, const tr_notes *notes,
                          tr_harness **out, tr_error *err) {
    tr_harness *self = calloc(1, sizeof *self);
    *out = NULL;
    if (!self) return TR_NO_MEMORY(err);
    self->hw = options->hw;
    self->seed = options->seed;
    self->memory.dram = dram;
    self->memory.bus_bytes = tr_hw_bus_bytes(&options->hw);
    self->memory.read_latency = options->hw.read_latency;
    self->memory.shared = tr_shared_memory_of(&options->hw);
    self->memory.stall_percent = options->stall_percent;
    const tr_status status = start(self, options, notes, err);
    if (status)
        tr_harness_close(self);
    else
        *out = self;
    return status;
}

void tr_harness_close(tr_harness *harness) {
    if (!harness) return;
    if (harness->model && harness->coverage_writer) {
        (void)clock_edge(harness, NULL); /* The writer takes the model that ran last. */
        write_coverage(harness, "run-");
    }
    if (harness->model) harness->functions->close(harness->model);
    tr_tracker_close(harness->tracker);
    tr_bus_watch_free(&harness->bus);
    free(harness);
}
