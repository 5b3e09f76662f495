/* Seeded streams that reach what a compiler seldom does: every bit of every field, every element of
 * every buffer, and data at the ends of its range. They store all bits of what they compute. */
#pragma once

#include "isa/case.h"

typedef enum {
    TR_STIMULUS_FIELDS,   /* Random instructions, with fields and data of every magnitude. */
    TR_STIMULUS_EXTREMES, /* Long runs of overflows, ties and near misses in every lane. */
    TR_STIMULUS_CROSSING, /* Transfers of each kind across tr_stimulus_alignment's address. */
    TR_STIMULUS_STRIDES,  /* Transfers of each kind with the longest stride that has room. */
    /* Each of the others goes to one limit of the hardware. */
    TR_STIMULUS_WHOLE_ACC,
    TR_STIMULUS_WHOLE_INP,
    TR_STIMULUS_WHOLE_WGT,
    TR_STIMULUS_WHOLE_UOP,
    TR_STIMULUS_LONG_LOOPS,
    TR_STIMULUS_FULL_QUEUES,
    TR_STIMULUS_MANY_TOKENS,
    TR_STIMULUS_COUNT
} tr_stimulus_kind;

typedef struct {
    tr_stimulus_kind kind;
    uint64_t seed;
    uint64_t room;   /* The most bytes of memory that the data and the instructions may take. */
    uint64_t cycles; /* The first two kinds run for roughly this long. */
} tr_stimulus;

extern const char *const tr_stimulus_names[TR_STIMULUS_COUNT];

/** The case has no result. TR_ERR_ILLEGAL if it needs more than its room. Call tr_case_free
 * whatever it returns. */
tr_status tr_stimulus_make(const tr_hw *hw, const tr_stimulus *stimulus, tr_case *made,
                           tr_error *err);
/** A multiple of the longest burst and of every element. A case can be moved by multiples of it. */
uint32_t tr_stimulus_alignment(const tr_hw *hw);
