/* How fast each config is expected to be before any trial of the task: the back end's guess,
 * corrected by what trees learn from the trials of other tasks. */
#pragma once

#include "tuner/search/strategy.h"
#include "tuner/search/trees.h"

/** The logarithm of a speed relative to the best, so at most 0. Failures, and all that is far
 * slower, count alike: only the order near the top matters. */
float tr_speed_score(double seconds, double best_seconds);
/** How much a trial with this score should weigh in a fit. */
float tr_score_weight(float score);

/** Writes an expected score for each position; all 0 if nothing is known. It uses up the model in
 * `trees`. */
tr_status tr_prior_scores(const tr_search_input *input, tr_trees *trees, float *scores,
                          tr_error *err);
