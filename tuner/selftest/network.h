/* The network that `board test` and `verify` run. It is generated, so that it needs no file. */
#pragma once

#include "tuner/resolve/model.h"
#include "tuner/run_network.h"

/** Makes a convolution, a depthwise and a pointwise one, a residual add, a max pool and a dense
 * layer, with random weights. Call tr_resolved_model_free whatever it returns. */
tr_status tr_selftest_network_make(uint64_t seed, bool small, tr_resolved_model *model,
                                   tr_error *err);

/** Set the first group, and zero the rest. */
typedef struct {
    const tr_resolved_device *device;
    uint64_t seed;
    bool small;
    const tr_notes *notes; /* May be NULL. */
    /** Is shown a run that failed, while its device is still open. May be NULL. */
    void (*on_failure)(void *context, tr_network_run *run);
    void *context;

    uint32_t layers, on_device;
    uint64_t cycles, retries;
} tr_selftest_network;

/** Opens the device, runs that network and closes it. TR_ERR_MISMATCH if the run fails. */
tr_status tr_selftest_network_run(tr_selftest_network *test, tr_error *err);
