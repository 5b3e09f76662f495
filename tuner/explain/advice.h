/* Which hardware key would help a run most. The run is compiled again for each change of one key,
 * and the timing model counts its cycles, so the figures are estimates for the stock core. */
#pragma once

#include "tuner/explain/changes.h"
#include "tuner/explain/subject.h"

/** A change is listed if it saves at least this share of the cycles. */
#define TR_LEAST_GAIN 0.01

typedef struct {
    tr_hw_change change;
    uint64_t cycles;
    double gain; /* The share of the advice's `cycles` that it saves. */
} tr_hw_gain;

typedef struct {
    /* On the present hardware with the default configs, so that what better configs would save
     * is not put down to a key. */
    uint64_t cycles;
    size_t count;
    tr_hw_gain gains[TR_MAX_HW_CHANGES]; /* The greatest comes first. */
} tr_advice;

/** A change is left out if it gives the host work that the device had. */
tr_status tr_advise(const tr_subject *subject, tr_advice *advice, tr_error *err);
