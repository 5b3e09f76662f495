/* A steady-state genetic search. The population is the fastest configs so far, so each result can
 * breed at once, and no worker waits for a generation to end. */
#include <stdlib.h>

#include "base/arith.h"
#include "tuner/search/explored.h"

enum { USUAL_POPULATION = 16 };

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

static size_t breed(tr_explored *explored) {
    size_t population[TR_MAX_POPULATION];
    const size_t size = tr_explored_leaders(explored, population, population_size(explored));
    return tr_explored_breed(explored, population, (uint32_t)size);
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
