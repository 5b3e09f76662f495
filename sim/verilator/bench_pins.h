/* What a Verilated board's library exports. Shared by the emulator and the C++ shim. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "pins.h"

typedef struct {
    uint8_t rxf_n, txe_n, data;
} tr_fifo_inputs;

typedef struct {
    uint8_t oe_n, rd_n, wr_n, siwu_n, data;
} tr_fifo_outputs;

/** One cycle of a memory's AXI port. `bvalid` is taken at once. */
typedef struct {
    uint8_t core_is_busy; /* Otherwise the link has the port. */
    uint8_t arvalid, arready, rvalid, rready, rlast, awvalid, awready, bvalid;
    uint32_t arid, rid, araddr, awaddr;
} tr_port_pins;

/** Where a board's probes report. */
typedef struct {
    const tr_probe_sink *core; /* Writes and results are not reported. */
    /** Ends each cycle in which the core is busy or a VALID is high, and the cycle after it. */
    void (*cycle)(void *context, uint64_t cycle, const tr_port_pins *pins);
    void *context;
} tr_bench_sink;

/** Those that return text return NULL, or why the simulation stopped. */
typedef struct {
    /** State without an initial value starts as noise from `seed`. Returns NULL on failure. */
    void *(*open)(uint64_t seed);
    /** Gives `count` cycles of the core's clock. `line` holds the level of the UART's RX pin for
     * each, and gets that of TX; it is NULL for a bench with FIFO pins. */
    const char *(*run)(void *bench, uint8_t *line, size_t count);
    /** Gives a rising edge of the FIFO's clock, and reports the outputs after it. */
    const char *(*fifo_rise)(void *bench, tr_fifo_outputs *out);
    /** Lowers the FIFO's clock and applies `in`. */
    const char *(*fifo_fall)(void *bench, const tr_fifo_inputs *in);
    void (*close)(void *bench);
    /** The cycles of the core's clock so far. */
    uint64_t (*cycles)(const void *bench);
    /** `sink` is kept. The function is NULL in a model without probes. */
    void (*observe)(void *bench, const tr_bench_sink *sink);
} tr_bench_functions;

#define TR_BENCH_SYMBOL "tr_bench"
