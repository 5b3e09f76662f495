/* Hands a check that failed to the search for the first wrong instruction. Each function does
 * nothing unless the check diagnoses and `status` blames the core. */
#pragma once

#include "driver/locate/finding.h"
#include "tuner/run_network.h"
#include "tuner/verify/check.h"

/** The case ran with its image at `origin`, after `earlier`, which may be empty or NULL. `port` is
 * NULL for a core that was driven through its registers. */
void tr_diagnose_case(tr_check *check, tr_status status, const tr_device_spec *spec, tr_port *port,
                      const tr_case *failed, uint64_t origin, const tr_case *earlier);
/** Reports what a check has seen itself, without a search, if that names an instruction. */
void tr_diagnose_directly(tr_check *check, tr_finding *finding);
/** The layer is the one that `runner` has loaded. */
void tr_diagnose_layer(tr_check *check, tr_status status, tr_runner *runner,
                       const tr_config *config);
/** `check` is a tr_check, and the run has failed. */
void tr_diagnose_network(void *check, tr_network_run *run);
