/* The state that random_stream.c and random_modes.c share. */
#pragma once

#include "base/random.h"
#include "driver/compiler/builder.h"

enum { TR_RANDOM_WINDOW = 48 };

typedef struct {
    const tr_hw *hw;
    uint32_t input_bytes, output_bytes;
    tr_random random;
    tr_builder builder;
    /* A small window of each memory, so that instructions collide often. */
    uint32_t first[TR_MEM_COUNT], size[TR_MEM_COUNT];
    /* The last reader and writer. ACC's marks stand for OUT, as only OUT has a second stage. */
    tr_mark touched[TR_MEM_ACC + 1][TR_RANDOM_WINDOW][TR_STAGE_COUNT][2];
    tr_mark inp_port[TR_STAGE_COUNT][2];
    tr_mark *pending[4 * TR_RANDOM_WINDOW];
    size_t pending_count;
    tr_insn config;         /* The last one. */
    uint32_t saved_results; /* Elements stored by tr_generator_add_mode_loop. */
} tr_generator;

static inline uint32_t tr_generator_below(tr_generator *self, uint32_t limit) {
    return tr_random_below(&self->random, limit);
}

/** Makes the next instruction of `stage` wait for those that its use of this element races with. */
void tr_generator_touch(tr_generator *self, tr_stage stage, tr_memory memory, uint32_t index,
                        bool writes);
/** Call after emitting the instruction that the touches were for. */
void tr_generator_record(tr_generator *self, tr_stage stage);
/** Touches, emits and records a transfer. */
void tr_generator_transfer(tr_generator *self, tr_insn insn);

/* The rest is for hardware with the rescale unit. */

/** The OUT elements at the end of the output that keep the results of quantised loops. */
enum { TR_RANDOM_SAVED_ELEMENTS = 512 };

/** Writes rescale parameters and depthwise weights over the start of the random input. */
void tr_generator_shape_input(tr_generator *self, uint8_t *input);
/** Adds a loop in a mode from 1 to 3, and often the loads and the CONFIG that suit it. */
void tr_generator_add_mode_loop(tr_generator *self);
/** Adds a CONFIG, if one is needed to return to mode 0. */
void tr_generator_leave_mode(tr_generator *self);
