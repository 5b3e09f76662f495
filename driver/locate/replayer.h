/* Runs cases on the device under suspicion, and compares them with the functional simulator. */
#pragma once

#include "driver/locate/locate.h"
#include "sim/functional/functional.h"

typedef struct {
    /* TR_OK if the case passed, TR_ERR_STREAM if the device cannot run it, and otherwise
     * TR_ERR_MISMATCH, TR_ERR_TIMEOUT or TR_ERR_DEVICE. */
    tr_status status;
    uint64_t cycles;
    tr_error message;
} tr_outcome;

static inline bool tr_outcome_failed(const tr_outcome *outcome) {
    return outcome->status && outcome->status != TR_ERR_STREAM;
}

/** The finding's kind and cause for a run that failed. */
void tr_finding_set_outcome(tr_finding *finding, const tr_outcome *outcome);

/** Set the first two members, and the rest to 0. Do not move it after its first use. */
typedef struct {
    const tr_locate_request *request;
    const tr_notes *notes;
    bool runs_earlier; /* Each case follows the request's `earlier` one. */
    /* Set during a run on `rtl`, it ends that run, whose outcome is then TR_ERR_MISMATCH. */
    volatile sig_atomic_t stops;
    uint64_t last_cycle; /* Unless it is 0, a run on `rtl` stops soon after it. */
    uint64_t polls;
    uint64_t cost;   /* Of all runs so far, roughly in cycles. */
    tr_buffer image; /* The device's memory after the last run. */
    tr_port own_port, *port;
    tr_functional *sim;
} tr_replayer;

/** Whether each run gets a newly reset core under Verilator. */
bool tr_replayer_simulates(const tr_replayer *replayer);
/** Checks the case and gives it its right result. `legal` is false if the checker refuses it or it
 * does not fit the memory; `why` then says so. */
tr_status tr_replayer_expect(tr_replayer *replayer, tr_case *candidate, bool *legal, tr_error *why);
/** Makes `replayer->port` ready for a run. */
tr_status tr_replayer_prepare(tr_replayer *replayer, tr_error *err);
/** Runs a case that has its right result on the prepared port. */
tr_status tr_replayer_run(tr_replayer *replayer, const tr_case *candidate, tr_outcome *outcome,
                          tr_error *err);
/** The last three in turn. Like them, it fails only if the search cannot go on. */
tr_status tr_replayer_try(tr_replayer *replayer, tr_case *candidate, tr_outcome *outcome,
                          tr_error *err);
void tr_replayer_close(tr_replayer *replayer);
