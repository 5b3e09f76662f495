/* Sizes that a row gives through other keys: whole shapes, M, N and K, or a depth multiplier. */
#include <inttypes.h>

#include "base/arith.h"
#include "driver/workload/layer/layer_keys.h"

static const tr_sizes *shape_of(const tr_draft *draft, key_id key) {
    return &draft->shapes[key - INPUT_SHAPE];
}

static tr_status from_matrix_sizes(tr_draft *draft, tr_error *err) {
    const bool *given = draft->given;
    if (!given[GEMM_M] && !given[GEMM_N] && !given[GEMM_K]) return TR_OK;
    for (key_id key = GEMM_M; key <= GEMM_K; key++)
        if (!given[key] && draft->workload.op->variant == TR_DENSE)
            return TR_FAIL(err, TR_ERR_INPUT, "%s is missing; M, N and K are keys only together",
                           tr_keys[key].name);
    if (draft->workload.op->variant != TR_DENSE)
        return TR_FAIL(
            err, TR_ERR_INPUT,
            "M, N and K are keys only together, and only of a dense layer or a batch_matmul");
    if (tr_draft_value(draft, BATCH) != 1)
        return TR_FAIL(err, TR_ERR_INPUT,
                       "a batch beside M, N and K means several matrix products; use batch_matmul, "
                       "or multiply M by it if they share their weights");
    draft->given[BATCH] = false;
    TR_TRY(tr_draft_put(draft, BATCH, draft->values[GEMM_M], err));
    TR_TRY(tr_draft_put(draft, OUT_CHANNELS, draft->values[GEMM_N], err));
    return tr_draft_put(draft, IN_CHANNELS, draft->values[GEMM_K], err);
}

/* A dense layer works on the last axis, so all the others make up its batch. */
static tr_status from_dense_input(tr_draft *draft, const tr_sizes *shape, tr_error *err) {
    TR_TRY(tr_draft_put(draft, IN_CHANNELS, shape->values[shape->count - 1], err));
    if (shape->count == 1) return TR_OK;
    const uint64_t rows =
        tr_sizes_product(shape, shape->count - 1, (uint64_t)tr_draft_value(draft, BATCH));
    /* A batch key beside the shape gives only its first size. */
    if (!shape->values[0] || shape->values[0] == draft->values[BATCH]) draft->given[BATCH] = false;
    return tr_draft_put(draft, BATCH, (int64_t)TR_MIN(rows, (uint64_t)INT64_MAX), err);
}

/* `image` holds three sizes. Their order follows from data_format, else from in_channels, else from
 * the framework whose names the row uses. */
static tr_status find_order(const tr_draft *draft, const int64_t *image, bool *channels_last,
                            tr_error *err) {
    const int64_t channels = draft->given[IN_CHANNELS] ? draft->values[IN_CHANNELS] : -1;
    const bool by_keras = draft->origins & FROM_KERAS;
    const bool by_others = draft->origins & (FROM_TORCH | FROM_ONNX);
    if (draft->given[DATA_FORMAT])
        *channels_last = draft->values[DATA_FORMAT] == CHANNELS_LAST;
    else if ((image[0] == channels) != (image[2] == channels))
        *channels_last = image[2] == channels;
    else if (by_keras != by_others || (image[0] == image[1] && image[1] == image[2]))
        *channels_last = by_keras;
    else
        return TR_FAIL(err, TR_ERR_INPUT,
                       "input_shape may have its channels first or last; give data_format");
    return TR_OK;
}

static tr_status from_image_input(tr_draft *draft, const tr_sizes *shape, tr_error *err) {
    const int64_t *sizes = shape->values;
    if (shape->count == 4 && sizes[0]) TR_TRY(tr_draft_put(draft, BATCH, sizes[0], err));
    if (shape->count >= 3) {
        bool channels_last;
        sizes += shape->count - 3;
        TR_TRY(find_order(draft, sizes, &channels_last, err));
        TR_TRY(tr_draft_put(draft, IN_CHANNELS, sizes[channels_last ? 2 : 0], err));
        TR_TRY(
            tr_draft_put(draft, DATA_FORMAT, channels_last ? CHANNELS_LAST : CHANNELS_FIRST, err));
        sizes += !channels_last;
    }
    TR_TRY(tr_draft_put(draft, HEIGHT, sizes[0], err));
    return tr_draft_put(draft, WIDTH, sizes[shape->count > 1], err);
}

static tr_status from_depth_multiplier(tr_draft *draft, tr_error *err) {
    const int64_t multiplier = tr_draft_value(draft, DEPTH_MULTIPLIER);
    if (!draft->is_depthwise && multiplier != 1)
        return TR_FAIL(err, TR_ERR_INPUT, "depth_multiplier applies only to DepthwiseConv2D");
    if (!draft->is_depthwise || !draft->given[IN_CHANNELS]) return TR_OK;
    const int64_t channels = draft->values[IN_CHANNELS];
    /* A table with a groups column often holds its default in such a row. */
    if (draft->values[GROUPS] == 1) draft->given[GROUPS] = false;
    TR_TRY_AT(tr_draft_put(draft, GROUPS, channels, err), err, "the layer is depthwise");
    if (draft->given[DEPTH_MULTIPLIER] || !draft->given[OUT_CHANNELS])
        TR_TRY_AT(tr_draft_put(draft, OUT_CHANNELS, channels * multiplier, err), err,
                  "the layer is depthwise");
    return TR_OK;
}

/* ONNX has no attribute for the channels, and the one for the kernel is optional. */
static tr_status from_image_weights(tr_draft *draft, const int64_t *sizes, tr_error *err) {
    const bool has_kernel =
        draft->given[KERNEL] || draft->given[KERNEL_H] || draft->given[KERNEL_W];
    if (has_kernel && draft->given[OUT_CHANNELS]) return TR_OK;
    const bool transposed = draft->workload.op->variant == TR_CONV2D_TRANSPOSE;
    const int64_t grouped = sizes[1] * tr_draft_value(draft, GROUPS);
    TR_TRY(tr_draft_put(draft, transposed ? IN_CHANNELS : OUT_CHANNELS, sizes[0], err));
    TR_TRY(tr_draft_put(draft, transposed ? OUT_CHANNELS : IN_CHANNELS, grouped, err));
    for (uint32_t i = 0; !has_kernel && i < TR_AXIS_COUNT; i++)
        TR_TRY(tr_draft_put(draft, KERNEL_H + i, sizes[2 + i], err));
    return TR_OK;
}

/* The output channels that output_shape or a dense layer's weight_shape gives, or 0. */
static int64_t implied_out_channels(const tr_draft *draft, bool spatial) {
    const tr_sizes *output = shape_of(draft, OUTPUT_SHAPE),
                   *weights = shape_of(draft, WEIGHT_SHAPE);
    if (spatial && (output->count < 3 || !draft->given[DATA_FORMAT])) return 0;
    const bool channels_first = spatial && draft->values[DATA_FORMAT] == CHANNELS_FIRST;
    if (output->count) return output->values[output->count - (channels_first ? 3 : 1)];
    /* Frameworks differ on the order of a matrix's sizes, but one of them is in_channels. */
    if (weights->count != 2 || !draft->given[IN_CHANNELS]) return 0;
    return weights->values[weights->values[0] == draft->values[IN_CHANNELS]];
}

tr_status tr_draft_imply_sizes(tr_draft *draft, tr_error *err) {
    const bool spatial = draft->workload.op->variant != TR_DENSE;
    TR_TRY(from_matrix_sizes(draft, err));
    const tr_sizes *input = shape_of(draft, INPUT_SHAPE), *weights = shape_of(draft, WEIGHT_SHAPE);
    /* PyTorch and ONNX order the sizes of their weights as we do, but Keras does not. */
    if (spatial && weights->count == 4 && draft->origins && !(draft->origins & FROM_KERAS))
        TR_TRY_AT(from_image_weights(draft, weights->values, err), err, "reading weight_shape");
    if (input->count)
        TR_TRY_AT((spatial ? from_image_input : from_dense_input)(draft, input, err), err,
                  "reading input_shape");
    const int64_t channels = implied_out_channels(draft, spatial);
    if (channels && !draft->given[OUT_CHANNELS])
        TR_TRY(tr_draft_put(draft, OUT_CHANNELS, channels, err));
    return from_depth_multiplier(draft, err);
}

/* The shape may have its channels first or last, and may leave out the batch and the channels. One
 * number is a side of a square output, or a count of elements. */
static bool is_output_shape(const tr_sizes *shape, const tr_layer *layer) {
    const int64_t h = layer->axes[TR_HEIGHT].out_size, w = layer->axes[TR_WIDTH].out_size;
    const int64_t c = layer->out_channels, *v = shape->values;
    if (shape->count == 1)
        return (v[0] == h && h == w) || v[0] == c * h * w || v[0] == layer->batch * c * h * w;
    if (!layer->spatial)
        return v[shape->count - 1] == c &&
               (v[0] ? tr_sizes_product(shape, shape->count - 1, 1) == layer->batch
                     : layer->batch % tr_sizes_product(shape, shape->count - 1, 1) == 0);
    if (shape->count == 2) return v[0] == h && v[1] == w;
    if (shape->count == 4 && v[0] && v[0] != layer->batch) return false;
    v += shape->count - 3;
    return (v[0] == c && v[1] == h && v[2] == w) || (v[0] == h && v[1] == w && v[2] == c);
}

tr_status tr_draft_check_shapes(const tr_draft *draft, const tr_workload *workload, tr_error *err) {
    const tr_layer *layer = tr_layer_of(workload);
    for (uint32_t i = 0; i < TR_AXIS_COUNT; i++) {
        const tr_axis *axis = &layer->axes[i];
        const int64_t stated = draft->values[OUT_HEIGHT + i];
        /* SCALE-Sim also counts a last window that overhangs the input. */
        const bool overhangs = draft->is_topology && (axis->size - axis->kernel) % axis->stride;
        if (stated && stated != axis->out_size && stated != axis->out_size + overhangs)
            return TR_FAIL(err, TR_ERR_INPUT, "%s is %" PRId64 ", but the other keys give %u",
                           tr_keys[OUT_HEIGHT + i].name, stated, axis->out_size);
    }
    const tr_sizes *output = shape_of(draft, OUTPUT_SHAPE),
                   *weights = shape_of(draft, WEIGHT_SHAPE);
    if (!output->count && !weights->count) return TR_OK;
    tr_tensor tensors[TR_ROLE_COUNT];
    workload->op->describe(workload, tensors);
    if (output->count && !is_output_shape(output, layer))
        return TR_FAIL(err, TR_ERR_INPUT, "output_shape differs from %s, which the other keys give",
                       tr_tensor_shape_text(&tensors[TR_OUTPUT]).text);
    if (weights->count &&
        tr_sizes_product(weights, weights->count, 0) != tr_tensor_count(&tensors[TR_WEIGHTS]))
        return TR_FAIL(err, TR_ERR_INPUT, "weight_shape differs from %s, which the other keys give",
                       tr_tensor_shape_text(&tensors[TR_WEIGHTS]).text);
    return TR_OK;
}
