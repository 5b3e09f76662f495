#include "driver/workload/reference.h"

#include <cblas.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"

/* The layer is a matrix product per group: positions (batch, y, x) by terms (channel, ky, kx),
 * times terms by output channels. It is done in blocks. 1024 products of int8 sum to at most 2^24,
 * up to which float32 holds every integer, so each block is exact in any order of summing. */
enum { TERMS = 1024, POSITIONS = 256, CHANNELS = 256 };

typedef struct {
    size_t first, count;
} span;

typedef struct {
    float patches[POSITIONS * TERMS], weights[CHANNELS * TERMS], products[CHANNELS * POSITIONS];
    uint32_t sums[CHANNELS * POSITIONS];
    const tr_workload *layer;
    tr_tensor *tensors;
    size_t group, group_inputs, group_outputs, taps, pixels;
} workspace;

/* The input position that `tap` of output position `out` reads; -1 for none. */
static int64_t source_of(const tr_axis *axis, bool transposed, size_t out, size_t tap) {
    const int64_t reach = (int64_t)tap * axis->dilation - axis->pad_before;
    int64_t source = (int64_t)out * axis->stride + reach;
    if (transposed) {
        if (((int64_t)out - reach) % axis->stride != 0) return -1;
        source = ((int64_t)out - reach) / axis->stride;
    }
    return source < axis->size ? TR_MAX(source, -1) : -1;
}

static void gather_patches(workspace *self, span positions, span terms) {
    const tr_workload *layer = self->layer;
    const tr_axis *h = &layer->axes[TR_HEIGHT], *w = &layer->axes[TR_WIDTH];
    const int8_t *input = self->tensors[TR_INPUT].data;
    float *to = self->patches;
    for (size_t term = terms.first; term < terms.first + terms.count; term++) {
        const size_t channel = self->group * self->group_inputs + term / self->taps;
        const size_t ky = term % self->taps / w->kernel, kx = term % w->kernel;
        size_t n = positions.first / self->pixels,
               oy = positions.first % self->pixels / w->out_size;
        size_t ox = positions.first % w->out_size;
        for (size_t i = 0; i < positions.count; i++) {
            const int64_t y = source_of(h, layer->op->transposed, oy, ky);
            const int64_t x = source_of(w, layer->op->transposed, ox, kx);
            const size_t plane = n * layer->in_channels + channel;
            *to++ = y < 0 || x < 0
                        ? 0.0F
                        : (float)input[(plane * h->size + (size_t)y) * w->size + (size_t)x];
            if (++ox < w->out_size) continue;
            ox = 0;
            if (++oy < h->out_size) continue;
            oy = 0;
            n++;
        }
    }
}

static void gather_weights(workspace *self, span channels, span terms) {
    const int8_t *weights = self->tensors[TR_WEIGHTS].data;
    weights += self->group * self->group_inputs * self->group_outputs * self->taps;
    float *to = self->weights;
    for (size_t out = channels.first; out < channels.first + channels.count; out++)
        for (size_t term = terms.first; term < terms.first + terms.count; term++)
            *to++ =
                (float)weights[self->layer->op->transposed
                                   ? (term / self->taps * self->group_outputs + out) * self->taps +
                                         term % self->taps
                                   : out * self->group_inputs * self->taps + term];
}

static int8_t finish(const tr_workload *layer, uint32_t sum, uint32_t bias) {
    const int32_t shifted = (int32_t)(sum + (layer->bias_before_shift ? bias : 0)) >> layer->shift;
    const int32_t value = (int32_t)((uint32_t)shifted + (layer->bias_before_shift ? 0 : bias));
    return (int8_t)TR_MAX(TR_MIN(value, layer->clip_max), layer->clip_min);
}

static span block_of(size_t first, size_t total, size_t most) {
    return (span){first, TR_MIN(total - first, most)};
}

static void compute_block(workspace *self, span positions, span channels) {
    const tr_workload *layer = self->layer;
    const size_t all_terms = self->group_inputs * self->taps,
                 size = channels.count * positions.count;
    memset(self->sums, 0, size * sizeof *self->sums);
    for (size_t first = 0; first < all_terms; first += TERMS) {
        const span terms = block_of(first, all_terms, TERMS);
        gather_patches(self, positions, terms);
        gather_weights(self, channels, terms);
        const blasint m = (blasint)channels.count, n = (blasint)positions.count,
                      k = (blasint)terms.count;
        cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, self->weights, k,
                    self->patches, n, 0, self->products, n);
        for (size_t i = 0; i < size; i++)
            self->sums[i] += (uint32_t)(int32_t)self->products[i];
    }
    const int32_t *bias = self->tensors[TR_BIAS].data;
    int8_t *output = self->tensors[TR_OUTPUT].data;
    for (size_t i = 0; i < size; i++) {
        const size_t channel =
            self->group * self->group_outputs + channels.first + i / positions.count;
        const size_t position = positions.first + i % positions.count;
        output[(position / self->pixels * layer->out_channels + channel) * self->pixels +
               position % self->pixels] =
            finish(layer, self->sums[i], layer->bias ? (uint32_t)bias[channel] : 0);
    }
}

tr_status tr_layer_reference(const tr_workload *layer, tr_tensor *tensors, tr_error *err) {
    workspace *self = calloc(1, sizeof *self);
    if (!self) return TR_NO_MEMORY(err);
    self->layer = layer;
    self->tensors = tensors;
    self->group_inputs = layer->in_channels / layer->groups;
    self->group_outputs = layer->out_channels / layer->groups;
    self->taps = (size_t)layer->axes[TR_HEIGHT].kernel * layer->axes[TR_WIDTH].kernel;
    self->pixels = (size_t)layer->axes[TR_HEIGHT].out_size * layer->axes[TR_WIDTH].out_size;
    const size_t positions = layer->batch * self->pixels;
    for (self->group = 0; self->group < layer->groups; self->group++)
        for (size_t position = 0; position < positions; position += POSITIONS)
            for (size_t channel = 0; channel < self->group_outputs; channel += CHANNELS)
                compute_block(self, block_of(position, positions, POSITIONS),
                              block_of(channel, self->group_outputs, CHANNELS));
    free(self);
    return TR_OK;
}
