/* Runs a search strategy on costs that are already known. */
#pragma once

#include "tuner/search/strategy.h"

/** Counts the trials until one takes at most `goal` seconds, or the strategy stops. `costs` is by
 * position. */
tr_status replay_search(const tr_strategy *strategy, const tr_search_input *input,
                        const double *costs, double goal, uint64_t *trials, tr_error *err);
/** The median of that over the seeds from 1 up, of which there are at most 64. */
tr_status replay_median(const tr_strategy *strategy, tr_search_input input, const double *costs,
                        double goal, uint32_t seeds, double *median, tr_error *err);
