/* The keys by number, for the files behind keys.h. */
#pragma once

#include "driver/workload/keys.h"

enum { MAX_SIZE = 1 << 20, MAX_WINDOW = 1 << 12 };

/* A key for the height is followed by its twin for the width. From GROUPS on, keys are spatial. */
typedef enum {
    NAME,
    OP,
    TASK,
    DATA_SIZE,
    DTYPE,
    DT,
    BATCH,
    IN_CHANNELS,
    OUT_CHANNELS,
    SHIFT,
    CLIP_MIN,
    CLIP_MAX,
    BIAS,
    BIAS_FIRST,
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

/** For the keys from BATCH on. */
bool tr_key_applies(const tr_operator *op, key_id key);
