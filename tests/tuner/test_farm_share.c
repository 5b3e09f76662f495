/* Workers' choices of tuner, played out on a clock of the test's own. */
#include <math.h>

#include "tests/support/check.h"
#include "tuner/farm/share.h"

enum { MOST_WORKERS = 64, MOST_TUNERS = 3, SECONDS = 4000 };

static const struct farm {
    const char *name;
    size_t workers, tuners;
    double trial[MOST_TUNERS], load[MOST_TUNERS];
    double most_loading; /* Of the workers' time. */
} farms[] = {{"one worker", 1, 2, {0.1, 0.1}, {1, 1}, 0.1},
             {"unequal trials", 1, 2, {10, 0.1}, {0, 0}, 0},
             {"unequal uploads", 1, 2, {0.1, 0.1}, {5, 0.01}, 0.1},
             {"a worker each", 2, 2, {0.1, 0.3}, {2, 2}, 0.002},
             {"an odd worker", 3, 2, {0.5, 0.2}, {1, 1}, 0.1},
             {"fewer workers than tuners", 2, 3, {0.5, 0.2, 1}, {1, 1, 1}, 0.1},
             {"many workers", 64, 2, {0.5, 4}, {1, 1}, 0.002}};

static void tuners_get_equal_time_and_uploads_little(void **state) {
    const struct farm *farm = *state;
    tr_share shares[MOST_WORKERS] = {0};
    double free_at[MOST_WORKERS] = {0}, served[MOST_TUNERS] = {0}, loading = 0;
    for (;;) {
        size_t next = 0;
        for (size_t i = 0; i < farm->workers; i++)
            if (free_at[i] < free_at[next]) next = i;
        if (free_at[next] > SECONDS) break;
        tr_buffer queues = {0};
        for (size_t tuner = 0; tuner < farm->tuners; tuner++) {
            tr_queue_state queue = {
                .name = {{(char)('a' + tuner)}}, .tensors = tuner + 1, .waiting = 1};
            for (size_t i = 0; i < farm->workers; i++)
                queue.running += i != next && *shares[i].current.text == *queue.name.text;
            tr_buffer_append(&queues, &queue, sizeof queue);
        }
        tr_share_update(&shares[next], &queues);
        const size_t tuner = (size_t)(*shares[next].current.text - 'a');
        const double load = shares[next].held == tuner + 1 ? 0 : farm->load[tuner];
        tr_share_charge(&shares[next], tuner + 1, load + farm->trial[tuner], farm->trial[tuner]);
        free_at[next] += load + farm->trial[tuner];
        served[tuner] += load + farm->trial[tuner];
        loading += load;
    }
    const double all = (double)farm->workers * SECONDS;
    for (size_t i = 0; i < farm->workers; i++)
        tr_buffer_free(&shares[i].queues);
    for (size_t tuner = 0; tuner < farm->tuners; tuner++)
        if (fabs(served[tuner] / all * (double)farm->tuners - 1) > 0.1)
            stop("tuner %zu got %.3f of the time", tuner, served[tuner] / all);
    if (loading / all > farm->most_loading) stop("uploads took %.4f of the time", loading / all);
}

static void an_idle_worker_prefers_the_tensors_that_it_holds(void **state) {
    (void)state;
    for (uint64_t held = 1; held <= 2; held++) {
        const tr_queue_state states[] = {
            {{"1"}, 1, .waiting = 1}, {{"2"}, 2, .waiting = 1}, {{"3"}, held, .waiting = 0}};
        tr_share share = {.held = held};
        tr_buffer queues = {0};
        tr_buffer_append(&queues, states, sizeof states);
        tr_share_update(&share, &queues);
        tr_buffer_free(&share.queues);
        assert_int_equal(atoi(share.current.text), held);
    }
}

static char choose(tr_share *share, uint64_t waiting_for_first) {
    const tr_queue_state states[] = {{{"1"}, 1, .waiting = waiting_for_first},
                                     {{"2"}, 2, .waiting = 1}};
    tr_buffer queues = {0};
    tr_buffer_append(&queues, states, sizeof states);
    tr_share_update(share, &queues);
    return *share->current.text;
}

static void a_tuner_with_one_job_at_a_time_keeps_its_turn_unless_it_pauses(void **state) {
    (void)state;
    tr_share share = {.held = 1};
    assert_int_equal(choose(&share, 1), '1');
    for (int job = 0; job < 3; job++) {
        tr_share_charge(&share, 1, 0.1, 0.1);
        assert_int_equal(choose(&share, 0), '1');
    }
    assert_int_equal(choose(&share, 0), '2');
    tr_buffer_free(&share.queues);
}

int main(void) {
    ADD_ROWS(tuners_get_equal_time_and_uploads_little, farms);
    ADD(an_idle_worker_prefers_the_tensors_that_it_holds);
    ADD(a_tuner_with_one_job_at_a_time_keeps_its_turn_unless_it_pauses);
    return run_added_tests();
}
