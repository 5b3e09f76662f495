/* Whatever dies in a farm, each config ends up in the log exactly once. */
#include <signal.h>
#include <unistd.h>

#include "tests/support/farm_checks.h"

#define TUNE "tune " SMALL " -d farm:k --tuner grid --log log"

enum { LEGAL = 68 };

static pid_t workers[4];

static lab_server open_farm(size_t count, const char *habit) {
    const lab_server server = open_lab(JETSTREAM);
    for (size_t i = 0; i < count; i++)
        workers[i] = lab_start_worker("k", habit, NULL);
    assert_ok(lab_await_workers("k", count, &err));
    return server;
}

/* Returns once the first worker is stuck in a trial and the other has done all the rest. */
static pid_t tune_until_one_trial_is_left(void) {
    write_text("hold", "");
    write_text(format("hold.%d", workers[0]), "");
    const pid_t tuner = start_in_lab(TUNE, "tuner.log");
    await_text("runs", "\n", 2);
    unlink("hold");
    await_text("log.trials", "\n", LEGAL - 1);
    return tuner;
}

static long first_index_of(pid_t worker) {
    const char *own = format("%d 128 ", worker);
    return strtol(strstr(read_text("runs"), own) + strlen(own), NULL, 10);
}

/* A server that was slow can deliver other jobs twice, so tests count the one that they hold. */
static size_t count_runs_of(long index) {
    return count_in_file("runs", format(" 128 %ld\n", index));
}

static void assert_finishes(pid_t tuner) {
    if (lab_end(tuner, 0) != 0) stop("%s", read_text("tuner.log"));
    assert_each_once("log.trials", LEGAL, 0);
}

static void a_worker_is_killed_in_a_trial(void **state) {
    (void)state;
    open_farm(2, NULL);
    const pid_t tuner = tune_until_one_trial_is_left();
    lab_end(workers[0], SIGKILL);
    assert_finishes(tuner);
    assert_int_equal(count_runs_of(first_index_of(workers[0])), 2);
}

static void a_worker_is_told_to_stop_in_a_trial(void **state) {
    (void)state;
    open_farm(2, NULL);
    const pid_t tuner = tune_until_one_trial_is_left();
    assert_int_equal(lab_end(workers[0], SIGTERM), 0);
    assert_finishes(tuner);
    assert_contains(read_text("tuner.log"), "gave its job back");
}

static void a_long_trial_is_not_given_to_another(void **state) {
    (void)state;
    open_farm(2, NULL);
    const pid_t tuner = tune_until_one_trial_is_left();
    sleep(9); /* Two leases. */
    unlink(format("hold.%d", workers[0]));
    assert_finishes(tuner);
    assert_int_equal(count_runs_of(first_index_of(workers[0])), 1);
}

/* Both the stopped worker and its stand-in report the same job while the tuner is listening. */
static void a_worker_is_stopped_and_continued(void **state) {
    (void)state;
    open_farm(2, "sleep=100");
    write_text(format("hold.%d", workers[0]), "");
    const pid_t tuner =
        start_in_lab("tune " LARGER " -d farm:k --tuner grid --trials 100 --log log", "tuner.log");
    const char *own = format("%d 128 ", workers[0]);
    await_text("runs", own, 1);
    kill(workers[0], SIGSTOP);
    const long index = first_index_of(workers[0]);
    await_text("log.trials", format("\"index\": %ld,", index), 1);
    unlink(format("hold.%d", workers[0]));
    kill(workers[0], SIGCONT);
    assert_int_equal(lab_end(tuner, 0), 0);
    assert_each_once("log.trials", 100, 0);
    assert_int_equal(count_runs_of(index), 2);
    require(count_in_file("runs", own) > 1);
}

static void the_server_is_restarted_twice(void **state) {
    (void)state;
    lab_server server = open_farm(2, "sleep=40");
    const pid_t tuner = start_in_lab(TUNE, "tuner.log");
    await_text("log.trials", "\n", 10);
    lab_end(server.pid, SIGKILL);
    await_text("tuner.log", "has no server", 1);
    assert_ok(lab_start_server(&server, JETSTREAM, &err));
    await_text("log.trials", "\n", 35);
    lab_end(server.pid, SIGTERM);
    assert_ok(lab_start_server(&server, JETSTREAM, &err));
    assert_finishes(tuner);
    assert_ok(lab_await_workers("k", 2, &err));
}

static void the_tuner_is_killed_and_resumed(void **state) {
    (void)state;
    open_farm(2, "sleep=20");
    const pid_t first = start_in_lab(TUNE, "tuner.log");
    await_text("log.trials", "\n", 20);
    lab_end(first, SIGKILL);
    assert_finishes(start_in_lab(TUNE, "tuner.log"));
    require(count_in_file("runs", "\n") < LEGAL + 10);
}

static void the_jobs_of_a_dead_tuner_expire(void **state) {
    (void)state;
    open_farm(1, NULL);
    write_text("hold", "");
    const pid_t tuner = start_in_lab(TUNE, "tuner.log");
    await_text("runs", "\n", 1);
    await_status(0, "backlog", false);
    lab_end(tuner, SIGKILL);
    const char *status = await_status(0, "busy", true);
    require(number_at(status, 0, "backlog") == 0 && number_at(status, 0, "tuners") == 0);
    unlink("hold");
    tilerig(0, "run " LARGER " -d farm:k");
    assert_int_equal(count_in_file("runs", "\n"), 2);
}

static const struct deadly {
    const char *name, *habit, *cause;
    size_t workers;
} deadly_jobs[] = {{"a job kills the device's process three times", "crash=1", "signal 9", 1},
                   {"a job kills three whole workers", "slay=1", "fell silent", 4}};

static void a_deadly_job_becomes_a_failed_record(void **state) {
    const struct deadly *job = *state;
    open_farm(job->workers, job->habit);
    tilerig(0, TUNE);
    assert_each_once("log.trials", LEGAL, 1);
    assert_contains(read_text("log.trials"), "killed its worker 3 times");
    assert_contains(read_text("log.trials"), job->cause);
    assert_int_equal(count_in_file("runs", " 128 1\n"), 3);
    assert_int_equal(number_at(tilerig(0, TUNE " --json").out, 0, "trials"), 0);
}

static void a_hang_costs_one_trial(void **state) {
    (void)state;
    open_farm(1, "hang=1");
    tilerig(0, TUNE " --timeout 3");
    assert_each_once("log.trials", LEGAL, 1);
    assert_contains(read_text("log.trials"), "timed out");
    assert_int_equal(count_in_file("runs", " 128 1\n"), 1);
}

static void an_unplugged_board_leaves_no_record(void **state) {
    (void)state;
    open_farm(1, "unplug=1");
    const pid_t tuner = start_in_lab(TUNE, "tuner.log");
    assert_int_equal(lab_end(workers[0], 0), 1);
    await_text("tuner.log", "has no worker", 1);
    lab_start_worker("k", NULL, NULL);
    assert_finishes(tuner);
    assert_contains(read_text("tuner.log"), "the board was unplugged");
}

static void a_refused_job_fails_one_row_of_run_but_leaves_no_record(void **state) {
    (void)state;
    open_farm(1, "refuse=128");
    const char *rows =
        tilerig(1, "run " SMALL " dense:in_channels=32,out_channels=32 -d farm:k --json --junit j")
            .out;
    assert_contains(text_at(rows, 0, "error"), "no room for the tensors");
    require(!number_at(rows, 0, "correct") && number_at(rows, 1, "correct"));
    assert_contains(read_text("j"), "tests=\"2\" failures=\"1\"");
    assert_contains(tilerig(1, TUNE).err, "no room for the tensors");
    assert_int_equal(count_in_file("log.trials", "\n"), 0);
}

int main(void) {
    ADD_LONG(a_worker_is_killed_in_a_trial);
    ADD(a_worker_is_told_to_stop_in_a_trial);
    ADD_LONG(a_long_trial_is_not_given_to_another);
    ADD_LONG(a_worker_is_stopped_and_continued);
    ADD_LONG(the_server_is_restarted_twice);
    ADD(the_tuner_is_killed_and_resumed);
    ADD_LONG(the_jobs_of_a_dead_tuner_expire);
    ADD_LONG_ROWS(a_deadly_job_becomes_a_failed_record, deadly_jobs, 1);
    ADD(a_hang_costs_one_trial);
    ADD_LONG(an_unplugged_board_leaves_no_record);
    ADD(a_refused_job_fails_one_row_of_run_but_leaves_no_record);
    return run_farm_tests();
}
