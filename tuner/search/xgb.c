/* Proposes the configs that boosted trees expect to be fastest. The trees learn how the measured
 * speeds differ from the prior, and are fitted again after every few results. */
#include <math.h>
#include <stdlib.h>

#include "base/arith.h"
#include "tuner/search/explored.h"
#include "tuner/search/prior.h"

enum {
    OPENING = 6,          /* Working trials before the first fit. */
    RANDOM_EVERY = 10,    /* So that a wrong belief is found out. */
    FITS_A_DOUBLING = 16, /* Of the number of trials. */
    MOST_ROWS = 4096,     /* To fit, and to rank. */
    LEADERS = 8,
    MOST_COLUMNS = 1 + TR_MAX_KNOBS + TR_MAX_FEATURES
};

typedef struct {
    size_t position;
    float score;
} candidate;

typedef struct {
    tr_explored explored;
    tr_trees *trees;
    float *prior;
    candidate *by_prior;
    size_t results, fitted_results;
    size_t next, ranked_count;
    candidate ranked[MOST_ROWS];
    float features[MOST_ROWS * MOST_COLUMNS], labels[MOST_ROWS], weights[MOST_ROWS];
} learner;

static tr_status probe(tr_error *err) {
    tr_trees *trees = NULL;
    const tr_status status = tr_trees_open(&trees, err);
    tr_trees_close(trees);
    return status;
}

static void close_learner(void *search) {
    learner *self = search;
    tr_explored_free(&self->explored);
    tr_trees_close(self->trees);
    free(self->prior);
    free(self->by_prior);
    free(self);
}

static int compare_candidates(const void *a, const void *b) {
    const candidate *x = a, *y = b;
    if (x->score != y->score) return x->score > y->score ? -1 : 1;
    return (x->position > y->position) - (x->position < y->position);
}

/* Many configs score alike. A little noise spreads the choice among them. */
static float jitter(learner *self) {
    return (float)(1e-3 * tr_random_unit(&self->explored.random));
}

static tr_status prepare(learner *self, const tr_search_input *input, tr_error *err) {
    TR_TRY(tr_explored_init(&self->explored, input, err));
    TR_TRY(tr_trees_open(&self->trees, err));
    self->results = self->explored.taken;
    self->prior = calloc(input->count, sizeof *self->prior);
    self->by_prior = calloc(input->count, sizeof *self->by_prior);
    if (!self->prior || !self->by_prior) return TR_NO_MEMORY(err);
    TR_TRY(tr_prior_scores(input, self->trees, self->prior, err));
    for (size_t position = 0; position < input->count; position++)
        self->by_prior[position] = (candidate){position, self->prior[position] + jitter(self)};
    qsort(self->by_prior, input->count, sizeof *self->by_prior, compare_candidates);
    return TR_OK;
}

static tr_status open_learner(const tr_search_input *input, void **search, tr_error *err) {
    learner *self = calloc(1, sizeof *self);
    if (!self) return TR_NO_MEMORY(err);
    const tr_status status = prepare(self, input, err);
    if (status)
        close_learner(self);
    else
        *search = self;
    return status;
}

/* Gives the features of the first `count` positions in `ranked`. */
static tr_matrix describe(learner *self, size_t count) {
    const tr_search_input *input = self->explored.input;
    float *value = self->features;
    for (const candidate *each = self->ranked; each < self->ranked + count; each++) {
        const uint64_t index = input->legal[each->position];
        const tr_config config = tr_space_config(input->space, index);
        *value++ = self->prior[each->position];
        for (uint32_t k = 0; k < input->space->knob_count; k++)
            *value++ = (float)config.values[k];
        if (input->features) value += input->features(input->context, index, value);
    }
    return (tr_matrix){self->features, count, count ? (size_t)(value - self->features) / count : 0};
}

/* The share of the prior that the measurements bear out: the slope of their least-squares line,
 * drawn towards 1 while there are few. It is taken off the labels, and so is their mean. */
static float take_off_prior(learner *self, size_t count) {
    static const double doubt = 0.05;
    double total = 0, mean_prior = 0, mean_label = 0, spread = doubt, shared = doubt;
    for (size_t i = 0; i < count; i++) {
        total += (double)self->weights[i];
        mean_prior += (double)(self->weights[i] * self->prior[self->ranked[i].position]);
        mean_label += (double)(self->weights[i] * self->labels[i]);
    }
    mean_prior /= total;
    mean_label /= total;
    for (size_t i = 0; i < count; i++) {
        const double off = (double)self->prior[self->ranked[i].position] - mean_prior;
        spread += (double)self->weights[i] * off * off;
        shared += (double)self->weights[i] * off * ((double)self->labels[i] - mean_label);
    }
    const double trust = fmin(fmax(shared / spread, 0), 1);
    for (size_t i = 0; i < count; i++)
        self->labels[i] -=
            (float)(mean_label +
                    trust * ((double)self->prior[self->ranked[i].position] - mean_prior));
    return (float)trust;
}

static tr_status fit(learner *self, float *trust, tr_error *err) {
    tr_explored *explored = &self->explored;
    size_t best = 0, count = 0;
    tr_explored_leaders(explored, &best, 1);
    for (size_t i = 0; i < explored->taken && count < MOST_ROWS; i++) {
        const size_t position = explored->order[explored->taken - 1 - i];
        if (explored->costs[position] == TR_UNTRIED_COST) continue;
        self->labels[count] = tr_speed_score(explored->costs[position], explored->costs[best]);
        self->weights[count] = tr_score_weight(self->labels[count]);
        self->ranked[count++].position = position;
    }
    *trust = take_off_prior(self, count);
    return tr_trees_fit(self->trees, describe(self, count), self->labels, self->weights,
                        (uint32_t)tr_random_next(&explored->random), err);
}

/* All open configs if they fit. Otherwise equal shares of the prior's favourites, of the leaders'
 * neighbours and of random ones; some may come twice. */
static size_t list_candidates(learner *self) {
    tr_explored *explored = &self->explored;
    const size_t total = explored->input->count;
    const bool all = total - explored->taken <= MOST_ROWS;
    size_t count = 0, leaders[LEADERS];
    for (size_t i = 0; i < total && (all || count < MOST_ROWS / 3); i++)
        if (tr_explored_is_open(explored, self->by_prior[i].position))
            self->ranked[count++] = self->by_prior[i];
    if (all) return count;
    const size_t leader_count = tr_explored_leaders(explored, leaders, LEADERS);
    for (size_t attempt = 0; attempt < MOST_ROWS && count < 2 * MOST_ROWS / 3; attempt++) {
        tr_point point = tr_explored_point(explored, leaders[attempt % leader_count]);
        for (size_t step = 0; step <= attempt % 3; step++)
            tr_explored_mutate(explored, &point);
        self->ranked[count].position = tr_explored_position(explored, &point);
        count += tr_explored_is_open(explored, self->ranked[count].position);
    }
    while (count < MOST_ROWS)
        self->ranked[count++].position = tr_explored_draw(explored);
    return count;
}

static tr_status rank(learner *self, tr_error *err) {
    float trust;
    self->next = self->ranked_count = 0;
    TR_TRY(fit(self, &trust, err));
    const size_t count = list_candidates(self);
    TR_TRY(tr_trees_predict(self->trees, describe(self, count), self->labels, err));
    for (size_t i = 0; i < count; i++)
        self->ranked[i].score =
            trust * self->prior[self->ranked[i].position] + self->labels[i] + jitter(self);
    qsort(self->ranked, count, sizeof *self->ranked, compare_candidates);
    self->ranked_count = count;
    self->fitted_results = self->results;
    return TR_OK;
}

/* The prior's favourite, then random ones from ever more of its list, which shows the trees both
 * good configs and different ones. */
static size_t choose_opening(learner *self) {
    tr_explored *explored = &self->explored;
    const size_t count = explored->input->count;
    if (explored->taken >= OPENING) return TR_NO_PROPOSAL;
    const size_t reach = explored->taken ? count >> (OPENING - explored->taken) : 0;
    for (size_t i = (size_t)(tr_random_next(&explored->random) % (reach + 1)); i < count; i++)
        if (tr_explored_is_open(explored, self->by_prior[i].position))
            return self->by_prior[i].position;
    return TR_NO_PROPOSAL;
}

static tr_status choose_ranked(learner *self, size_t *position, tr_error *err) {
    if (self->next == self->ranked_count ||
        self->results > self->fitted_results + self->fitted_results / FITS_A_DOUBLING)
        TR_TRY(rank(self, err));
    while (self->next < self->ranked_count && !tr_explored_is_open(&self->explored, *position))
        *position = self->ranked[self->next++].position;
    return TR_OK;
}

static tr_status propose(void *search, size_t *position, tr_error *err) {
    learner *self = search;
    tr_explored *explored = &self->explored;
    *position = TR_NO_PROPOSAL;
    if (explored->taken == explored->input->count) return TR_OK;
    if (explored->worked < OPENING)
        *position = choose_opening(self);
    else if (explored->taken % RANDOM_EVERY != 0)
        TR_TRY(choose_ranked(self, position, err));
    if (!tr_explored_is_open(explored, *position)) *position = tr_explored_draw(explored);
    tr_explored_take(explored, *position);
    return TR_OK;
}

static void observe(void *search, size_t position, double seconds) {
    learner *self = search;
    tr_explored_observe(&self->explored, position, seconds);
    self->results++;
}

const tr_strategy tr_strategy_xgb = {.name = "xgb",
                                     .usual_trials = TR_ADAPTIVE_TRIALS,
                                     .adaptive = true,
                                     .learns_from_past = true,
                                     .probe = probe,
                                     .open = open_learner,
                                     .propose = propose,
                                     .observe = observe,
                                     .close = close_learner};
