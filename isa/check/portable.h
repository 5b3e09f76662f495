/* What upstream's three implementations (fsim, HLS and Chisel) do not all get right. */
#pragma once

#include "isa/insn.h"

typedef enum {
    TR_FEATURE_EXTENSIONS,
    TR_FEATURE_MUL,
    TR_FEATURE_ACC_8BIT,
    TR_FEATURE_GEMM_BACK_TO_BACK,
    TR_FEATURE_ALU_BACK_TO_BACK,
    TR_FEATURE_UOP_ABOVE_2047,
    TR_FEATURE_UOP_ROWS,
    TR_FEATURE_IMMEDIATE_SRC,
    TR_FEATURE_LONG_SHIFT,
    TR_FEATURE_PADDING,
    TR_FEATURE_NO_ROWS,
    TR_FEATURE_EMPTY_LOOP,
    TR_FEATURE_DEEP_ACC,
    TR_FEATURE_STALE_OUT,
    TR_FEATURE_MANY_TOKENS,
    TR_FEATURE_COUNT
} tr_feature;

/** A set, with bit n for feature n. */
typedef uint32_t tr_features;

enum {
    TR_PORTABLE_UOPS = 2048,
    TR_PORTABLE_TOKENS = 255,
    TR_PORTABLE_QUEUE_DEPTH = 512,
    TR_PORTABLE_MAX_SHIFT = 15,
    TR_PORTABLE_STEP_DISTANCE = 3,
};

typedef struct {
    const char *name; /* In the "features" of case.json. */
    const char *consequence;
} tr_feature_text;

extern const tr_feature_text tr_feature_texts[TR_FEATURE_COUNT];

/** The features that one instruction uses, given the micro-op memory. The last two depend on the
 * rest of the stream and are the checker's to find. */
tr_features tr_insn_features(const tr_hw *hw, const tr_insn *insn, const tr_uop *uops);
