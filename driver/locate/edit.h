/* Changes to the instructions of a case. The checker says whether the result is legal. */
#pragma once

#include "isa/case.h"
#include "isa/schedule.h"

/** Its sender and its taker, as indices. A token that is left over has TR_NO_TAKER. */
typedef struct {
    tr_token_link link;
    uint32_t sender, taker;
} tr_token;

#define TR_NO_TAKER UINT32_MAX

static inline uint8_t *tr_case_insn(const tr_case *of, uint32_t index) {
    return TR_ITEMS(of->insns, uint8_t) + (size_t)index * TR_INSN_BYTES;
}

static inline uint32_t tr_case_length(const tr_case *of) {
    return (uint32_t)(of->insns.size / TR_INSN_BYTES);
}

/** Copies the hardware, the instructions and the image before the run. */
tr_status tr_case_copy(tr_case *to, const tr_case *from, tr_error *err);
tr_status tr_edit_append(tr_case *edited, const tr_insn *insn, tr_error *err);
/** An instruction of `stage` that does nothing, for the caller to give tokens. */
tr_insn tr_empty_insn(tr_stage stage);

/** Makes `tokens` an array of the case's tr_token. */
tr_status tr_list_tokens(const tr_case *of, tr_buffer *tokens, tr_error *err);
/** Clears its flags at both ends. The other tokens keep their senders and takers. */
void tr_edit_remove_token(tr_case *edited, const tr_token *token);
/** Replaces an instruction by an empty one with the same tokens. FINISH stays. */
void tr_edit_blank(tr_case *edited, uint32_t index);
/** Moves the tokens of empty instructions to their neighbours where that keeps the order, and
 * removes the empty instructions that then have none. */
void tr_edit_compact(tr_case *edited);
/** Cuts off the end of the image that no instruction touches. */
void tr_edit_trim_image(tr_case *edited);
