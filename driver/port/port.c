#include "driver/port/port.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "base/arith.h"
#include "base/clock.h"
#include "base/crc.h"
#include "isa/scale.h"

const char *const tr_counter_names[] = {
    "multiplying",     "compute_waits_load", "compute_waits_store", "compute_waits_fetch",
    "compute_loading", "load_waits",         "store_waits"};

tr_status tr_port_driver_find(const char *uri, const tr_port_driver **driver, tr_error *err) {
    for (size_t i = 0; (*driver = tr_port_driver_at(i)); i++)
        if (tr_device_has_scheme(uri, (*driver)->name) ||
            tr_device_has_scheme(uri, (*driver)->alias))
            return TR_OK;
    tr_buffer names = {0};
    for (size_t i = 0; tr_port_driver_at(i); i++)
        tr_buffer_list(&names, tr_port_driver_at(i)->name);
    tr_error_set(err, "\"%.60s\" runs no instruction streams; these do: %s", uri,
                 tr_buffer_text(&names));
    tr_buffer_free(&names);
    return TR_ERR_INPUT;
}

tr_status tr_port_identify(const tr_port_driver *driver, const tr_device_spec *spec,
                           tr_port_identity *identity, tr_error *err) {
    *identity =
        (tr_port_identity){.hw = spec->hw, .portable = spec->portable || spec->tvm_compatible};
    snprintf(identity->board, sizeof identity->board, "%s", driver->name);
    return driver->identify(spec, tr_device_argument(spec->uri), identity, err);
}

tr_status tr_port_open(const tr_port_driver *driver, const tr_device_spec *spec,
                       const tr_notes *notes, tr_port *port, tr_error *err) {
    *port = (tr_port){.driver = driver,
                      .stall_percent = spec->stall_percent,
                      .interrupted = spec->interrupted,
                      .poller = spec->poller};
    tr_port_identity identity;
    TR_TRY(tr_port_identify(driver, spec, &identity, err));
    tr_device_spec identified = *spec;
    port->hw = identified.hw = identity.hw;
    port->portable = identity.portable;
    port->host_timed = identity.host_timed;
    port->emulated_link_rate = identity.emulated_link_rate;
    const tr_status status =
        driver->open(&identified, tr_device_argument(spec->uri), notes, &port->self, err);
    if (status) tr_port_close(port);
    return status;
}

static tr_status check_range(const tr_port *port, uint64_t address, uint64_t size, tr_error *err) {
    if (tr_add(address, size) <= tr_hw_memory_bytes(&port->hw)) return TR_OK;
    return TR_FAIL(err, TR_ERR_INPUT,
                   "%" PRIu64 " bytes of device memory are needed, but there are %" PRIu64,
                   tr_add(address, size), tr_hw_memory_bytes(&port->hw));
}

static tr_status count_time(tr_port *port, double start, tr_status status) {
    port->link_seconds += tr_clock_steady() - start;
    return status;
}

tr_status tr_port_write(tr_port *port, uint64_t address, const void *bytes, size_t size,
                        tr_error *err) {
    TR_TRY(check_range(port, address, size, err));
    if (size == 0) return TR_OK;
    port->changes++;
    const double start = tr_clock_steady();
    return count_time(port, start, port->driver->write(port->self, address, bytes, size, err));
}

tr_status tr_port_read(tr_port *port, uint64_t address, void *bytes, size_t size, tr_error *err) {
    TR_TRY(check_range(port, address, size, err));
    if (size == 0) return TR_OK;
    const double start = tr_clock_steady();
    return count_time(port, start, port->driver->read(port->self, address, bytes, size, err));
}

tr_status tr_port_fill(tr_port *port, uint64_t address, uint8_t value, uint64_t size,
                       tr_error *err) {
    TR_TRY(check_range(port, address, size, err));
    port->changes++;
    const double start = tr_clock_steady();
    if (port->driver->fill)
        return count_time(port, start, port->driver->fill(port->self, address, value, size, err));
    uint8_t block[1 << 14];
    memset(block, value, sizeof block);
    for (uint64_t done = 0; done < size; done += sizeof block)
        TR_TRY(tr_port_write(port, address + done, block, (size_t)TR_MIN(size - done, sizeof block),
                             err));
    return TR_OK;
}

tr_status tr_port_crc(tr_port *port, uint64_t address, uint64_t size, uint32_t *crc,
                      tr_error *err) {
    TR_TRY(check_range(port, address, size, err));
    const double start = tr_clock_steady();
    if (port->driver->crc)
        return count_time(port, start, port->driver->crc(port->self, address, size, crc, err));
    uint8_t block[1 << 14];
    *crc = 0;
    for (uint64_t done = 0; done < size; done += sizeof block) {
        const size_t part = (size_t)TR_MIN(size - done, sizeof block);
        TR_TRY(tr_port_read(port, address + done, block, part, err));
        *crc = tr_crc32(*crc, block, part);
    }
    return TR_OK;
}

tr_status tr_port_holds(tr_port *port, uint64_t address, const void *bytes, size_t size, bool *same,
                        tr_error *err) {
    uint32_t crc;
    *same = size == 0;
    if (*same || !port->driver->crc) return TR_OK;
    TR_TRY(tr_port_crc(port, address, size, &crc, err));
    *same = crc == tr_crc32(0, bytes, size);
    return TR_OK;
}

static uint64_t count_steps(const tr_stream_stats *stats) {
    return tr_add(tr_add(stats->gemm_steps, stats->reset_steps), stats->alu_steps);
}

/* Twice what the run would take if nothing overlapped and every burst had the full latency. */
static uint64_t cycle_limit(const tr_port *port, const tr_stream *stream,
                            const tr_stream_stats *stats) {
    const tr_hw *hw = &port->hw;
    const uint64_t passes = (tr_hw_alu_scales(hw) ? TR_SCALE_PASSES + 1 : 4) *
                            (uint64_t)(tr_hw_lanes(hw) / tr_hw_alu_lanes(hw));
    /* With the rescale unit, the table loads a byte a cycle, any step may end a result, and any
     * instruction may wait for a drain. */
    enum { MOST_DRAIN_CYCLES = 16 };
    const uint64_t lanes = tr_hw_rescale_lanes(hw), groups = lanes ? tr_hw_block(hw) / lanes : 1;
    const uint64_t stepping = tr_add(tr_mul(count_steps(stats), groups),
                                     lanes ? stream->insn_count * (groups + MOST_DRAIN_CYCLES) : 0);
    const uint64_t chunks =
        stats->pad_elements + (stats->read_bytes + stats->write_bytes) /
                                  (lanes ? 1 : TR_MIN(tr_hw_lanes(hw), TR_UOP_BYTES));
    const uint64_t bursts = 3 * (uint64_t)stream->insn_count + stats->rows + chunks / 16 + 16;
    const uint64_t moving =
        tr_add(tr_mul(chunks, 1 + hw->beat_cycles),
               tr_mul(bursts, hw->read_latency + hw->burst_cycles + 16 * (1 + hw->beat_cycles)));
    /* Refresh takes at most half of the time. */
    const uint64_t bus = tr_add(tr_mul(moving, hw->refresh_cycles ? 2 : 1), hw->refresh_cycles);
    const uint64_t slowdown = port->stall_percent ? 400 / (100 - port->stall_percent) : 1;
    return tr_mul(
        2, tr_add(tr_add(stepping, tr_mul(passes, stats->alu_steps)), tr_mul(bus, slowdown)));
}

static tr_status write_stream(tr_port *port, const tr_stream *stream, tr_error *err) {
    TR_TRY(tr_port_write(port, stream->known_address, stream->known, (size_t)stream->known_bytes,
                         err));
    return tr_port_write(port, tr_port_insn_address(stream->data_bytes), stream->insns,
                         (size_t)stream->insn_count * TR_INSN_BYTES, err);
}

tr_status tr_port_launch(tr_port *port, const tr_stream *stream, tr_run_report *report,
                         tr_error *err) {
    const uint64_t limit = cycle_limit(port, stream, &report->stats);
    const tr_launch launch = {tr_port_insn_address(stream->data_bytes), stream->insn_count,
                              port->cycle_cap ? TR_MIN(limit, port->cycle_cap) : limit,
                              report->stats.store_begin, report->stats.store_end};
    port->changes++;
    const double start = tr_clock_cpu(), launched = tr_clock_steady();
    tr_status status = port->driver->run(port->self, &launch, report, err);
    report->host_seconds = tr_clock_cpu() - start;
    if (!port->host_timed) report->seconds = (double)report->cycles / (port->hw.clock_mhz * 1e6);
    port->link_seconds += TR_MAX(tr_clock_steady() - launched - report->seconds, 0);
    if (!status && !port->host_timed && report->cycles < count_steps(&report->stats))
        status = TR_FAIL(err, TR_ERR_DEVICE,
                         "the device reports %" PRIu64 " cycles for %" PRIu64
                         " steps, which is impossible; its done flag may be stale",
                         report->cycles, count_steps(&report->stats));
    tr_error why;
    if (status && status != TR_ERR_LINK && port->driver->reset &&
        port->driver->reset(port->self, &why) == TR_ERR_LINK)
        return TR_FAIL(err, TR_ERR_LINK, "%s", why.text);
    return status;
}

static tr_check_mode check_mode(const tr_port *port) {
    return port->portable ? TR_CHECK_PORTABLE : TR_CHECK_PLAIN;
}

tr_status tr_port_upload(tr_port *port, const tr_stream *stream, tr_run_report *report,
                         tr_error *err) {
    *report = (tr_run_report){0};
    TR_TRY(tr_stream_check(stream, check_mode(port), &report->stats, err));
    return write_stream(port, stream, err);
}

tr_status tr_port_run(tr_port *port, const tr_stream *stream, tr_run_report *report,
                      tr_error *err) {
    TR_TRY(tr_port_upload(port, stream, report, err));
    return tr_port_launch(port, stream, report, err);
}

bool tr_port_lacks_reset(const tr_port *port) {
    return port->driver->lacks_reset && port->driver->lacks_reset(port->self);
}

static tr_status run_taking_leftovers(tr_port *port, const tr_stream *stream, tr_run_report *report,
                                      tr_error *err) {
    const tr_stream_stats stats = report->stats;
    tr_buffer insns = {0};
    tr_status status = tr_leftovers_take(stream, &stats.leftovers, &insns, err);
    tr_stream longer = *stream;
    longer.insns = TR_ITEMS(insns, uint8_t);
    longer.insn_count = (uint32_t)(insns.size / TR_INSN_BYTES);
    if (!status) status = tr_port_run(port, &longer, report, err);
    report->stats = stats;
    tr_buffer_free(&insns);
    return status;
}

tr_status tr_port_run_with_leftovers(tr_port *port, const tr_stream *stream, tr_run_report *report,
                                     tr_error *err) {
    *report = (tr_run_report){0};
    TR_TRY(tr_stream_check_runnable(stream, check_mode(port), &report->stats, err));
    const bool any_left = report->stats.leftovers.total > 0;
    if (any_left && tr_port_lacks_reset(port))
        return run_taking_leftovers(port, stream, report, err);
    TR_TRY(write_stream(port, stream, err));
    TR_TRY(tr_port_launch(port, stream, report, err));
    return any_left && port->driver->reset ? port->driver->reset(port->self, err) : TR_OK;
}

double tr_port_link_seconds(const tr_port *port, uint64_t bytes, double measured) {
    return port->emulated_link_rate > 0 ? (double)bytes / port->emulated_link_rate : measured;
}

tr_link_cost tr_port_link_cost(const tr_port *port, tr_link_cost earlier) {
    if (!port->self || !port->driver->wire_bytes) return (tr_link_cost){0};
    const uint64_t bytes = port->driver->wire_bytes(port->self) - earlier.bytes;
    return (tr_link_cost){bytes,
                          tr_port_link_seconds(port, bytes, port->link_seconds - earlier.seconds),
                          .is_emulated = port->emulated_link_rate > 0};
}

uint64_t tr_port_retries(const tr_port *port) {
    tr_connection connection = {0};
    if (port->self && port->driver->describe) port->driver->describe(port->self, &connection);
    return connection.retries;
}

void tr_port_close(tr_port *port) {
    if (port->self) port->driver->close(port->self);
    port->self = NULL;
}

void tr_port_release(const tr_device_spec *spec) {
    const tr_port_driver *driver;
    if (tr_port_driver_find(spec->uri, &driver, NULL) == TR_OK && driver->release)
        driver->release(tr_device_argument(spec->uri));
}
