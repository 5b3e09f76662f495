/* Follows a run through what the probes report in each cycle, and tells an observer which
 * instruction starts, writes and retires. */
#pragma once

#include "sim/verilator/pins.h"
#include "sim/verilator/probes.h"

typedef struct tr_tracker tr_tracker;

tr_status tr_tracker_open(const tr_hw *hw, tr_tracker **out, tr_error *err);
/** For the model. It lasts as long as the tracker. */
const tr_probe_sink *tr_tracker_sink(const tr_tracker *tracker);
/** NULL for none. It is copied, and sees the runs from the next launch on. */
void tr_tracker_set_observer(tr_tracker *tracker, const tr_probe_observer *observer);
/** Call it after every tick of the model. It fails only without memory. */
tr_status tr_tracker_end_cycle(tr_tracker *tracker, const tr_core_inputs *in,
                               const tr_core_outputs *out, tr_error *err);
tr_core_state tr_tracker_state(const tr_tracker *tracker);
/** Accepts NULL. */
void tr_tracker_close(tr_tracker *tracker);
