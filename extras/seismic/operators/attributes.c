#include "extras/seismic/operators/attributes.h"

#include <math.h>
#include <stdio.h>

#include "base/arith.h"
#include "base/random.h"
#include "base/text.h"
#include "extras/seismic/operators/volume_keys.h"

uint32_t tr_attribute_halo(tr_attribute attribute) {
    if (attribute == TR_AMPLITUDE_ACCELERATION || attribute == TR_FREQUENCY_CHANGE) return 2;
    return tr_attribute_uses_frequency(attribute) || tr_attribute_uses_change(attribute);
}

bool tr_attribute_uses_frequency(tr_attribute attribute) {
    return attribute == TR_INST_FREQUENCY || attribute == TR_DOMINANT_FREQUENCY ||
           attribute == TR_FREQUENCY_CHANGE || attribute == TR_SWEETNESS ||
           attribute == TR_QUALITY_FACTOR || attribute == TR_RESPONSE_FREQUENCY;
}

bool tr_attribute_uses_change(tr_attribute attribute) {
    return attribute == TR_RELATIVE_AMPLITUDE_CHANGE || attribute == TR_AMPLITUDE_ACCELERATION ||
           attribute == TR_INST_BANDWIDTH || attribute == TR_DOMINANT_FREQUENCY ||
           attribute == TR_QUALITY_FACTOR;
}

static void describe(const tr_workload *workload, tr_tensor *tensors) {
    const tr_volume *volume = tr_volume_of(workload);
    const tr_attribute attribute = tr_attribute_of(workload);
    const tr_tensor real = {
        volume->dtype, 3, {volume->inlines, volume->crosslines, volume->samples}, NULL};
    const tr_dtype complex_type = volume->dtype == TR_FLOAT32 ? TR_COMPLEX64 : TR_COMPLEX128;
    tensors[TR_TRACES] = tensors[TR_RESULT] = real;
    if (attribute == TR_IFFT) tensors[TR_TRACES].dtype = complex_type;
    if (attribute <= TR_HILBERT) tensors[TR_RESULT].dtype = complex_type;
}

/* Dipping, band-limited reflections under noise. Traces differ in gain and one is dead, as in a
 * survey, so that a trace that leaks into its neighbour shows. */
static tr_status generate(const tr_workload *workload, uint64_t seed, tr_tensor *tensors,
                          tr_error *err) {
    (void)err;
    const double ringing = 1.3, damping = 0.72, noise = 0.3, loudness = 1000;
    const tr_volume *volume = tr_volume_of(workload);
    const uint64_t traces = tr_tensor_value_count(&tensors[TR_TRACES]) / volume->samples;
    tr_random random = {seed};
    for (uint64_t trace = 0; trace < traces; trace++) {
        tr_random layers = {seed + 1};
        for (uint64_t dip = (trace / volume->crosslines + trace % volume->crosslines) / 2 % 16;
             dip > 0; dip--)
            tr_random_next(&layers);
        const double gain =
            traces > 2 && trace == traces / 2 ? 0 : loudness * (0.5 + tr_random_unit(&random));
        double last = 0, before = 0;
        for (uint64_t t = 0; t < volume->samples; t++) {
            const double next = tr_random_unit(&layers) - 0.5 +
                                noise * (tr_random_unit(&random) - 0.5) + ringing * last -
                                damping * before;
            before = last;
            last = next;
            tr_tensor_set_real(&tensors[TR_TRACES], (size_t)(trace * volume->samples + t),
                               gain * next);
        }
    }
    return TR_OK;
}

/* A nominal count: the multiply-adds of radix-2 transforms, and nothing else. */
static uint64_t count_macs(const tr_workload *workload) {
    const uint64_t stages = (uint64_t)ceil(log2(TR_MAX(tr_volume_of(workload)->samples, 2)));
    return tr_mul3(tr_volume_count(tr_volume_of(workload)), 2 * stages,
                   tr_attribute_of(workload) <= TR_IFFT ? 1 : 2);
}

/* A module leaves these out, because they would link the key reader and OpenBLAS into it. */
#ifdef TILERIG_IN_MODULE
#define OUTSIDE_MODULES .read_keys = NULL
#else
#define OUTSIDE_MODULES                                                   \
    .read_keys = tr_volume_read_keys, .write_keys = tr_volume_write_keys, \
    .task_args = tr_volume_task_args, .reference = tr_attribute_reference
#endif

static const char *const no_keys[] = {NULL};
static const tr_text_key text_keys[] = {
    {"data_size", "size"}, {"dtype", "type"}, {"dt", NULL}, {0}};
static const char help[] =
    "for seismic attributes such as envelope: data_size (as 64-64-512), dtype (float32), dt (4 ms)";

#define ATTRIBUTE(id, text)                           \
    [(id)-TR_FFT] = {.name = (text),                  \
                     .task = text ".seismic",         \
                     .variant = (id),                 \
                     .keys = no_keys,                 \
                     .text_keys = text_keys,          \
                     .is_extra = true,                \
                     .help = help,                    \
                     .input_count = TR_RESULT,        \
                     .input_names = {"input"},        \
                     .describe = describe,            \
                     .generate = generate,            \
                     .compare = tr_attribute_compare, \
                     .macs = count_macs,              \
                     OUTSIDE_MODULES}

const tr_operator tr_seismic_operators[TR_ATTRIBUTE_END] = {
    ATTRIBUTE(TR_FFT, "fft"),
    ATTRIBUTE(TR_IFFT, "ifft"),
    ATTRIBUTE(TR_HILBERT, "hilbert"),
    ATTRIBUTE(TR_ENVELOPE, "envelope"),
    ATTRIBUTE(TR_INST_PHASE, "inst-phase"),
    ATTRIBUTE(TR_COS_INST_PHASE, "cos-inst-phase"),
    ATTRIBUTE(TR_RELATIVE_AMPLITUDE_CHANGE, "relative-amplitude-change"),
    ATTRIBUTE(TR_AMPLITUDE_ACCELERATION, "amplitude-acceleration"),
    ATTRIBUTE(TR_INST_FREQUENCY, "inst-frequency"),
    ATTRIBUTE(TR_INST_BANDWIDTH, "inst-bandwidth"),
    ATTRIBUTE(TR_DOMINANT_FREQUENCY, "dominant-frequency"),
    ATTRIBUTE(TR_FREQUENCY_CHANGE, "frequency-change"),
    ATTRIBUTE(TR_SWEETNESS, "sweetness"),
    ATTRIBUTE(TR_QUALITY_FACTOR, "quality-factor"),
    ATTRIBUTE(TR_RESPONSE_PHASE, "response-phase"),
    ATTRIBUTE(TR_RESPONSE_FREQUENCY, "response-frequency"),
    ATTRIBUTE(TR_RESPONSE_AMPLITUDE, "response-amplitude"),
    ATTRIBUTE(TR_APPARENT_POLARITY, "apparent-polarity"),
};

tr_attribute tr_attribute_named(const char *name) {
    for (tr_attribute attribute = TR_FFT; attribute < TR_ATTRIBUTE_END; attribute++)
        if (tr_text_same_name(name, tr_attribute_operator(attribute)->name)) return attribute;
    return TR_NO_ATTRIBUTE;
}

void tr_attribute_list_names(tr_known_names *names) {
    for (tr_attribute attribute = TR_FFT; attribute < TR_ATTRIBUTE_END; attribute++)
        tr_known_add(names, tr_attribute_operator(attribute)->name);
}

tr_workload tr_attribute_workload(tr_attribute attribute, tr_volume volume) {
    tr_workload workload = {.op = tr_attribute_operator(attribute)};
    *TR_PARAMETERS(tr_volume, &workload) = volume;
    snprintf(workload.name, sizeof workload.name, "%s_%ux%ux%u_%s", workload.op->name,
             volume.inlines, volume.crosslines, volume.samples, tr_dtype_name(volume.dtype));
    return workload;
}
