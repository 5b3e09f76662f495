#include "tuner/selftest/stages.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

#include "base/decimal.h"
#include "driver/board/recipe.h"
#include "tuner/selftest/causes.h"
#include "tuner/selftest/network.h"

enum { QUICK_SAMPLE_BYTES = 256, SAMPLE_BYTES = 1 << 12, MOST_EMULATED_BYTES = 1 << 20 };

static tr_status skip(tr_stage_run *self, const char *reason) {
    cJSON_AddTrueToObject(self->row, "skipped");
    tr_buffer_printf(&self->detail, "skipped, as %s", reason);
    return TR_OK;
}

static tr_status test_usb(tr_stage_run *self, tr_error *err) {
    tr_connection *connection = &self->test->connection;
    if (!self->driver->find) return skip(self, "this device is not on USB");
    self->causes = tr_causes_usb;
    TR_TRY(self->driver->find(tr_device_argument(self->test->device.spec.uri), connection, err));
    tr_buffer_printf(&self->detail, "%s%s%s opens", connection->chip,
                     *connection->usb_id ? ", USB id " : "", connection->usb_id);
    return TR_OK;
}

static void add_rate(tr_stage_run *self, const char *direction, uint64_t bytes, uint32_t cycles) {
    const tr_connection *connection = &self->test->connection;
    const double rate = (double)bytes * self->port.hw.clock_mhz * 1e6 / cycles;
    cJSON *entry = cJSON_AddObjectToObject(self->row, direction);
    cJSON_AddNumberToObject(entry, "bytes_per_second", round(rate));
    tr_json_add_count(entry, "cycles", cycles);
    tr_buffer_printf(&self->detail, "; %s %.0f kB/s", direction, rate / 1000);
    if (!connection->baud) return;
    const double share = rate / connection->bytes_per_second;
    cJSON_AddNumberToObject(entry, "share_of_uart", share);
    tr_buffer_printf(&self->detail, ", %.1f%% of the UART's", 100 * share);
}

/* Only our bitstreams identify themselves. Behind `axi`, the memory is the host's. */
static tr_status check_board(tr_stage_run *self, tr_error *err) {
    const tr_board *board = self->test->board;
    const tr_target *target = &self->test->device.target;
    if (!board || !self->driver->exclusive) return TR_OK;
    if (!self->driver->find && !tr_family_of(board)) return TR_OK;
    tr_hw built = self->port.hw;
    if (!self->driver->find) built.log_memory_bytes = board->hw.log_memory_bytes;
    self->causes = tr_causes_other_board;
    if (strcmp(target->board, board->name.text) != 0)
        return TR_FAIL(err, TR_ERR_MISMATCH, "its bitstream is that of %s, and not of %s",
                       target->board, board->name.text);
    for (uint32_t key = 0; tr_hw_key(key); key++)
        if (tr_hw_get(&built, key) != tr_hw_get(&board->hw, key))
            return TR_FAIL(err, TR_ERR_MISMATCH, "its bitstream has %s %u, but %s has %u",
                           tr_hw_key(key), tr_hw_get(&built, key), tr_board_operand(board),
                           tr_hw_get(&board->hw, key));
    return TR_OK;
}

static tr_status test_link(tr_stage_run *self, tr_error *err) {
    tr_board_test *test = self->test;
    self->causes = self->driver->find ? tr_causes_silence : tr_causes_axi;
    TR_TRY(tr_resolve_device(&test->device, err));
    test->is_identified = true;
    TR_TRY(tr_port_open(self->driver, &test->device.spec, test->notes, &self->port, err));
    test->is_emulated = self->port.emulated_link_rate > 0;
    if (self->driver->describe) self->driver->describe(self->port.self, &test->connection);
    TR_TRY(check_board(self, err));
    if (self->driver->find) self->causes = tr_causes_lost_link;
    tr_link_rates rates;
    const tr_status status = tr_selftest_link(&self->port, test->device.spec.seed, test->quick,
                                              &rates, &self->early_fault, &self->early_failure);
    if (status && status != TR_ERR_MISMATCH)
        return TR_FAIL(err, status, "%s", self->early_failure.text);
    tr_buffer_printf(&self->detail, "%s bytes each way", tr_format_count(rates.bytes).text);
    if (test->connection.baud) {
        tr_json_add_count(self->row, "baud", test->connection.baud);
        tr_buffer_printf(&self->detail, " at %s baud", tr_format_count(test->connection.baud).text);
    }
    if (!rates.write_cycles || !rates.read_cycles) return TR_OK;
    add_rate(self, "write", rates.bytes, rates.write_cycles);
    add_rate(self, "read", rates.bytes, rates.read_cycles);
    tr_buffer_printf(&self->detail, "; by the board's clock");
    return TR_OK;
}

static tr_status test_clock(tr_stage_run *self, tr_error *err) {
    if (!self->driver->clock) return skip(self, "it needs a board on USB or on a serial port");
    tr_clock_figures figures;
    self->causes = tr_causes_clock;
    const tr_status status = tr_selftest_clock(&self->port, &figures, err);
    if (!status && figures.by_host_mhz == 0 && figures.by_baud_mhz == 0)
        return skip(self, "an emulated board without a baud rate has no time to compare with");
    tr_json_add_count(self->row, "clock_mhz", self->port.hw.clock_mhz);
    tr_buffer_printf(&self->detail, "built for %u MHz", self->port.hw.clock_mhz);
    if (figures.by_host_mhz > 0) {
        cJSON_AddNumberToObject(self->row, "by_host_mhz", figures.by_host_mhz);
        cJSON_AddNumberToObject(self->row, "uncertainty_mhz", figures.uncertainty_mhz);
        tr_buffer_printf(&self->detail, "; %.2f +/- %.2f by the host's clock", figures.by_host_mhz,
                         figures.uncertainty_mhz);
    }
    if (figures.by_baud_mhz > 0) {
        cJSON_AddNumberToObject(self->row, "by_baud_mhz", figures.by_baud_mhz);
        tr_buffer_printf(&self->detail, "; %.2f by the baud rate", figures.by_baud_mhz);
    }
    return status;
}

static void add_fault(cJSON *row, const tr_memory_fault *fault) {
    static const char *const kinds[TR_FAULT_KIND_COUNT] = {
        "", "cell", "data_line", "address", "lanes", "pattern", "unstable"};
    cJSON *entry = cJSON_AddObjectToObject(row, "fault");
    cJSON_AddStringToObject(entry, "kind", kinds[fault->kind]);
    tr_json_add_count(entry, "address", fault->address);
    if (fault->kind == TR_FAULT_UNSTABLE) return;
    tr_json_add_count(entry, "bit", fault->bit);
    tr_json_add_count(entry, "read", fault->read);
    tr_json_add_count(entry, "written", fault->written);
}

/* NULL if every cell is tested. */
static const char *reason_to_sample(const tr_stage_run *self) {
    if (self->test->quick) return "--quick was given";
    if (!self->driver->exclusive) return "a simulator's memory is the host's own";
    if (self->test->is_emulated && tr_hw_memory_bytes(&self->port.hw) > MOST_EMULATED_BYTES)
        return "emulating them all would take minutes";
    return NULL;
}

static tr_status test_memory(tr_stage_run *self, tr_error *err) {
    const tr_board_test *test = self->test;
    tr_memory_test *memory = &self->memory;
    const char *why_sampled = reason_to_sample(self);
    *memory = (tr_memory_test){test->device.spec.seed, .progress = test->progress};
    if (why_sampled) memory->sample_bytes = test->quick ? QUICK_SAMPLE_BYTES : SAMPLE_BYTES;
    tr_status status = tr_selftest_memory(&self->port, memory, err);
    if (!status && self->early_fault.kind) {
        memory->fault = self->early_fault;
        memory->core_wrote = false;
        status = TR_FAIL(err, TR_ERR_MISMATCH, "%s", self->early_failure.text);
    }
    self->causes = tr_causes_of_memory(memory->fault.kind, memory->core_wrote);
    if (memory->fault.kind) add_fault(self->row, &memory->fault);
    tr_json_add_count(self->row, "tested_bytes", memory->tested_bytes);
    tr_buffer_printf(
        &self->detail,
        "%s %s bytes with zeros, ones and %saddress-dependent data; %u address bits, "
        "byte lanes, fill and CRC",
        memory->sample_bytes ? "a sample of" : "all", tr_format_count(memory->tested_bytes).text,
        *memory->core_failure.text ? "in a sample " : "", self->port.hw.log_memory_bytes);
    cJSON_AddBoolToObject(self->row, "sampled", why_sampled != NULL);
    if (why_sampled) tr_buffer_printf(&self->detail, "; not every cell, as %s", why_sampled);
    return status;
}

static tr_status test_streams(tr_stage_run *self, tr_error *err) {
    const tr_board_test *test = self->test;
    if (self->port.portable) return skip(self, "random streams are not portable");
    double worst = 0;
    for (uint64_t i = 0; i < test->streams; i++) {
        double error = 0;
        self->failing_seed = test->device.spec.seed + i;
        tr_note(test->progress, "streams: %" PRIu64 " of %" PRIu64, i + 1, test->streams);
        const tr_status status =
            tr_selftest_stream(&self->port, self->failing_seed, test->quick, &error, err);
        self->causes = status == TR_ERR_TIMEOUT ? tr_causes_hang : tr_causes_core;
        TR_TRY_AT(status, err, "--seed %" PRIu64 " --streams 1", self->failing_seed);
        worst = fmax(worst, error);
    }
    self->failing_seed = test->device.spec.seed;
    if (*self->memory.core_failure.text)
        return TR_FAIL(err, TR_ERR_MISMATCH, "the stream that writes the memory's pattern: %s",
                       self->memory.core_failure.text);
    cJSON_AddNumberToObject(self->row, "model_error", worst);
    tr_buffer_printf(&self->detail, "%" PRIu64 " random %s sim; its cycles are within %.1f%%",
                     test->streams, test->streams == 1 ? "stream equals" : "streams equal",
                     100 * worst);
    return TR_OK;
}

/* The network opens the device for itself, as `run` does. */
static tr_status test_network(tr_stage_run *self, tr_error *err) {
    const tr_board_test *test = self->test;
    tr_selftest_network run = {&test->device, test->device.spec.seed, test->quick,
                               .notes = test->notes};
    self->causes = tr_causes_network;
    self->closed_retries += tr_port_retries(&self->port);
    tr_port_close(&self->port);
    const tr_status status = tr_selftest_network_run(&run, err);
    self->closed_retries += run.retries;
    TR_TRY(status);
    if (!run.on_device) return skip(self, "none of the network's layers fits this hardware");
    tr_json_add_count(self->row, "layers", run.layers);
    tr_json_add_count(self->row, "layers_on_device", run.on_device);
    tr_buffer_printf(&self->detail, "%u layers, %u of them on the device, equal the reference",
                     run.layers, run.on_device);
    if (self->port.host_timed) return TR_OK;
    tr_json_add_count(self->row, "cycles", run.cycles);
    tr_buffer_printf(&self->detail, "; %s cycles", tr_format_count(run.cycles).text);
    return TR_OK;
}

const tr_test_stage tr_test_stages[] = {{"usb", test_usb},         {"link", test_link},
                                        {"clock", test_clock},     {"memory", test_memory},
                                        {"streams", test_streams}, {"network", test_network}};
