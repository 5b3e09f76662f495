#include "driver/locate/shrink.h"

#include <stddef.h>
#include <string.h>

#include "base/arith.h"
#include "driver/locate/edit.h"
#include "driver/locate/excerpt.h"

/* In tr_replayer's units, for finding a start and again for making it smaller. */
enum { BUDGET = 1500000 };

typedef struct {
    tr_replayer *replayer;
    uint64_t cost_limit;
    tr_case *best, next;
    tr_outcome *outcome; /* Of the best. */
    tr_buffer tokens;
    bool improved;
} shrinker;

typedef enum { REMOVE_BOTH, REMOVE_WORK, REMOVE_TOKENS, REMOVAL_COUNT } removal;

static bool has_budget(const shrinker *self) {
    return self->replayer->cost < self->cost_limit;
}

static void adopt_next(shrinker *self, const tr_outcome *outcome) {
    const tr_case old = *self->best;
    *self->best = self->next;
    self->next = old;
    *self->outcome = *outcome;
    self->improved = true;
}

/* Keeps `next` if it is new and fails in the same way. */
static tr_status try_next(shrinker *self, bool *kept, tr_error *err) {
    const tr_buffer *old = &self->best->insns, *new = &self->next.insns;
    *kept = false;
    if (old->size == new->size && memcmp(old->data, new->data, old->size) == 0 &&
        self->best->before.size == self->next.before.size)
        return TR_OK;
    tr_outcome outcome;
    TR_TRY(tr_replayer_try(self->replayer, &self->next, &outcome, err));
    *kept = outcome.status == self->outcome->status;
    if (*kept) adopt_next(self, &outcome);
    return TR_OK;
}

static tr_status try_removal(shrinker *self, removal what, uint32_t begin, uint32_t end, bool *kept,
                             tr_error *err) {
    TR_TRY(tr_case_copy(&self->next, self->best, err));
    TR_TRY(tr_list_tokens(self->best, &self->tokens, err));
    for (uint32_t index = begin; what != REMOVE_TOKENS && index < end; index++)
        tr_edit_blank(&self->next, index);
    TR_EACH (const tr_token, token, self->tokens) {
        const bool sent = token->sender >= begin && token->sender < end;
        const bool taken = token->taker >= begin && token->taker < end;
        if (what != REMOVE_WORK && (sent || (taken && what == REMOVE_BOTH)))
            tr_edit_remove_token(&self->next, token);
    }
    tr_edit_compact(&self->next);
    return try_next(self, kept, err);
}

/* It goes backward, because an instruction can go only after those that read its results. */
static tr_status remove_instructions(shrinker *self, tr_error *err) {
    for (uint32_t size = tr_case_length(self->best) / 2; size > 0; size /= 2)
        for (uint32_t end = tr_case_length(self->best); end > 0 && has_budget(self);) {
            const uint32_t begin = end - TR_MIN(size, end);
            bool kept = false;
            for (removal what = 0; !kept && what < REMOVAL_COUNT; what++)
                TR_TRY(try_removal(self, what, begin, end, &kept, err));
            end = TR_MIN(begin, tr_case_length(self->best));
        }
    return TR_OK;
}

/* Lowers a count that is one of tr_insn's fields, by steps that halve. */
static tr_status lower_count(shrinker *self, uint32_t index, size_t offset, tr_error *err) {
    for (uint32_t step = UINT32_MAX; step > 0 && has_budget(self);) {
        tr_insn insn;
        tr_insn_decode(&self->best->isa, tr_case_insn(self->best, index), &insn);
        uint32_t *count = (uint32_t *)(void *)((char *)&insn + offset);
        const uint32_t least = (count == &insn.uop_end ? insn.uop_bgn : 0) + 1;
        if (*count <= least) break;
        step = TR_MIN(step, *count - least);
        *count -= step;
        bool kept;
        TR_TRY(tr_case_copy(&self->next, self->best, err));
        TR_TRY(tr_insn_encode(&self->next.isa, &insn, tr_case_insn(&self->next, index), err));
        TR_TRY(try_next(self, &kept, err));
        step /= 2;
    }
    return TR_OK;
}

static tr_status lower_counts(shrinker *self, tr_error *err) {
    static const size_t counts[] = {offsetof(tr_insn, y_size), offsetof(tr_insn, x_size),
                                    offsetof(tr_insn, iter_out), offsetof(tr_insn, iter_in),
                                    offsetof(tr_insn, uop_end)};
    for (uint32_t index = tr_case_length(self->best); index-- > 0;)
        for (size_t i = 0; i < TR_COUNT(counts); i++)
            TR_TRY(lower_count(self, index, counts[i], err));
    return TR_OK;
}

static tr_status try_excerpt(shrinker *self, tr_reference *reference, tr_excerpt *excerpt,
                             tr_excerpt_request request, tr_error *err) {
    tr_outcome outcome;
    TR_TRY(tr_excerpt_make(excerpt, reference, &request, err));
    TR_TRY(tr_case_copy(&self->next, &excerpt->made, err));
    TR_TRY(tr_replayer_try(self->replayer, &self->next, &outcome, err));
    if (tr_outcome_failed(&outcome)) adopt_next(self, &outcome);
    return TR_OK;
}

/* Tries ever wider excerpts around the wrong instruction. If none fails, all of the case must. */
static tr_status find_start(shrinker *self, tr_reference *reference, uint32_t index,
                            tr_error *err) {
    const uint32_t last = reference->stream.insn_count - 1;
    const uint32_t centre = index == TR_NO_INSN ? last : tr_reference_position(reference, index);
    tr_excerpt excerpt = {0};
    tr_status status = TR_OK;
    for (uint32_t reach = 0; !status && !self->improved && has_budget(self);
         reach = 2 * reach + 1) {
        tr_excerpt_request request = {centre - TR_MIN(reach, centre),
                                      TR_MIN(centre + reach + 1, last), .dump = TR_DUMP_BYTES};
        status = try_excerpt(self, reference, &excerpt, request, err);
        request.dump = TR_DUMP_WORDS;
        if (!status && !self->improved)
            status = try_excerpt(self, reference, &excerpt, request, err);
        if (request.begin == 0 && request.end == last) break;
    }
    tr_excerpt_free(&excerpt);
    if (status || self->improved) return status;
    TR_TRY(tr_case_copy(self->best, reference->of, err));
    TR_TRY(tr_replayer_try(self->replayer, self->best, self->outcome, err));
    if (tr_outcome_failed(self->outcome)) return TR_OK;
    return TR_FAIL(err, TR_ERR_MISMATCH, "no part of the case fails by itself");
}

static tr_status shrink(shrinker *self, tr_reference *reference, const tr_finding *finding,
                        tr_error *err) {
    self->cost_limit = self->replayer->cost + BUDGET;
    TR_TRY(find_start(self, reference, finding->insn.index, err));
    self->cost_limit = self->replayer->cost + BUDGET;
    do {
        self->improved = false;
        TR_TRY(remove_instructions(self, err));
        TR_TRY(lower_counts(self, err));
    } while (self->improved && has_budget(self));
    bool kept;
    TR_TRY(tr_case_copy(&self->next, self->best, err));
    tr_edit_trim_image(&self->next);
    return try_next(self, &kept, err);
}

tr_status tr_shrink(tr_replayer *replayer, tr_reference *reference, const tr_finding *finding,
                    tr_case *small, tr_outcome *outcome, tr_error *err) {
    shrinker self = {replayer, .best = small, .outcome = outcome};
    const tr_status status = shrink(&self, reference, finding, err);
    tr_case_free(&self.next);
    tr_buffer_free(&self.tokens);
    return status;
}
