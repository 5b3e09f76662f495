/* Makes a case of its own from some of a case's instructions. Loads before them put back what they
 * need on the chip, and stores after them bring out what they wrote there. */
#pragma once

#include "driver/locate/finding.h"
#include "driver/locate/footprint.h"

/** What is brought out. Each relies on fewer parts of the core than the one before it. */
typedef enum {
    TR_DUMP_WORDS, /* OUT, and every byte of ACC, which the ALU shifts into OUT. */
    TR_DUMP_BYTES, /* OUT. */
    TR_DUMP_NOTHING,
} tr_dump;

/** What stands in for the instructions. The last two test the loads and the dump themselves. */
typedef enum {
    TR_BODY_INSNS,
    TR_BODY_LOADED,   /* Nothing: their results are loaded. */
    TR_BODY_CONSTANT, /* Loops that give their results' elements a constant, without a load. */
} tr_body;

typedef struct {
    uint32_t begin, end; /* Positions in the reference. FINISH is not among them. */
    tr_dump dump;
    tr_body body;
} tr_excerpt_request;

/** Start from {0}. It can be made again and again. */
typedef struct {
    tr_case made; /* It has no `after`. */
    tr_footprint footprint;
    tr_buffer dumped; /* Where each stretch of elements goes in the image. */
} tr_excerpt;

/** The checker may still refuse it, for example if it does not fit the device's memory. */
tr_status tr_excerpt_make(tr_excerpt *excerpt, tr_reference *reference,
                          const tr_excerpt_request *request, tr_error *err);
/** Sets the finding's place and values from two images of the excerpt that differ. */
void tr_excerpt_explain(const tr_excerpt *excerpt, const uint8_t *got, const uint8_t *wanted,
                        tr_finding *finding);
void tr_excerpt_free(tr_excerpt *excerpt);
