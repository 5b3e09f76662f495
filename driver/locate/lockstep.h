/* Runs a case on RTL with probes, and compares each instruction's writes with the functional
 * simulator's while it runs. */
#pragma once

#include "driver/locate/reference.h"
#include "driver/locate/replayer.h"

/** Runs a case on the replayer's prepared port, which must have probes. The finding
 * is left as it is if they see nothing wrong. After a stop, it has the cycle and what was running,
 * but it may name no instruction. */
tr_status tr_lockstep(tr_replayer *replayer, const tr_case *replayed, tr_reference *reference,
                      tr_outcome *outcome, tr_finding *finding, tr_error *err);
