#include "tests/support/replay.h"

#include <stdlib.h>

#include "base/sort.h"

tr_status replay_search(const tr_strategy *strategy, const tr_search_input *input,
                        const double *costs, double goal, uint64_t *trials, tr_error *err) {
    void *search;
    TR_TRY(strategy->open(input, &search, err));
    tr_status status;
    size_t position;
    *trials = 0;
    while (!(status = strategy->propose(search, &position, err)) && position != TR_NO_PROPOSAL) {
        ++*trials;
        if (costs[position] > 0 && costs[position] <= goal) break;
        if (strategy->observe) strategy->observe(search, position, costs[position]);
    }
    strategy->close(search);
    return status;
}

tr_status replay_median(const tr_strategy *strategy, tr_search_input input, const double *costs,
                        double goal, uint32_t seeds, double *median, tr_error *err) {
    uint64_t trials[64] = {0};
    for (uint32_t i = 0; i < seeds; i++) {
        input.seed = i + 1;
        TR_TRY(replay_search(strategy, &input, costs, goal, &trials[i], err));
    }
    tr_sort_counts(trials, seeds);
    const uint64_t lower = trials[(seeds - 1) / 2], upper = trials[seeds / 2];
    *median = (double)(lower + upper) / 2;
    return TR_OK;
}
