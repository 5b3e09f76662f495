/* What each stage has done so far, and the row that reports it. Only for this folder. */
#pragma once

#include "tuner/verify/check.h"
#include "tuner/verify/verify.h"

/** Set `stage`, and zero the rest. */
typedef struct {
    const tr_verify_stage *stage;
    bool is_chosen;
    uint32_t planned; /* Checks in a round. With 0, `why_skipped` has the reason. */
    uint32_t next;    /* In this round. */
    uint64_t passed, cycles;
    uint64_t timed_cycles, predicted_cycles; /* Of the checks that should match the timing model. */
    double seconds;
    cJSON *skipped; /* The first round's checks that the device cannot run. */
    tr_error why_skipped;
    tr_check_result failure; /* The first, which ends the stage. */
    uint64_t failing_seed;
} tr_tally;

/** Counts a check of the round with this seed, and takes over its finding. Of a check that the
 * deadline ended, only the time counts. */
void tr_tally_add(tr_tally *tally, const tr_verify *verify, const tr_check_result *result,
                  uint64_t seed, double seconds);
/** Whether the time ran out, or another stage failed, before its first round was over. */
bool tr_tally_is_unfinished(const tr_tally *tally);
/** Shows its row. */
void tr_tally_report(const tr_tally *tally, const tr_verify *verify, const tr_target *target,
                     bool another_failed);
void tr_tally_free(tr_tally *tally);
