/* The adaptive strategies, on a made-up space whose costs are a smooth bowl with holes. */
#include <math.h>

#include "tests/support/check.h"
#include "tests/support/replay.h"

enum { SIDE = 8, KNOBS = 4, SIZE = SIDE * SIDE * SIDE * SIDE, SEEDS = 9 };

static const struct row {
    const char *name;
    const tr_strategy *strategy;
} rows[] = {{"hillclimb", &tr_strategy_hillclimb},
            {"genetic", &tr_strategy_genetic},
            {"xgb", &tr_strategy_xgb},
            {"evolution", &tr_strategy_evolution}};

static tr_space space;
static uint64_t legal[SIZE];
static double costs[SIZE];
static const double goal = 1.05;

static double bowl(uint64_t index) {
    static const double bottom[KNOBS] = {2, 7, 5, 3};
    const tr_config config = tr_space_config(&space, index);
    double cost = 1;
    for (uint32_t k = 0; k < KNOBS; k++)
        cost += 0.06 * pow(config.values[k] - bottom[k], 2);
    return cost;
}

/* Every seventh config is illegal and every eleventh fails, but not the best. */
static tr_search_input make_input(const tr_strategy *strategy, size_t most) {
    static const char *const names[KNOBS] = {"a", "b", "c", "d"};
    if (strategy->probe && strategy->probe(&err)) skip();
    space = (tr_space){0};
    for (uint32_t k = 0; k < KNOBS; k++)
        tr_space_add_choices(&space, names[k], (uint32_t[]){1, 2, 3, 4, 5, 6, 7, 8}, SIDE);
    size_t count = 0;
    for (uint64_t index = 0; index < SIZE && count < most; index++) {
        if (index % 7 == 0 && bowl(index) > goal) continue;
        costs[count] = index % 11 == 0 && bowl(index) > goal ? TR_FAILED_COST : bowl(index);
        legal[count++] = index;
    }
    return (tr_search_input){.space = &space, .legal = legal, .count = count, .seed = 1};
}

static double median_trials(const tr_strategy *strategy, tr_search_input input) {
    double median;
    assert_ok(replay_median(strategy, input, costs, goal, SEEDS, &median, &err));
    return median;
}

static void needs_a_tenth_of_random_trials(void **state) {
    const tr_strategy *strategy = ((const struct row *)*state)->strategy;
    const tr_search_input input = make_input(strategy, SIZE);
    require(median_trials(strategy, input) < (double)input.count / 2 / 10);
}

/* Results come five proposals late, as with several workers. */
static void assert_covers_once(const tr_strategy *strategy, const tr_search_input *input,
                               size_t failing) {
    enum { LAG = 5 };
    size_t proposed[SIZE + 1], count = 0, wanted = 0;
    bool seen[SIZE] = {false};
    for (size_t position = 0; position < input->count; position++) {
        seen[position] = input->known && input->known[position] != TR_UNTRIED_COST;
        wanted += !seen[position];
    }
    void *search;
    assert_ok(strategy->open(input, &search, &err));
    for (;; count++) {
        assert_ok(strategy->propose(search, &proposed[count], &err));
        if (proposed[count] == TR_NO_PROPOSAL) break;
        require(!seen[proposed[count]]);
        seen[proposed[count]] = true;
        if (count < LAG) continue;
        const size_t done = proposed[count - LAG];
        strategy->observe(search, done, count - LAG < failing ? TR_FAILED_COST : costs[done]);
    }
    strategy->close(search);
    assert_int_equal(count, wanted);
}

static void explores_on_after_128_failures_and_stops_at_the_end(void **state) {
    const tr_strategy *strategy = ((const struct row *)*state)->strategy;
    static const size_t sizes[] = {1, 2, 40, 200};
    for (size_t i = 0; i < TR_COUNT(sizes); i++) {
        const tr_search_input input = make_input(strategy, sizes[i]);
        assert_covers_once(strategy, &input, 128);
        assert_covers_once(strategy, &input, 0);
    }
}

static void starts_from_known_trials_and_repeats_none(void **state) {
    const tr_strategy *strategy = ((const struct row *)*state)->strategy;
    static double known[SIZE];
    tr_search_input input = make_input(strategy, SIZE);
    const double from_nothing = median_trials(strategy, input);
    for (size_t position = 0; position < input.count; position++)
        known[position] = position % 13 == 0 && costs[position] > goal ? costs[position] : 0;
    input.known = known;
    require(median_trials(strategy, input) < from_nothing);
    input.count = 100;
    assert_covers_once(strategy, &input, 0);
}

static tr_status guess_well(const void *context, uint64_t index, double *seconds, tr_error *why) {
    (void)context, (void)why;
    *seconds = bowl(index);
    return TR_OK;
}

static tr_status guess_backwards(const void *context, uint64_t index, double *seconds,
                                 tr_error *why) {
    (void)context, (void)why;
    *seconds = 1 / bowl(index);
    return TR_OK;
}

static void tries_the_best_guess_first_and_survives_a_bad_one(void **state) {
    const tr_strategy *strategy = ((const struct row *)*state)->strategy;
    tr_search_input input = make_input(strategy, SIZE);
    input.guess = guess_well;
    require(median_trials(strategy, input) == 1);
    input.guess = guess_backwards;
    require(median_trials(strategy, input) < (double)input.count / 2 / 10);
}

static uint32_t knob_features(const void *context, uint64_t index, float *values) {
    (void)context;
    const tr_config config = tr_space_config(&space, index);
    for (uint32_t k = 0; k < KNOBS; k++)
        values[k] = (float)config.values[k];
    return KNOBS;
}

static void xgb_learns_from_other_workloads(void **state) {
    (void)state;
    static tr_past_trial past[600];
    tr_search_input input = make_input(&tr_strategy_xgb, SIZE);
    input.features = knob_features;
    const double alone = median_trials(&tr_strategy_xgb, input);
    for (size_t i = 0; i < TR_COUNT(past); i++) {
        const uint64_t index = i * 2654435761U % SIZE, workload = i % 2;
        past[i] = (tr_past_trial){
            .workload = workload, .guess = 1, .seconds = bowl(index) * (workload ? 1000 : 1)};
        knob_features(NULL, index, past[i].features);
    }
    input.past = past;
    input.past_count = TR_COUNT(past);
    require(median_trials(&tr_strategy_xgb, input) < alone / 2);
}

int main(void) {
    static char names[TR_COUNT(rows)][4][96];
    for (size_t i = 0; i < TR_COUNT(rows); i++) {
        size_t added = 0;
#define ADD_FOR_ROW(test)                                                         \
    snprintf(names[i][added], sizeof names[i][added], "%s " #test, rows[i].name); \
    add_test(names[i][added++], test, &rows[i])
        ADD_FOR_ROW(needs_a_tenth_of_random_trials);
        ADD_FOR_ROW(explores_on_after_128_failures_and_stops_at_the_end);
        ADD_FOR_ROW(starts_from_known_trials_and_repeats_none);
        ADD_FOR_ROW(tries_the_best_guess_first_and_survives_a_bad_one);
    }
    ADD_LONG(xgb_learns_from_other_workloads);
    return run_added_tests();
}
