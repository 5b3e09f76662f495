/* Emulated USB boards for the programs that this process starts; see docs/boards.md. */
#pragma once

#include "sim/board/testbed.h"
#include "sim/verilator/bench.h"

typedef struct {
    tr_bench_recipe recipe;
    uint32_t count;
    uint64_t seed;
    tr_usb_faults link_faults; /* Only the first board is unplugged or reset. */
    tr_board_fault fault;
    bool on_serial_port; /* A board whose chip is not an FTDI one is on one anyway. */
    /** Called, on another thread, if a board's simulation stops. */
    void (*failed)(void);
} tr_emulator_options;

typedef struct tr_emulator tr_emulator;

/** Whether bytes reach the design in spite of the fault. */
static inline bool tr_board_fault_runs_design(tr_board_fault fault) {
    return fault == TR_BOARD_WORKING || fault == TR_BOARD_FAST_CLOCK ||
           fault == TR_BOARD_SLOW_CLOCK || fault == TR_BOARD_GLITCHES;
}

/** Builds the boards, which may take a while, but starts nothing. Call tr_emulator_free whatever it
 * returns. */
tr_status tr_emulator_make(const tr_emulator_options *options, const tr_notes *notes,
                           tr_emulator **out, tr_error *err);
/** If so, the programs that use them need TR_REAL_PATH_PRELOAD. */
bool tr_emulator_has_serial_ports(const tr_emulator *emulator);
/** Plugs them in and starts their threads. Needs TR_TESTBED_PRELOAD. */
tr_status tr_emulator_start(tr_emulator *emulator, tr_error *err);
/** Stops the boards. Fails, with its message, if the simulation of one had stopped before. */
tr_status tr_emulator_stop(tr_emulator *emulator, tr_error *err);
/** After tr_emulator_stop: says where each board that hangs, has stopped or never answered is at
 * fault. It appends nothing for the others, and no last line end. */
void tr_emulator_describe_faults(const tr_emulator *emulator, tr_buffer *text);
/** Appends a line of JSON for each board, after tr_emulator_stop. */
void tr_emulator_statistics(const tr_emulator *emulator, tr_buffer *lines);
void tr_emulator_free(tr_emulator *emulator); /**< Accepts NULL. */
