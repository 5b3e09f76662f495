/* Follows an emulated board through its probes, to say where it hangs or stops. */
#pragma once

#include "base/buffer.h"
#include "isa/hw.h"
#include "sim/verilator/bench_pins.h"

typedef struct tr_monitor tr_monitor;

tr_status tr_monitor_open(const tr_hw *hw, tr_monitor **out, tr_error *err);
/** Forgets what it has seen, and follows `model` from now on. It sees nothing without probes. */
void tr_monitor_attach(tr_monitor *monitor, const tr_bench_functions *functions, void *model);
/** Appends lines that each start with a line end and two spaces. `stop` is why the simulation
 * stopped, or NULL. Without a stop, it appends nothing unless the core or the memory hangs. */
void tr_monitor_describe(const tr_monitor *monitor, const char *stop, tr_buffer *text);
/** Accepts NULL. */
void tr_monitor_close(tr_monitor *monitor);
