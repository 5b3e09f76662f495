/* The thread that runs a board behind its chip, and decides when the board's time passes. */
#pragma once

#include "sim/board/monitor.h"
#include "sim/board/pins.h"
#include "sim/board/serial_node.h"

/** Start from {0} and fill in the first group. */
typedef struct {
    tr_usb_device device;
    tr_testbed *testbed;
    tr_usb_node *node; /* A board has either this or `port`. */
    tr_serial_node *port;
    tr_bench bench;      /* No model: the FPGA has no bitstream. */
    tr_monitor *monitor; /* Only with a model. */
    bool has_fifo_pins;
    void (*failed)(void); /* Called on the thread, without the lock, if the simulation stops. */

    tr_uart_pins uart;
    tr_fifo_pins fifo;
    tr_interval interval;
    uint64_t cycles, quiet_cycles, resets;
    double last_busy;
    const char *failure; /* Why the simulation stopped. */
    pthread_t thread;
    bool running, stopping;
} tr_fpga;

tr_status tr_fpga_start(tr_fpga *fpga, tr_error *err);
/** Waits for the thread, if there is one. */
void tr_fpga_stop(tr_fpga *fpga);
