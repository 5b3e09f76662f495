/* The legal configs from the lowest estimate up. Estimates are dear, so a config is estimated only
 * once its lower bound says that it could be next. */
#pragma once

#include "tuner/search/strategy.h"

/** Hundreds of configs can be all but equal. Telling them apart is not worth estimating each. */
#define TR_RANKING_TOLERANCE 0.002

typedef struct {
    size_t position;
    double seconds; /* A lower bound until it is estimated. */
} tr_candidate;

typedef struct {
    const tr_search_input *input;
    tr_candidate *candidates; /* Handed out, then estimated, then by rising bound. */
    size_t handed, estimated;
} tr_ranking;

/** Call tr_ranking_free whatever it returns. */
tr_status tr_ranking_init(tr_ranking *ranking, const tr_search_input *input, tr_error *err);
/** Gives a config whose estimate is within the tolerance of the lowest left, or left in the
 * shortlist; TR_NO_PROPOSAL after the last.
 */
tr_status tr_ranking_next(tr_ranking *ranking, tr_candidate *next, tr_error *err);
void tr_ranking_free(tr_ranking *ranking);
