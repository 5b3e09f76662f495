/* The port of our RTL under Verilator. */
#pragma once

#include "driver/port/port.h"
#include "sim/timing/recording.h"
#include "sim/verilator/harness.h"

/** The way to its probes and waveforms. NULL if the port is of another kind, or is not open. */
tr_harness *tr_port_harness(const tr_port *port);
/** The launches since the caller last cleared it. NULL unless the port is of this kind, its spec
 * had `wants_timeline` or the recording was started, and the probes fit the RTL. */
tr_recording *tr_port_recording(const tr_port *port);
/** It does nothing on another port than `rtl`. */
void tr_port_start_recording(tr_port *port);
/** Gives the probes of an open `rtl` port to `observer`. NULL gives them back to the recording. */
void tr_port_observe(tr_port *port, const tr_probe_observer *observer);
