#include "tuner/search/strategy.h"

#include <strings.h>

#include "base/buffer.h"
#include "base/known_names.h"

static const tr_strategy *const strategies[] = {
    &tr_strategy_model,   &tr_strategy_random, &tr_strategy_grid,     &tr_strategy_hillclimb,
    &tr_strategy_genetic, &tr_strategy_xgb,    &tr_strategy_evolution};

const tr_strategy *tr_strategy_at(size_t index) {
    return index < TR_COUNT(strategies) ? strategies[index] : NULL;
}

tr_status tr_strategy_find(const char *name, const tr_strategy **strategy, tr_error *err) {
    for (size_t i = 0; i < TR_COUNT(strategies); i++) {
        *strategy = strategies[i];
        if (strcasecmp(name, strategies[i]->name) == 0)
            return strategies[i]->probe ? strategies[i]->probe(err) : TR_OK;
    }
    tr_known_names known = {.typed = name};
    for (size_t i = 0; i < TR_COUNT(strategies); i++)
        tr_known_add(&known, strategies[i]->name);
    return tr_known_refuse(&known, "tuner", err);
}

const tr_strategy *tr_strategy_default(const tr_target *target, const tr_notes *notes) {
    if (tr_target_is_accelerator(target)) return &tr_strategy_model;
    tr_error lack;
    if (tr_strategy_xgb.probe(&lack) == TR_OK) return &tr_strategy_xgb;
    tr_note(notes, "%s; %s runs in its place", lack.text, tr_strategy_hillclimb.name);
    return &tr_strategy_hillclimb;
}
