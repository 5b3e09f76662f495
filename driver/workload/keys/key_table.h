/* The keys by number, for the files behind keys.h. */
#pragma once

#include "driver/workload/keys/keys.h"

enum { MAX_SIZE = 1 << 20, MAX_WINDOW = 1 << 12 };

/* Each key for the height is followed by the same key for the width. */
typedef enum {
    NAME,
    OP,
    TASK,
    REPEAT,
    DTYPE,
    TEXT_KEY, /* Stands for every key that an operator declares as text. */
    /* These only imply or check the keys from BATCH on. No workload is written with them. */
    INPUT_SHAPE,
    OUTPUT_SHAPE,
    WEIGHT_SHAPE,
    OUT_HEIGHT,
    OUT_WIDTH,
    DATA_FORMAT,
    DEPTH_MULTIPLIER,
    PADS,
    AUTO_PAD,
    PADDING_MODE,
    GEMM_M,
    GEMM_N,
    GEMM_K,
    ALPHA,
    BETA,
    TRANS_A,
    TRANS_B,
    BATCH,
    IN_CHANNELS,
    OUT_CHANNELS,
    SHIFT,
    CLIP_MIN,
    CLIP_MAX,
    BIAS,
    BIAS_FIRST,
    WEIGHT_ZERO,
    HAS_TABLE,
    HOST_INPUT,
    GROUPS,
    HEIGHT,
    WIDTH,
    KERNEL,
    KERNEL_H,
    KERNEL_W,
    STRIDE,
    STRIDE_H,
    STRIDE_W,
    DILATION,
    DILATION_H,
    DILATION_W,
    OUTPUT_PADDING,
    OUTPUT_PADDING_H,
    OUTPUT_PADDING_W,
    PAD,
    PAD_H,
    PAD_W,
    PAD_TOP,
    PAD_LEFT,
    PAD_BOTTOM,
    PAD_RIGHT,
    KEY_COUNT
} key_id;

typedef struct {
    const char *name;
    int32_t low, high, usual;
    key_id general; /* Takes this key's place when it is not given; NAME for none. */
} tr_key;

extern const tr_key tr_keys[KEY_COUNT];

/** Whether the operator takes a key from INPUT_SHAPE on. If it lists "input_shape", it takes all
 * the keys from there up to BATCH; it may also list some of those singly. */
bool tr_key_applies(const tr_operator *op, key_id key);
bool tr_text_key_applies(const tr_operator *op, const char *name);
/** Refuses a key that the operator does not take, unless it has its default. */
tr_status tr_draft_check_keys(const tr_draft *draft, tr_error *err);

/** The values of AUTO_PAD. The first two are Keras's and PyTorch's, the others ONNX's. */
enum { PAD_VALID, PAD_SAME, ONNX_VALID, ONNX_SAME_UPPER, ONNX_SAME_LOWER };
/** The values of DATA_FORMAT. */
enum { CHANNELS_FIRST, CHANNELS_LAST };

/** What was given for the key or a more general one, or else its default. */
int64_t tr_draft_value(const tr_draft *draft, key_id key);
/** Refuses a value that is out of the key's range, or differs from an earlier one. */
tr_status tr_draft_put(tr_draft *draft, key_id key, int64_t value, tr_error *err);
