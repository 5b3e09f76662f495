/* A search strategy proposes configs. It sees only indices and costs, never shapes. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/error.h"

/** Gives seconds for the config with this index. */
typedef tr_status tr_cost_function(const void *context, uint64_t index, double *seconds,
                                   tr_error *err);

/** It must outlive the search. Configs are named by their position in `legal`. */
typedef struct {
    const uint64_t *legal; /* In rising order; not empty. */
    size_t count;
    uint64_t seed;
    uint64_t trials; /* The user's limit; 0 for none. */
    tr_cost_function *lower_bound, *estimate;
    size_t shortlist; /* The most configs to estimate before choosing the next; 0 for any. */
    const void *context;
} tr_search_input;

/** `position` when a strategy has nothing to propose. */
#define TR_NO_PROPOSAL SIZE_MAX
#define TR_FAILED_COST (-1.0)

typedef struct {
    const char *name;
    uint32_t usual_trials; /* The most that it proposes without a limit from the user; 0 for all. */
    tr_status (*open)(const tr_search_input *input, void **self, tr_error *err);
    /** Never proposes a position twice. After TR_NO_PROPOSAL it is asked again with each result. */
    tr_status (*propose)(void *self, size_t *position, tr_error *err);
    /** Gives the time of a config that it proposed, or TR_FAILED_COST. May be NULL. */
    void (*observe)(void *self, size_t position, double seconds);
    void (*close)(void *self);
} tr_strategy;

extern const tr_strategy tr_strategy_model, tr_strategy_random, tr_strategy_grid;

tr_status tr_strategy_find(const char *name, const tr_strategy **strategy, tr_error *err);
