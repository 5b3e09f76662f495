/* The port of our RTL under Verilator. */
#pragma once

#include "driver/port/port.h"
#include "sim/verilator/harness.h"

/** The way to its probes and waveforms. NULL if the port is of another kind, or is not open. */
tr_harness *tr_port_harness(const tr_port *port);
