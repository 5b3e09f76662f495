#include "driver/locate/bisect.h"

#include "base/arith.h"
#include "driver/locate/excerpt.h"

typedef struct {
    tr_replayer *replayer;
    tr_reference *reference;
    tr_excerpt excerpt;
    tr_finding found; /* Of the shortest prefix that has failed. */
} bisection;

static tr_status try_excerpt(bisection *self, tr_excerpt_request request, tr_outcome *outcome,
                             tr_error *err) {
    TR_TRY(tr_excerpt_make(&self->excerpt, self->reference, &request, err));
    return tr_replayer_try(self->replayer, &self->excerpt.made, outcome, err);
}

/* A dump that the device cannot run gives way to a smaller one. */
static tr_status try_prefix(bisection *self, uint32_t length, tr_dump dump, bool *fails,
                            tr_error *err) {
    tr_outcome outcome = {.status = TR_ERR_STREAM};
    for (; outcome.status == TR_ERR_STREAM && dump <= TR_DUMP_NOTHING; dump++)
        TR_TRY(try_excerpt(self, (tr_excerpt_request){.end = length, .dump = dump}, &outcome, err));
    *fails = tr_outcome_failed(&outcome);
    if (!*fails) return TR_OK;
    tr_finding_set_outcome(&self->found, &outcome);
    if (outcome.status == TR_ERR_MISMATCH)
        tr_excerpt_explain(&self->excerpt, TR_ITEMS(self->replayer->image, uint8_t),
                           TR_ITEMS(self->excerpt.made.after, uint8_t), &self->found);
    return TR_OK;
}

/* A wrong value may be overwritten later, so a long prefix can pass where a shorter one fails. The
 * prefixes therefore grow from the start, in steps that are small while they are cheap. `length`
 * is 0 if none fails. */
static tr_status find_shortest(bisection *self, tr_dump dump, uint32_t *length, tr_error *err) {
    const uint32_t longest = self->reference->stream.insn_count - 1;
    uint32_t passes = 0;
    *length = 0;
    while (*length ? passes + 1 < *length : passes < longest) {
        const uint32_t next =
            *length ? passes + (*length - passes) / 2 : TR_MIN(passes + 1 + passes / 8, longest);
        bool fails;
        TR_TRY(try_prefix(self, next, dump, &fails, err));
        *(fails ? length : &passes) = next;
    }
    return TR_OK;
}

/* The dump runs on the faulty core too, so it is tried without the prefix. Its values are loaded,
 * unless it is a load that the prefix would blame. */
static tr_status check_dump(bisection *self, uint32_t length, tr_dump dump, bool *sound,
                            tr_error *err) {
    const tr_insn last = tr_reference_insn(self->reference, length - 1);
    const tr_body body = last.opcode == TR_OP_LOAD ? TR_BODY_CONSTANT : TR_BODY_LOADED;
    tr_outcome outcome = {0};
    if (dump != TR_DUMP_NOTHING)
        TR_TRY(try_excerpt(self, (tr_excerpt_request){0, length, dump, body}, &outcome, err));
    *sound = !tr_outcome_failed(&outcome);
    return TR_OK;
}

/* Whether the instruction at `position` writes something that no dump brings out, and that the
 * instruction at `reader` needs. */
static tr_status feeds_unseen(bisection *self, uint32_t position, uint32_t reader, bool *feeds,
                              tr_error *err) {
    tr_footprint writes = {0}, reads = {0};
    tr_status status = tr_footprint_of(&writes, self->reference, position, position + 1, err);
    if (!status) status = tr_footprint_of(&reads, self->reference, reader, reader + 1, err);
    *feeds = false;
    for (tr_probe_target target = 0; !status && target < TR_PROBE_DRAM; target++) {
        const tr_element_set *set = &writes.written[target];
        if (target == TR_PROBE_ACC || target == TR_PROBE_OUT) continue;
        for (uint32_t index = set->begin; index < set->end; index++)
            *feeds = *feeds || (tr_element_set_has(set, index) &&
                                tr_element_set_has(&reads.needed[target], index));
    }
    tr_footprint_free(&writes);
    tr_footprint_free(&reads);
    return status;
}

/* A wrong INP, WGT, UOP or table shows only in the instruction that uses it. So the instructions
 * before that one are replaced by loads of the right contents, to find the last that it needs in
 * order to fail. */
static tr_status look_upstream(bisection *self, uint32_t length, tr_dump dump, uint32_t *culprit,
                               tr_error *err) {
    uint32_t fails = 0, passes = length;
    while (fails + 1 < passes) {
        const uint32_t begin = passes == length ? length - 1 : fails + (passes - fails) / 2;
        tr_outcome outcome;
        TR_TRY(try_excerpt(self, (tr_excerpt_request){begin, length, .dump = dump}, &outcome, err));
        if (outcome.status == TR_ERR_STREAM) return TR_OK;
        *(outcome.status ? &fails : &passes) = begin;
    }
    bool feeds = false;
    if (fails < length - 1) TR_TRY(feeds_unseen(self, fails, length - 1, &feeds, err));
    if (feeds) *culprit = fails;
    return TR_OK;
}

static tr_status search(bisection *self, tr_finding *finding, tr_error *err) {
    const tr_reference *reference = self->reference;
    for (tr_dump dump = 0; dump <= TR_DUMP_NOTHING; dump++) {
        uint32_t length;
        bool sound = false;
        TR_TRY(find_shortest(self, dump, &length, err));
        if (length) TR_TRY(check_dump(self, length, dump, &sound, err));
        if (!sound) continue;
        uint32_t culprit = length - 1;
        if (self->found.kind == TR_FOUND_WRONG_VALUE)
            TR_TRY(look_upstream(self, length, dump, &culprit, err));
        *finding = self->found;
        finding->by_bisection = true;
        finding->insn = tr_name_insn(&reference->stream, tr_reference_index(reference, culprit));
        if (culprit != length - 1)
            finding->shown_by =
                tr_name_insn(&reference->stream, tr_reference_index(reference, length - 1));
        break;
    }
    return TR_OK;
}

tr_status tr_bisect(tr_replayer *replayer, tr_reference *reference, tr_finding *finding,
                    tr_error *err) {
    bisection self = {replayer, reference, .found = *finding};
    const tr_status status = search(&self, finding, err);
    tr_excerpt_free(&self.excerpt);
    return status;
}
