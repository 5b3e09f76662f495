#include "driver/workload/generate.h"

#include <assert.h>
#include <math.h>

#include "base/arith.h"
#include "base/random.h"

/* Uniform values with this mean and about this variance; rounding at random keeps the mean. */
static void fill(tr_tensor *tensor, tr_random *random, double mean, double variance) {
    /* Narrower than -1 to 1 is not possible, so below that most values are left at the mean. */
    const double reach = fmax(sqrt(3 * variance), 1), share = fmin(2 * variance, 1);
    int8_t *values = tensor->data;
    const size_t count = tr_tensor_bytes(tensor);
    assert(count > 0);
    for (size_t i = 0; i < count; i++) {
        const double noise =
            share == 1 || tr_random_unit(random) < share ? 2 * tr_random_unit(random) - 1 : 0;
        const double value = mean + reach * noise + tr_random_unit(random);
        values[i] =
            (int8_t)((int32_t)(TR_MIN(TR_MAX(value, INT8_MIN), INT8_MAX) - INT8_MIN) + INT8_MIN);
    }
    const size_t lowest = (size_t)(tr_random_next(random) % count);
    values[(lowest + count / 2) % count] = INT8_MAX;
    values[lowest] = INT8_MIN;
}

/* The taps that reach an input, on average over the outputs. */
static double mean_taps(const tr_axis *axis, bool transposed) {
    const double reads = (double)axis->kernel * axis->size / axis->out_size;
    const double spread = (axis->kernel - 1.0) * axis->dilation + 1;
    const double taps = transposed ? reads : reads / axis->stride;
    return fmax(1, fmin(fmin(taps, axis->kernel),
                        transposed ? taps : axis->kernel * axis->size / spread + 1));
}

void tr_layer_generate(const tr_workload *layer, uint64_t seed, tr_tensor *tensors) {
    tr_random random = {seed};
    const double terms = (double)layer->in_channels / layer->groups *
                         mean_taps(&layer->axes[TR_HEIGHT], layer->op->transposed) *
                         mean_taps(&layer->axes[TR_WIDTH], layer->op->transposed);
    const double unit = ldexp(1, (int)layer->shift); /* Of a sum, per step of the output. */
    const double middle = (layer->clip_min + layer->clip_max + 1) / 2.0;
    const double deviation = fmax((layer->clip_max - layer->clip_min) * 0.4, 0.5);

    /* The bias moves the outputs to the middle of the clip range; without one, the data's mean
     * does. A sum of such products has the variance terms x (v^2 + 2 v mean^2). */
    const double mean_squared = fmin(layer->bias ? 0 : fabs(middle) * unit / terms, 100 * 100);
    const double wanted = deviation * unit * deviation * unit / terms;
    const double variance =
        fmin(sqrt(mean_squared * mean_squared + wanted) - mean_squared, 128 * 128 / 3.0);
    fill(&tensors[TR_INPUT], &random, sqrt(mean_squared), variance);
    fill(&tensors[TR_WEIGHTS], &random, copysign(sqrt(mean_squared), middle), variance);

    int32_t *bias = tensors[TR_BIAS].data;
    for (size_t channel = 0; layer->bias && channel < layer->out_channels; channel++) {
        const double value = middle + deviation * (tr_random_unit(&random) - 0.5);
        bias[channel] = (int32_t)fmax(
            fmin(floor(value * (layer->bias_before_shift ? unit : 1)), 0x1p30), -0x1p30);
    }
}
