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
    tr_cost_function *lower_bound, *estimate;
    const void *context;
} tr_search_input;

/** `position` when a strategy has nothing to propose. */
#define TR_NO_PROPOSAL SIZE_MAX

typedef struct {
    const char *name;
    tr_status (*open)(const tr_search_input *input, void **self, tr_error *err);
    /** Never proposes a position twice. */
    tr_status (*propose)(void *self, size_t *position, tr_error *err);
    void (*close)(void *self);
} tr_strategy;

extern const tr_strategy tr_strategy_random, tr_strategy_grid;

tr_status tr_strategy_find(const char *name, const tr_strategy **strategy, tr_error *err);
