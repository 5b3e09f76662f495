#include "driver/board/selftest.h"

#include <inttypes.h>
#include <math.h>

#include "base/arith.h"
#include "base/random.h"
#include "driver/stimulus/compare.h"
#include "driver/stimulus/random_stream.h"

enum { BULK_BYTES = 1 << 15, QUICK_BULK_BYTES = 1 << 10 };
enum { STREAM_LENGTH = 120, QUICK_STREAM_LENGTH = 60 };

tr_status tr_selftest_compare(const tr_hw *hw, const uint8_t *read, const uint8_t *written,
                              size_t size, uint64_t address, tr_memory_fault *fault,
                              tr_error *err) {
    size_t at = 0;
    while (at < size && read[at] == written[at])
        at++;
    if (at == size) return TR_OK;
    const uint32_t lane = (uint32_t)((address + at) % tr_hw_bus_bytes(hw));
    *fault = (tr_memory_fault){TR_FAULT_PATTERN, address + at, read[at], written[at],
                               8 * lane + (uint32_t)__builtin_ctz(read[at] ^ written[at])};
    return TR_FAIL(err, TR_ERR_MISMATCH,
                   "address 0x%" PRIx64 " reads 0x%02x, but 0x%02x was written; the lowest wrong "
                   "data bit is bit %u of the %u-bit word",
                   fault->address, fault->read, fault->written, fault->bit,
                   8 * tr_hw_bus_bytes(hw));
}

static tr_status read_clock(tr_port *port, uint32_t *cycles, tr_error *err) {
    *cycles = 0;
    return port->driver->clock ? port->driver->clock(port->self, cycles, err) : TR_OK;
}

tr_status tr_selftest_link(tr_port *port, uint64_t seed, bool quick, tr_link_rates *rates,
                           tr_memory_fault *fault, tr_error *err) {
    uint8_t written[BULK_BYTES], read[BULK_BYTES];
    const size_t size =
        (size_t)TR_MIN(quick ? QUICK_BULK_BYTES : BULK_BYTES, tr_hw_memory_bytes(&port->hw));
    uint32_t times[3];
    tr_random_fill(&(tr_random){seed}, written, size);
    TR_TRY(read_clock(port, &times[0], err));
    TR_TRY(tr_port_write(port, 0, written, size, err));
    TR_TRY(read_clock(port, &times[1], err));
    TR_TRY(tr_port_read(port, 0, read, size, err));
    TR_TRY(read_clock(port, &times[2], err));
    *rates = (tr_link_rates){size, times[1] - times[0], times[2] - times[1]};
    return tr_selftest_compare(&port->hw, read, written, size, 0, fault, err);
}

tr_status tr_selftest_stream(tr_port *port, uint64_t seed, bool quick, double *error,
                             tr_error *err) {
    tr_case made = {0};
    tr_run_report measured;
    uint64_t predicted;
    tr_status status =
        tr_random_stream(&port->hw, seed, quick ? QUICK_STREAM_LENGTH : STREAM_LENGTH, &made, err);
    if (!status && quick && port->driver->fill) status = tr_case_blank_unread(&made, err);
    if (!status) status = tr_case_simulate(&made, err);
    if (!status) status = tr_case_try(port, &made, 0, &measured, &predicted, err);
    if (!status) *error = fabs((double)predicted / (double)measured.cycles - 1);
    tr_case_free(&made);
    return status;
}
