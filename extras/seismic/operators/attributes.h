/* The complex-trace seismic attributes as operators. docs/extras/seismic.md has their mathematics.
 */
#pragma once

#include "base/buffer.h"
#include "base/known_names.h"
#include "driver/workload/workload.h"

typedef enum {
    TR_NO_ATTRIBUTE,
    TR_FFT,
    TR_IFFT,
    TR_HILBERT,
    TR_ENVELOPE,
    TR_INST_PHASE,
    TR_COS_INST_PHASE,
    TR_RELATIVE_AMPLITUDE_CHANGE,
    TR_AMPLITUDE_ACCELERATION,
    TR_INST_FREQUENCY,
    TR_INST_BANDWIDTH,
    TR_DOMINANT_FREQUENCY,
    TR_FREQUENCY_CHANGE,
    TR_SWEETNESS,
    TR_QUALITY_FACTOR,
    TR_RESPONSE_PHASE,
    TR_RESPONSE_FREQUENCY,
    TR_RESPONSE_AMPLITUDE,
    TR_APPARENT_POLARITY,
    TR_ATTRIBUTE_END
} tr_attribute;

/** Seismic traces, as [inline][crossline][sample]. */
typedef struct {
    uint32_t inlines, crosslines, samples;
    tr_dtype dtype; /* TR_FLOAT32 or TR_FLOAT64. */
    double interval_ms;
} tr_volume;

/** The indices of an attribute's tensors. The last says how far each result may lie from the
 * reference's. */
enum { TR_TRACES, TR_RESULT, TR_TOLERANCE };

static inline tr_attribute tr_attribute_of(const tr_workload *workload) {
    return (tr_attribute)workload->op->variant;
}

static inline const tr_volume *tr_volume_of(const tr_workload *workload) {
    return TR_PARAMETERS(const tr_volume, workload);
}

/** The weights with which the derivative D smooths across inlines and crosslines. */
#define TR_SIDE_WEIGHT 0.178947
#define TR_CENTRE_WEIGHT 0.642105
#define TR_SWEETNESS_FLOOR_HZ 5.0

extern const tr_operator tr_seismic_operators[];

static inline const tr_operator *tr_attribute_operator(tr_attribute attribute) {
    return &tr_seismic_operators[attribute - TR_FFT];
}

/** In any letter case; TR_NO_ATTRIBUTE if there is none. */
tr_attribute tr_attribute_named(const char *name);
void tr_attribute_list_names(tr_known_names *names);

/** How many traces a part of a volume needs on each side: one for each use of the derivative D. */
uint32_t tr_attribute_halo(tr_attribute attribute);
/** Whether it depends on the instantaneous frequency F, and so on the sample interval. */
bool tr_attribute_uses_frequency(tr_attribute attribute);
/** Whether it depends on the relative amplitude change R. */
bool tr_attribute_uses_change(tr_attribute attribute);

static inline uint64_t tr_volume_count(const tr_volume *volume) {
    return (uint64_t)volume->inlines * volume->crosslines * volume->samples;
}

/** The workload is named after its shape. The volume is not checked. */
tr_workload tr_attribute_workload(tr_attribute attribute, tr_volume volume);

/** These two are as in tr_operator. */
tr_status tr_attribute_reference(const tr_workload *workload, tr_tensor *tensors, tr_error *err);
tr_status tr_attribute_compare(const tr_workload *workload, const tr_tensor *tensors,
                               const tr_tensor *output, tr_error *err);
