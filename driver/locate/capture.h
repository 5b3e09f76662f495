/* A port on the functional simulator that hands each launch over as a case. Running a network on it
 * gives the network's streams, each with the right memory before it. */
#pragma once

#include "driver/port/port.h"
#include "isa/case.h"

/** An error ends the launch, and with it the caller's run. */
typedef tr_status tr_launch_visitor(void *context, const tr_case *launched, tr_error *err);

/** Call tr_port_close whatever it returns. */
tr_status tr_capture_open(const tr_hw *hw, bool portable, tr_launch_visitor *visit, void *context,
                          tr_port *port, tr_error *err);
