/* How many runs a trial makes. */
#include "tests/support/machines.h"
#include "tuner/measure/trial.h"

static const tr_problem *problem;
static uint32_t runs;

static tr_status build(void *self, const tr_config *config, tr_error *error) {
    (void)self, (void)config, (void)error;
    return TR_OK;
}

static tr_status run_in_3_ms(void *self, tr_tensor *output, tr_timing *timing, tr_error *error) {
    (void)self, (void)error;
    *output = problem->tensors[TR_OUTPUT];
    *timing = (tr_timing){.seconds = 0.003};
    runs++;
    return TR_OK;
}

static const struct row {
    const char *name;
    bool host_timed;
    tr_repeats asked;
    uint32_t runs;
} rows[] = {{"counted cycles need one run", false, {0, 0, 0}, 1},
            {"and no minimum time", false, {2, 0, 100}, 2},
            {"the host's clock needs 5 runs 3 times", true, {0, 0, 0}, 15},
            {"unless fewer are asked for", true, {1, 2, 0}, 2},
            {"a minimum time adds runs to each cost", true, {0, 0, 100}, 3 * 34},
            {"and takes none away", true, {0, 1, 1}, 5}};

static void check_row(void **state) {
    const struct row *row = *state;
    const tr_hw hw = tr_hw_default();
    tr_task task = make_task("dense:in_channels=16,out_channels=16", "sim", &hw, false);
    task.target.host_timed = row->host_timed;
    tr_problem made = {0};
    assert_ok(tr_problem_make(&task.workload, 1, (const char *[]){NULL, NULL, NULL}, &made, &err));
    problem = &made;
    runs = 0;
    const tr_device device = {.backend = &(tr_backend){.build = build, .run = run_in_3_ms}};
    const tr_config config = tr_space_config(&task.space, 0);
    tr_tensor output;
    tr_trial trial;
    tr_trial_run(&device, &task, &made, &config, row->asked, &output, &trial);
    assert_int_equal(trial.error_number, TR_TRIAL_OK);
    assert_int_equal(runs, row->runs);
    require(tr_trial_seconds(&trial) == 0.003);
    problem = NULL;
    tr_problem_free(&made);
}

int main(void) {
    ADD_ROWS(check_row, rows);
    return run_added_tests();
}
