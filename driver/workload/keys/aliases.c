#include "driver/workload/keys/aliases.h"

#include <string.h>

#include "base/text.h"
#include "driver/workload/operators.h"

static const struct {
    key_id key;
    tr_origin origin;
    const char *names[11];
} aliases[] = {
    {NAME, FROM_ANY, {"layer", "layer name"}},
    {OP,
     FROM_ANY,
     {"type", "layer type", "op type", "operator", "operation", "class name", "class", "module"}},
    {REPEAT, FROM_ANY, {"repeats", "repeat count", "repetitions", "occurrences", "count"}},
    {BATCH, FROM_ANY, {"batch size", "minibatch"}},
    {IN_CHANNELS,
     FROM_ANY,
     {"input channels", "channels", "channel", "num channels", "in ch", "c in", "ic", "in features",
      "input features", "input dim"}},
    {OUT_CHANNELS,
     FROM_ANY,
     {"output channels", "num filter", "num filters", "out ch", "c out", "oc", "out features",
      "output features", "output dim"}},
    {OUT_CHANNELS, FROM_KERAS, {"filters", "units"}},
    {GROUPS, FROM_ANY, {"num groups", "num group"}},
    {GROUPS, FROM_ONNX, {"group"}},
    {HEIGHT,
     FROM_ANY,
     {"ifmap height", "input height", "in height", "input h", "in h", "h in", "ih"}},
    {WIDTH, FROM_ANY, {"ifmap width", "input width", "in width", "input w", "in w", "w in", "iw"}},
    {KERNEL, FROM_ANY, {"kernel size", "filter size", "ksize"}},
    {KERNEL, FROM_ONNX, {"kernel shape"}},
    {KERNEL_H, FROM_ANY, {"filter height", "kernel height", "kernel size h", "filter h", "kh"}},
    {KERNEL_W, FROM_ANY, {"filter width", "kernel width", "kernel size w", "filter w", "kw"}},
    {STRIDE, FROM_ANY, {"strides"}},
    {STRIDE_H, FROM_ANY, {"stride height", "strides h", "sh"}},
    {STRIDE_W, FROM_ANY, {"stride width", "strides w", "sw"}},
    {DILATION, FROM_KERAS, {"dilation rate"}},
    {DILATION, FROM_ONNX, {"dilations"}},
    {DILATION_H, FROM_ANY, {"dilation height"}},
    {DILATION_W, FROM_ANY, {"dilation width"}},
    {PAD, FROM_ANY, {"padding"}},
    {PAD_H, FROM_ANY, {"padding h", "padding height", "pad height"}},
    {PAD_W, FROM_ANY, {"padding w", "padding width", "pad width"}},
    {PAD_TOP, FROM_ANY, {"padding top"}},
    {PAD_LEFT, FROM_ANY, {"padding left"}},
    {PAD_BOTTOM, FROM_ANY, {"padding bottom"}},
    {PAD_RIGHT, FROM_ANY, {"padding right"}},
    {PADDING_MODE, FROM_ANY, {"pad mode", "padding type", "pad type"}},
    {BIAS, FROM_KERAS, {"use bias"}},
    {BIAS, FROM_ANY, {"has bias"}},
    {DEPTH_MULTIPLIER, FROM_ANY, {"channel multiplier"}},
    {DATA_FORMAT, FROM_ANY, {"data layout"}},
    {INPUT_SHAPE, FROM_ANY, {"input size", "in shape", "in size"}},
    {INPUT_SHAPE, FROM_KERAS, {"batch input shape", "batch shape"}},
    {OUTPUT_SHAPE, FROM_ANY, {"output size", "out shape", "out size"}},
    {WEIGHT_SHAPE, FROM_ANY, {"weights shape"}},
    {OUT_HEIGHT,
     FROM_ANY,
     {"output height", "ofmap height", "output h", "out h", "h out", "oh", "eh"}},
    {OUT_WIDTH,
     FROM_ANY,
     {"output width", "ofmap width", "output w", "out w", "w out", "ow", "ew"}},
};

static tr_alias search(const char *typed, bool (*matches)(const char *, const char *)) {
    for (key_id key = 0; key < KEY_COUNT; key++)
        if (key != TEXT_KEY && matches(typed, tr_keys[key].name))
            return (tr_alias){tr_keys[key].name, key,
                              key == PADS || key == AUTO_PAD ? FROM_ONNX : FROM_ANY};
    const tr_text_key *own;
    for (size_t i = 0; (own = tr_text_key_at(i)); i++)
        if (matches(typed, own->name)) return (tr_alias){own->name, TEXT_KEY, FROM_ANY};
    for (size_t i = 0; i < TR_COUNT(aliases); i++)
        for (const char *const *name = aliases[i].names; *name; name++)
            if (matches(typed, *name)) return (tr_alias){*name, aliases[i].key, aliases[i].origin};
    return (tr_alias){typed, KEY_COUNT, FROM_ANY};
}

tr_alias tr_alias_find(const char *typed) {
    return search(typed, tr_text_same_name);
}

/* Many words are one typing error away from a short name such as "beta". So of the short names,
 * only our own keys are suggested. */
static bool is_misspelling(const char *typed, const char *name) {
    if (!tr_text_near_name(typed, name)) return false;
    const tr_alias meant = tr_alias_find(name);
    const bool is_ours = meant.key == TEXT_KEY || (name == tr_keys[meant.key].name &&
                                                   (meant.key <= DTYPE || meant.key >= BATCH));
    return is_ours || (strlen(name) > 6 && !tr_alias_is_fallback(meant));
}

tr_alias tr_alias_suggest(const char *typed) {
    /* These are ordinary words, though each is one typing error away from a key. */
    if (tr_is_one_of(typed, "type,same,path,weight,mask,patch,match"))
        return (tr_alias){typed, KEY_COUNT, FROM_ANY};
    return search(typed, is_misspelling);
}

bool tr_alias_is_fallback(tr_alias alias) {
    return alias.key <= OP && alias.name != tr_keys[alias.key].name;
}

static const tr_op_alias operators[] = {
    {"Linear,LazyLinear", "dense", FROM_TORCH, false},
    {"Gemm,MatMul,MatMulInteger,QLinearMatMul", "dense", FROM_ONNX, false},
    {"bmm,BatchMatMul,BatchMatMulV2,BatchMatMulV3", "batch_matmul", FROM_ANY, false},
    {"Dense,FullyConnected,FC", "dense", FROM_ANY, false},
    {"Conv2D,Conv,Convolution", "conv2d", FROM_ANY, false},
    {"Convolution2D", "conv2d", FROM_KERAS, false},
    {"LazyConv2d", "conv2d", FROM_TORCH, false},
    {"ConvInteger,QLinearConv", "conv2d", FROM_ONNX, false},
    {"DepthwiseConv2D", "conv2d", FROM_KERAS, true},
    {"Conv2DTranspose,TransposeConv", "conv2d_transpose", FROM_ANY, false},
    {"Convolution2DTranspose", "conv2d_transpose", FROM_KERAS, false},
    {"ConvTranspose2d,LazyConvTranspose2d", "conv2d_transpose", FROM_TORCH, false},
    {"ConvTranspose", "conv2d_transpose", FROM_ONNX, false},
};

const tr_op_alias *tr_op_alias_find(const char *typed) {
    for (const char *mark; (mark = strpbrk(typed, ".:"));)
        typed = mark + 1;
    for (size_t i = 0; i < TR_COUNT(operators); i++)
        if (tr_is_one_of(typed, operators[i].names)) return &operators[i];
    return NULL;
}
