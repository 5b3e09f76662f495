/* The model tuner on made-up costs. Config i is estimated at 100 + (37 i mod 1000) / 10. */
#include <math.h>

#include "tests/support/check.h"
#include "tuner/search/strategy.h"

enum { COUNT = 1000 };
static size_t estimates_made;

static double cost_of(uint64_t index) {
    return 100 + (double)(37 * index % COUNT) / 10;
}

static tr_status lower_bound(const void *context, uint64_t index, double *seconds, tr_error *why) {
    (void)context, (void)why;
    *seconds = cost_of(index) - (double)(index % 3);
    return TR_OK;
}

static tr_status estimate(const void *context, uint64_t index, double *seconds, tr_error *why) {
    (void)context, (void)why;
    estimates_made++;
    *seconds = cost_of(index);
    return TR_OK;
}

static const struct device {
    const char *name;
    double scale, noise;
    uint32_t failures; /* Of the first trials. */
    uint64_t limit, fewest, most;
} devices[] = {
    {"an exact model needs the first few", 1, 0, 0, 0, 3, 3},
    {"so does one that is off by a factor", 1.5, 0, 0, 0, 3, 3},
    {"a small error needs some more", 1, 0.004, 0, 0, 4, 20},
    {"a large error needs all 32", 1, 0.2, 0, 0, 32, 32},
    {"or as many as the user allows", 1, 0.2, 0, 50, 50, 50},
    {"failures do not count as results", 1, 0, 5, 0, 8, 8},
    {"the space can run out", 1, 0, COUNT, 5000, COUNT, COUNT},
};

/* With idle workers to spare, which must not tempt it. */
static void measures_until_stable(void **state) {
    const struct device *device = *state;
    uint64_t legal[COUNT];
    size_t proposed[COUNT + 1], started = 0;
    bool seen[COUNT] = {false};
    for (size_t i = 0; i < COUNT; i++)
        legal[i] = i;
    const tr_search_input input = {.legal = legal,
                                   .count = COUNT,
                                   .trials = device->limit,
                                   .lower_bound = lower_bound,
                                   .estimate = estimate};
    void *search;
    estimates_made = 0;
    assert_ok(tr_strategy_model.open(&input, &search, &err));
    for (size_t finished = 0;; finished++) {
        for (;; started++) {
            assert_ok(tr_strategy_model.propose(search, &proposed[started], &err));
            if (proposed[started] == TR_NO_PROPOSAL) break;
            require(!seen[proposed[started]]);
            seen[proposed[started]] = true;
            require(fabs(cost_of(proposed[started]) / (100 + (double)started / 10) - 1) < 0.005);
        }
        if (finished == started) break;
        const double noise = 1 + device->noise * sin(2.0 * (double)finished);
        tr_strategy_model.observe(search, proposed[finished],
                                  finished < device->failures
                                      ? TR_FAILED_COST
                                      : cost_of(proposed[finished]) * device->scale * noise);
    }
    tr_strategy_model.close(search);
    assert_in_range(started, device->fewest, device->most);
    assert_in_range(estimates_made, started, started + 30);
}

int main(void) {
    ADD_ROWS(measures_until_stable, devices);
    return run_added_tests();
}
