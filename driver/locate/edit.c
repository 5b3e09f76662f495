#include "driver/locate/edit.h"

#include <string.h>

#include "base/arith.h"

/* The token flags in an instruction's first byte. */
enum { POP_PREV = 1 << 3, POP_NEXT = 1 << 4, PUSH_PREV = 1 << 5, PUSH_NEXT = 1 << 6 };
enum { POPS = POP_PREV | POP_NEXT, PUSHES = PUSH_PREV | PUSH_NEXT };

static uint8_t pop_flag(tr_token_link link) {
    return tr_token_goes_forward(link) ? POP_PREV : POP_NEXT;
}

static uint8_t push_flag(tr_token_link link) {
    return tr_token_goes_forward(link) ? PUSH_NEXT : PUSH_PREV;
}

tr_status tr_case_copy(tr_case *to, const tr_case *from, tr_error *err) {
    to->isa = from->isa;
    tr_buffer_truncate(&to->insns, 0);
    tr_buffer_truncate(&to->before, 0);
    TR_TRY(tr_buffer_add(&to->insns, from->insns.data, from->insns.size, err));
    return tr_buffer_add(&to->before, from->before.data, from->before.size, err);
}

tr_status tr_edit_append(tr_case *edited, const tr_insn *insn, tr_error *err) {
    uint8_t bytes[TR_INSN_BYTES];
    TR_TRY(tr_insn_encode(&edited->isa, insn, bytes, err));
    return tr_buffer_add(&edited->insns, bytes, sizeof bytes, err);
}

tr_insn tr_empty_insn(tr_stage stage) {
    if (stage == TR_STAGE_STORE) return (tr_insn){TR_OP_STORE, .memory_type = TR_MEM_OUT};
    return (tr_insn){TR_OP_LOAD, .memory_type = stage == TR_STAGE_LOAD ? TR_MEM_INP : TR_MEM_UOP};
}

/* The first instruction of `stage` from `index` on that has all of `flags`, or the length. */
static uint32_t find(const tr_case *of, uint32_t index, tr_stage stage, uint8_t flags) {
    for (; index < tr_case_length(of); index++) {
        const uint8_t *bytes = tr_case_insn(of, index);
        if (tr_insn_stage(bytes) == stage && (bytes[0] & flags) == flags) break;
    }
    return index;
}

tr_status tr_list_tokens(const tr_case *of, tr_buffer *tokens, tr_error *err) {
    const uint32_t length = tr_case_length(of);
    tr_buffer_truncate(tokens, 0);
    for (tr_token_link link = 0; link < TR_TOKEN_LINKS; link++)
        for (uint32_t sender = 0, taker = 0;; sender++, taker++) {
            sender = find(of, sender, tr_token_sender(link), push_flag(link));
            if (sender >= length) break;
            taker = find(of, taker, tr_token_receiver(link), pop_flag(link));
            const tr_token token = {link, sender, taker < length ? taker : TR_NO_TAKER};
            tr_buffer_append(tokens, &token, sizeof token);
        }
    return tr_buffer_status(tokens, err);
}

void tr_edit_remove_token(tr_case *edited, const tr_token *token) {
    *tr_case_insn(edited, token->sender) &= (uint8_t)~push_flag(token->link);
    if (token->taker != TR_NO_TAKER)
        *tr_case_insn(edited, token->taker) &= (uint8_t)~pop_flag(token->link);
}

static void encode_blank(const tr_isa *isa, const uint8_t *bytes, uint8_t *blank) {
    const tr_insn empty = tr_empty_insn(tr_insn_stage(bytes));
    tr_insn_encode(isa, &empty, blank, NULL);
    blank[0] |= bytes[0] & (POPS | PUSHES);
}

void tr_edit_blank(tr_case *edited, uint32_t index) {
    uint8_t *bytes = tr_case_insn(edited, index), blank[TR_INSN_BYTES];
    encode_blank(&edited->isa, bytes, blank);
    if (tr_insn_opcode(bytes) != TR_OP_FINISH) memcpy(bytes, blank, sizeof blank);
}

static void move_flags(uint8_t *from, uint8_t *to, uint8_t flags) {
    const uint8_t moved = *from & flags & (uint8_t) ~*to;
    *from ^= moved;
    *to |= moved;
}

void tr_edit_compact(tr_case *edited) {
    const uint32_t length = tr_case_length(edited);
    uint8_t *previous[TR_STAGE_COUNT] = {NULL};
    uint32_t kept = 0;
    for (uint32_t index = 0; index < length; index++) {
        uint8_t *bytes = tr_case_insn(edited, index), blank[TR_INSN_BYTES];
        const tr_stage stage = tr_insn_stage(bytes);
        encode_blank(&edited->isa, bytes, blank);
        if (memcmp(bytes, blank, sizeof blank) == 0) {
            if (previous[stage] && !(*bytes & POPS)) move_flags(bytes, previous[stage], PUSHES);
            const uint32_t next = find(edited, index + 1, stage, 0);
            if (next < length && !(*bytes & PUSHES))
                move_flags(bytes, tr_case_insn(edited, next), POPS);
            if (!(*bytes & (POPS | PUSHES))) continue;
        }
        previous[stage] = memmove(tr_case_insn(edited, kept++), bytes, TR_INSN_BYTES);
    }
    tr_buffer_truncate(&edited->insns, (size_t)kept * TR_INSN_BYTES);
}

void tr_edit_trim_image(tr_case *edited) {
    const tr_hw *hw = &edited->isa.hw;
    uint64_t end = tr_hw_element_bytes(hw, TR_MEM_OUT);
    for (uint32_t index = 0; index < tr_case_length(edited); index++) {
        tr_insn insn;
        tr_insn_decode(&edited->isa, tr_case_insn(edited, index), &insn);
        if (insn.x_size && insn.y_size)
            end = TR_MAX(end, tr_insn_row_address(hw, &insn, insn.y_size - 1) +
                                  tr_insn_row_bytes(hw, &insn));
    }
    tr_buffer_truncate(&edited->before, (size_t)TR_MIN(end, edited->before.size));
}
