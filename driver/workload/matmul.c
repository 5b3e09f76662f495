#include "driver/workload/matmul.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "driver/workload/keys/key_table.h"
#include "driver/workload/layer/generate/generate.h"

bool tr_is_matmul(const tr_workload *workload) {
    return workload->op == tr_matmul_operators;
}

tr_matmul_sizes tr_matmul_sizes_of(const tr_workload *workload) {
    const tr_layer *layer = tr_layer_of(workload);
    return (tr_matmul_sizes){.batch = layer->groups,
                             .m = layer->axes[TR_HEIGHT].size,
                             .n = layer->out_channels / layer->groups,
                             .k = layer->in_channels / layer->groups};
}

static tr_axis pointwise_axis(uint32_t size) {
    return (tr_axis){.size = size, .kernel = 1, .stride = 1, .dilation = 1, .out_size = size};
}

static tr_status read_keys(const tr_draft *draft, tr_workload *workload, tr_error *err) {
    const tr_matmul_sizes size = {.batch = (uint32_t)tr_draft_number(draft, "batch", 1),
                                  .m = (uint32_t)tr_draft_number(draft, "M", 0),
                                  .n = (uint32_t)tr_draft_number(draft, "N", 0),
                                  .k = (uint32_t)tr_draft_number(draft, "K", 0)};
    if (!size.m || !size.n || !size.k)
        return TR_FAIL(err, TR_ERR_INPUT,
                       "batch_matmul needs M, N and K, for products of M x K by K x N");
    if (tr_mul(size.batch, TR_MAX(size.n, size.k)) > MAX_SIZE)
        return TR_FAIL(
            err, TR_ERR_INPUT,
            "batch x %c is more than the limit of %d; give a smaller batch, and a repeat count",
            size.n > size.k ? 'N' : 'K', MAX_SIZE);
    const tr_layer layer = {.spatial = true,
                            .batch = 1,
                            .in_channels = size.batch * size.k,
                            .out_channels = size.batch * size.n,
                            .groups = size.batch,
                            .axes = {pointwise_axis(size.m), pointwise_axis(1)},
                            .shift = (uint32_t)tr_draft_value(draft, SHIFT),
                            .clip_min = tr_draft_number(draft, "clip_min", INT8_MIN),
                            .clip_max = tr_draft_number(draft, "clip_max", INT8_MAX)};
    if (layer.clip_min > layer.clip_max)
        return TR_FAIL(err, TR_ERR_INPUT, "clip_min %d is above clip_max %d", layer.clip_min,
                       layer.clip_max);
    *TR_PARAMETERS(tr_layer, workload) = layer;
    if (!*workload->name)
        snprintf(workload->name, sizeof workload->name, "batch_matmul_%ux%ux%ux%u", size.batch,
                 size.m, size.k, size.n);
    return TR_OK;
}

static void write_keys(const tr_workload *workload, cJSON *row) {
    const tr_layer *layer = tr_layer_of(workload);
    const tr_matmul_sizes size = tr_matmul_sizes_of(workload);
    cJSON_AddNumberToObject(row, "batch", size.batch);
    cJSON_AddNumberToObject(row, "M", size.m);
    cJSON_AddNumberToObject(row, "N", size.n);
    cJSON_AddNumberToObject(row, "K", size.k);
    cJSON_AddNumberToObject(row, "shift", layer->shift);
    cJSON_AddNumberToObject(row, "clip_min", layer->clip_min);
    cJSON_AddNumberToObject(row, "clip_max", layer->clip_max);
}

static void describe(const tr_workload *workload, tr_tensor *tensors) {
    const tr_matmul_sizes size = tr_matmul_sizes_of(workload);
    tensors[TR_INPUT] = (tr_tensor){TR_INT8, 3, {size.batch, size.m, size.k}, NULL};
    tensors[TR_WEIGHTS] = (tr_tensor){TR_INT8, 3, {size.batch, size.k, size.n}, NULL};
    tensors[TR_OUTPUT] = (tr_tensor){TR_INT8, 3, {size.batch, size.m, size.n}, NULL};
}

static uint64_t count_macs(const tr_workload *workload) {
    const tr_matmul_sizes size = tr_matmul_sizes_of(workload);
    return tr_mul(size.batch, tr_mul3(size.m, size.n, size.k));
}

tr_status tr_matmul_allocate_convolution(const tr_workload *workload, tr_tensor *tensors,
                                         tr_error *err) {
    tr_workload convolution = *workload;
    convolution.op = tr_layer_operator(tr_layer_of(workload));
    tr_workload_describe(&convolution, tensors);
    for (tr_role role = 0; role < TR_ROLE_COUNT; role++)
        TR_TRY(tr_tensor_allocate(&tensors[role], err));
    return TR_OK;
}

/* `from` holds `count` matrices of `rows` x `columns`. */
static void transpose_each(const int8_t *from, size_t count, size_t rows, size_t columns,
                           int8_t *to) {
    for (size_t matrix = 0; matrix < count; matrix++, to += rows * columns)
        for (size_t row = 0; row < rows; row++)
            for (size_t column = 0; column < columns; column++)
                to[column * rows + row] = *from++;
}

void tr_matmul_to_convolution(const tr_tensor *own, tr_tensor *convolutions) {
    transpose_each(own->data, own->shape[0], own->shape[1], own->shape[2], convolutions->data);
}

void tr_matmul_from_convolution(const tr_tensor *convolutions, tr_tensor *own) {
    transpose_each(convolutions->data, own->shape[0], own->shape[2], own->shape[1], own->data);
}

static tr_status generate(const tr_workload *workload, uint64_t seed, tr_tensor *tensors,
                          tr_error *err) {
    tr_tensor convolutions[TR_MAX_TENSORS];
    tr_status status = tr_matmul_allocate_convolution(workload, convolutions, err);
    if (!status) status = tr_layer_generate(workload, seed, convolutions, err);
    for (tr_role role = TR_INPUT; !status && role <= TR_WEIGHTS; role++)
        tr_matmul_from_convolution(&convolutions[role], &tensors[role]);
    for (tr_role role = 0; role < TR_ROLE_COUNT; role++)
        tr_tensor_free(&convolutions[role]);
    return status;
}

/* It works on the tensors as they are, so that it also checks the transpositions. The sums are
 * unsigned, because they wrap at 32 bits. */
static tr_status reference(const tr_workload *workload, tr_tensor *tensors, tr_error *err) {
    const tr_layer *layer = tr_layer_of(workload);
    const tr_matmul_sizes size = tr_matmul_sizes_of(workload);
    uint32_t *restrict sums = malloc(size.n * sizeof *sums);
    if (!sums) return TR_NO_MEMORY(err);
    const int8_t *a = tensors[TR_INPUT].data, *all_b = tensors[TR_WEIGHTS].data;
    int8_t *output = tensors[TR_OUTPUT].data;
    for (size_t row = 0; row < (size_t)size.batch * size.m; row++, a += size.k) {
        const int8_t *b = all_b + row / size.m * size.k * size.n;
        memset(sums, 0, size.n * sizeof *sums);
        for (size_t term = 0; term < size.k; term++, b += size.n)
            for (size_t column = 0; column < size.n; column++)
                sums[column] += (uint32_t)(a[term] * b[column]);
        for (size_t column = 0; column < size.n; column++) {
            const int32_t shifted = (int32_t)sums[column] >> layer->shift;
            *output++ = (int8_t)TR_MAX(TR_MIN(shifted, layer->clip_max), layer->clip_min);
        }
    }
    free(sums);
    return TR_OK;
}

static const char *const keys[] = {"batch", "M", "N", "K", "shift", "clip_min", "clip_max", NULL};

const tr_operator tr_matmul_operators[] = {
    {.name = "batch_matmul",
     .task = "batch_matmul.tilerig",
     .keys = keys,
     .help = "for batch_matmul: M, N, K; batch (1); shift (8), clip_min (-128), clip_max (127)",
     .read_keys = read_keys,
     .write_keys = write_keys,
     .input_count = TR_OUTPUT,
     .input_names = {"input", "second operand, in the place of the weights", "bias"},
     .describe = describe,
     .generate = generate,
     .reference = reference,
     .macs = count_macs},
    {0}};
