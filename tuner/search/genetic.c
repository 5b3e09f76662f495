/* A steady-state genetic search. The population is the fastest configs so far, so each result can
 * breed at once, and no worker waits for a generation to end. */
#include <stdlib.h>

#include "base/arith.h"
#include "tuner/search/explored.h"

enum { USUAL_POPULATION = 16, ATTEMPTS = 256, ATTEMPTS_A_MUTATION = 32 };

static const double mutation_chance = 0.4;

typedef struct {
    tr_explored explored;
    size_t first; /* To be proposed before all others, or TR_NO_PROPOSAL. */
} breeder;

static void close_breeder(void *search) {
    tr_explored_free(&((breeder *)search)->explored);
    free(search);
}

static tr_status open_breeder(const tr_search_input *input, void **search, tr_error *err) {
    breeder *self = malloc(sizeof *self);
    if (!self) return TR_NO_MEMORY(err);
    tr_status status = tr_explored_init(&self->explored, input, err);
    if (!status) status = tr_explored_favourite(&self->explored, &self->first, err);
    if (status)
        close_breeder(self);
    else
        *search = self;
    return status;
}

static size_t population_size(const tr_explored *explored) {
    const uint32_t asked = explored->input->population;
    return asked ? TR_MIN(asked, TR_MAX_POPULATION) : USUAL_POPULATION;
}

/* The faster of two at random. */
static tr_point pick_parent(tr_explored *explored, const size_t *population, uint32_t size) {
    const uint32_t one = tr_random_below(&explored->random, size),
                   other = tr_random_below(&explored->random, size);
    return tr_explored_point(explored, population[TR_MIN(one, other)]);
}

/* A population that has grown alike gives only known children, so mutations then pile up. */
static size_t breed(tr_explored *explored) {
    size_t population[TR_MAX_POPULATION];
    const uint32_t size =
        (uint32_t)tr_explored_leaders(explored, population, population_size(explored));
    for (uint32_t attempt = 0; size > 1 && attempt < ATTEMPTS; attempt++) {
        tr_point child = pick_parent(explored, population, size);
        const tr_point mate = pick_parent(explored, population, size);
        for (uint32_t k = 0; k < TR_MAX_KNOBS; k++)
            if (tr_random_below(&explored->random, 2)) child.choices[k] = mate.choices[k];
        for (uint32_t i = 0; i < attempt / ATTEMPTS_A_MUTATION; i++)
            tr_explored_mutate(explored, &child);
        if (tr_random_unit(&explored->random) < mutation_chance)
            tr_explored_mutate(explored, &child);
        const size_t position = tr_explored_position(explored, &child);
        if (tr_explored_is_open(explored, position)) return position;
    }
    return TR_NO_PROPOSAL;
}

static tr_status propose(void *search, size_t *position, tr_error *err) {
    (void)err;
    breeder *self = search;
    tr_explored *explored = &self->explored;
    size_t chosen = tr_explored_is_open(explored, self->first)     ? self->first
                    : explored->taken >= population_size(explored) ? breed(explored)
                                                                   : TR_NO_PROPOSAL;
    if (chosen == TR_NO_PROPOSAL) chosen = tr_explored_draw(explored);
    *position = tr_explored_take(explored, chosen);
    return TR_OK;
}

static void observe(void *search, size_t position, double seconds) {
    tr_explored_observe(&((breeder *)search)->explored, position, seconds);
}

const tr_strategy tr_strategy_genetic = {.name = "genetic",
                                         .usual_trials = TR_ADAPTIVE_TRIALS,
                                         .adaptive = true,
                                         .open = open_breeder,
                                         .propose = propose,
                                         .observe = observe,
                                         .close = close_breeder};
