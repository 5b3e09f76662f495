/* The chip's side of the pins that lead to the FPGA. */
#pragma once

#include "base/random.h"
#include "sim/board/chip.h"
#include "sim/verilator/bench_pins.h"

enum { TR_INTERVAL_CYCLES = 512 };

/** TR_INTERVAL_CYCLES of the board's clock. It has a copy of the channel, so it needs no lock. */
typedef struct {
    uint32_t baud, mode;
    uint8_t offered[TR_CHIP_MAX_BUFFER];
    size_t offered_count, room;
    /* The results, which start as 0. */
    uint8_t received[TR_CHIP_MAX_BUFFER];
    size_t taken_count, received_count;
    bool busy; /* Bits have moved. */
    bool send_now, framing_error;
} tr_interval;

typedef struct {
    const tr_bench_functions *functions;
    void *model;
    uint32_t clock_hz;
    bool has_glitches; /* The UART's line is low for one cycle shortly before each byte. */
} tr_bench;

/** Start from {0}. A phase grows by the baud rate in each cycle, and a bit ends at `clock_hz`. */
typedef struct {
    uint64_t send_phase, receive_phase;
    uint32_t send_bits;    /* What is left of a frame, with the bit on the line lowest. */
    uint32_t receive_left; /* Bits still to be sampled. */
    uint8_t receive_bits;
    bool was_high;
    bool has_glitched; /* Since the last byte. */
} tr_uart_pins;

/** Start from {0}, with a seed in `random`. */
typedef struct {
    tr_random random;
    uint64_t core_phase;
    tr_fifo_inputs in;
    tr_fifo_outputs out;
    uint32_t edges; /* Since the clock started, until the FPGA has had time to leave reset. */
    uint32_t read_pause, write_pause;
    bool was_enabled; /* OE# was low at the last edge. */
} tr_fifo_pins;

/** The most bytes that the FPGA can send in one interval. */
size_t tr_uart_most_bytes(uint32_t clock_hz, uint32_t baud);

/* These run TR_INTERVAL_CYCLES cycles, and return NULL or why the simulation stopped. */
const char *tr_uart_run(tr_uart_pins *uart, const tr_bench *bench, tr_interval *interval);
const char *tr_fifo_run(tr_fifo_pins *fifo, const tr_bench *bench, tr_interval *interval);
