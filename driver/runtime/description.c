/* The fields of a bundle's description, in their order. docs/deploying.md lists them too. Released
 * bundles must keep opening, so a change here needs a new format number. */
#include <stdio.h>
#include <string.h>

#include "base/arith.h"
#include "driver/runtime/check_graph.h"
#include "driver/runtime/codec.h"
#include "isa/hw_file.h"

enum { MOST_KEYS = 256, MOST_ENDS = 1024, KEY_BYTES = 64 };

/* Structs of 32-bit fields are stored as they are. */
#define CODE_STRUCT(codec, pointer, words)                                                      \
    do {                                                                                        \
        _Static_assert(sizeof *(pointer) == (words) * sizeof(uint32_t), "the format is fixed"); \
        tr_code_words(codec, pointer, words);                                                   \
    } while (0)

typedef union {
    tr_value value;
    tr_node node;
    tr_network_step step;
    tr_bytes bytes;
    uint32_t index;
} any_item;

typedef void item_coder(tr_codec *codec, any_item *item);

static void code_list(tr_codec *codec, tr_buffer *list, size_t item_bytes, item_coder *code,
                      uint32_t most, const char *what) {
    const uint32_t count = tr_code_number(codec, (uint32_t)(list->size / item_bytes), most, what);
    for (uint32_t i = 0; i < count && !codec->status; i++) {
        any_item item;
        memset(&item, 0, sizeof item);
        if (codec->writing) memcpy(&item, list->data + i * item_bytes, item_bytes);
        code(codec, &item);
        if (!codec->writing && !codec->status)
            codec->status = tr_buffer_add(list, &item, item_bytes, codec->err);
    }
}

static void code_name(tr_codec *codec, char *name, size_t room) {
    const char *text = tr_code_text(codec, name, room);
    if (!codec->writing) snprintf(name, room, "%s", text);
}

static void code_fill(tr_codec *codec, int8_t *fill) {
    *fill = (int8_t)tr_code_number(codec, (uint8_t)*fill, UINT8_MAX, "a fill");
}

/* The keys go by name, so that a later release can add some. */
static void code_hardware(tr_codec *codec, tr_hw *hw) {
    uint32_t count = 0;
    while (tr_hw_key(count))
        count++;
    count = tr_code_number(codec, count, MOST_KEYS, "the count of hardware keys");
    if (!codec->writing) *hw = tr_hw_default();
    for (uint32_t key = 0; key < count && !codec->status; key++) {
        const char *name = tr_code_text(codec, codec->writing ? tr_hw_key(key) : NULL, KEY_BYTES);
        uint32_t value = codec->writing ? tr_hw_get(hw, key) : 0;
        char text[16];
        tr_code_words(codec, &value, 1);
        snprintf(text, sizeof text, "%u", value);
        if (!codec->writing && !codec->status)
            codec->status = tr_hw_set(hw, name, text, codec->err);
    }
    if (!codec->writing && !codec->status) codec->status = tr_hw_validate(hw, codec->err);
}

/* A tensor whose type and shape are known. Only an `optional` one may have no data. */
static void code_data(tr_codec *codec, tr_tensor *tensor, bool optional) {
    const uint64_t size = tr_mul(tr_tensor_count(tensor), tr_dtype_bytes(tensor->dtype));
    tr_bytes bytes = {tensor->data, tensor->data ? (size_t)size : 0};
    tr_code_bytes(codec, &bytes);
    tr_codec_expect(codec, bytes.size == size || (optional && !bytes.size),
                    "the size of a constant");
    tensor->data = bytes.data;
}

static void code_value(tr_codec *codec, any_item *item) {
    tr_value *value = &item->value;
    tr_tensor *tensor = &value->tensor;
    bool is_float = tensor->dtype == TR_FLOAT32;
    code_name(codec, value->name, sizeof value->name);
    tr_code_flag(codec, &is_float);
    tensor->dtype = is_float ? TR_FLOAT32 : TR_INT8;
    tr_code_flag(codec, &value->is_unsigned);
    tensor->rank = tr_code_number(codec, tensor->rank, TR_MAX_RANK - 1, "a rank");
    tr_code_words(codec, tensor->shape, tensor->rank);
    CODE_STRUCT(codec, &value->scale, 1);
    CODE_STRUCT(codec, &value->zero_point, 1);
    code_data(codec, tensor, true);
}

static void code_layer(tr_codec *codec, tr_node *node) {
    tr_qlayer *layer = TR_PARAMETERS(tr_qlayer, &node->workload);
    layer->kind = tr_code_number(codec, layer->kind, TR_Q_KIND_COUNT - 1, "a layer's kind");
    uint32_t *const sizes[] = {&layer->batch, &layer->in_channels, &layer->out_channels,
                               &layer->groups};
    for (size_t i = 0; i < TR_COUNT(sizes); i++)
        tr_code_words(codec, sizes[i], 1);
    CODE_STRUCT(codec, &layer->axes, 16);
    for (size_t i = 0; i < TR_COUNT(layer->broadcast); i++)
        layer->broadcast[i] =
            (uint8_t)tr_code_number(codec, layer->broadcast[i], 15, "a broadcast");
    tr_code_flag(codec, &layer->weight_zero);
    tr_code_flag(codec, &layer->table);
    if (!tr_codec_expect(codec, tr_qlayer_is_valid(layer), "a layer")) return;
    if (!codec->writing) tr_describe_host_layer(node);
    for (uint32_t role = tr_qlayer_is_binary(layer) ? TR_Q_BIAS : TR_Q_WEIGHTS; role < TR_Q_OUTPUT;
         role++)
        if (node->tensors[role].rank) code_data(codec, &node->tensors[role], false);
}

static void code_parameters(tr_codec *codec, tr_node *node) {
    switch (node->kind) {
    case TR_NODE_LAYER: code_layer(codec, node); break;
    case TR_NODE_CONCAT: CODE_STRUCT(codec, &node->concat, 1); break;
    case TR_NODE_SLICE: CODE_STRUCT(codec, &node->slice, 14); break;
    case TR_NODE_PAD:
        CODE_STRUCT(codec, &node->pad.before, 7);
        code_fill(codec, &node->pad.fill);
        break;
    case TR_NODE_TRANSPOSE: CODE_STRUCT(codec, &node->transpose, 7); break;
    case TR_NODE_RESIZE:
        tr_code_flag(codec, &node->resize.bilinear);
        tr_code_flag(codec, &node->resize.align_corners);
        tr_code_flag(codec, &node->resize.half_pixel_centers);
        break;
    case TR_NODE_MATMUL:
        tr_code_flag(codec, &node->matmul.transposed[0]);
        tr_code_flag(codec, &node->matmul.transposed[1]);
        CODE_STRUCT(codec, &node->matmul.rescale, 2);
        node->matmul.rounding =
            tr_code_number(codec, node->matmul.rounding, TR_Q_ROUND_EVEN, "a rounding");
        break;
    case TR_NODE_SOFTMAX: CODE_STRUCT(codec, &node->softmax, 1); break;
    case TR_NODE_QUANTIZE: tr_code_flag(codec, &node->quantize.halves_to_even); break;
    case TR_NODE_RESHAPE:
    case TR_NODE_DEQUANTIZE: break;
    }
}

static void code_node(tr_codec *codec, any_item *item) {
    tr_node *node = &item->node;
    node->kind = tr_code_number(codec, node->kind, TR_NODE_DEQUANTIZE, "a node's kind");
    code_name(codec, node->name, sizeof node->name);
    node->op = tr_code_text(codec, node->op, sizeof node->name);
    tr_code_flag(codec, &node->host_only);
    node->input_count =
        tr_code_number(codec, node->input_count, TR_MAX_NODE_INPUTS, "a node's count of inputs");
    tr_code_words(codec, node->inputs, node->input_count);
    CODE_STRUCT(codec, &node->output, 1);
    code_parameters(codec, node);
}

static void code_step(tr_codec *codec, any_item *item) {
    tr_network_step *step = &item->step;
    step->kind = tr_code_number(codec, step->kind, TR_STEP_KIND_COUNT - 1, "a step's kind");
    CODE_STRUCT(codec, &step->address, 2);
    switch (step->kind) {
    case TR_STEP_CONSTANTS: tr_code_bytes(codec, &step->bytes); break;
    case TR_STEP_POISON: CODE_STRUCT(codec, &step->size, 2); break;
    case TR_STEP_WRITE:
    case TR_STEP_READ:
        CODE_STRUCT(codec, &step->tensor.value, 1);
        CODE_STRUCT(codec, &step->tensor.format, 15);
        code_fill(codec, &step->tensor.fill);
        break;
    case TR_STEP_LAUNCH:
        tr_code_bytes(codec, &step->launch.uops);
        tr_code_bytes(codec, &step->launch.insns);
        break;
    case TR_STEP_WRITE_PART:
    case TR_STEP_READ_SUMS: CODE_STRUCT(codec, &step->part, 18); break;
    default: CODE_STRUCT(codec, &step->node, 1); break;
    }
}

static void code_index(tr_codec *codec, any_item *item) {
    CODE_STRUCT(codec, &item->index, 1);
}

static void code_sample(tr_codec *codec, any_item *item) {
    tr_code_bytes(codec, &item->bytes);
}

void tr_code_network(tr_codec *codec, tr_compiled *compiled) {
    tr_graph *graph = &compiled->graph;
    code_name(codec, graph->name, sizeof graph->name);
    CODE_STRUCT(codec, &compiled->macs, 2);
    code_hardware(codec, &compiled->hw);
    tr_code_flag(codec, &compiled->portable);
    code_list(codec, &graph->values, sizeof(tr_value), code_value, TR_MAX_COMPILED_VALUES,
              "the count of values");
    code_list(codec, &graph->inputs, sizeof(uint32_t), code_index, MOST_ENDS,
              "the count of inputs");
    code_list(codec, &graph->outputs, sizeof(uint32_t), code_index, MOST_ENDS,
              "the count of outputs");
    code_list(codec, &graph->nodes, sizeof(tr_node), code_node, TR_MAX_COMPILED_NODES,
              "the count of nodes");
    code_list(codec, &compiled->steps, sizeof(tr_network_step), code_step, TR_MAX_COMPILED_STEPS,
              "the count of steps");
    code_list(codec, &compiled->sample, sizeof(tr_bytes), code_sample, 2 * MOST_ENDS,
              "the count of the sample's tensors");
    tr_codec_expect(codec, graph->outputs.size && compiled->sample.size,
                    "the list of outputs or the sample");
}
