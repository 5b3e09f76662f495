#include <signal.h>
#include <unistd.h>

#include "base/file.h"
#include "tests/support/program.h"

static void assert_no_repeats(const char *path) {
    const char *trials = read_text(path);
    for (size_t line = 0; line < count_lines(path); line++)
        assert_int_equal(count_parts(trials, text_at(trials, line, "config.code_hash")), 1);
}

static void covers_the_legal_space_and_picks_the_best(void **state) {
    (void)state;
    const outcome tuned = tilerig(0, "tune lstm --tuner random --json");
    const char *trials = read_text("rtl.dense.log.trials"), *best = read_text("rtl.dense.log");
    assert_contains(tuned.err, "[Task 2/2] lstm.dense.4");
    size_t line = 0;
    for (size_t task = 0; task < 2; task++) {
        const double legal = number_at(tuned.out, task, "legal");
        require(number_at(tuned.out, task, "trials") == legal);
        assert_int_equal(number_at(tuned.out, task, "upstream_space"), task ? 120 : 40);
        assert_int_equal(number_at(tuned.out, task, "failed"), 0);
        const double cycles = number_at(tuned.out, task, "best.cycles");
        for (int i = 0; i < (int)legal; i++)
            require(number_at(trials, line++, "tilerig.cycles") >= cycles);
        require(number_at(best, task, "result.0.0") == cycles / 100e6);
    }
    assert_int_equal(count_lines("rtl.dense.log.trials"), line);
    assert_no_repeats("rtl.dense.log.trials");
    assert_contains(best,
                    "{\"input\": [\"ext_dev -keys=tilerig -model=tilerig-rtl_1x16_i8w8a32_15_"
                    "15_18_17\", \"dense_packed.vta\", [[\"TENSOR\", [1, 16, 1, 16], \"int8\"]");
    assert_contains(best,
                    "\"entity\": [[\"tile_b\", \"sp\", [-1, 1]], [\"tile_ci\", \"sp\", [-1, ");
    assert_contains(best, "\"version\": 0.2, ");

    const outcome again = tilerig(0, "tune lstm --tuner random --json");
    assert_int_equal(number_at(again.out, 1, "trials"), 0);
    assert_string_equal(read_text("rtl.dense.log"), best);
    const outcome ran = tilerig(0, "run rtl.dense.log --log rtl.dense.log --json");
    require(number_at(ran.out, 1, "cycles") == number_at(tuned.out, 1, "best.cycles"));
    assert_string_equal(ran.err, "");
}

static const char *order_of_trials(const char *options) {
    tilerig(0, format("tune lstm.dense.4 -d sim -j 1 --trials 6 --fresh --log l %s", options));
    const char *order = "";
    for (size_t line = 0; line < count_lines("l.trials"); line++)
        order = format("%s %.0f", order, number_at(read_text("l.trials"), line, "config.index"));
    return order;
}

static void the_seed_decides_the_order(void **state) {
    (void)state;
    const char *first = order_of_trials("--tuner random --seed 1");
    assert_string_equal(order_of_trials("--tuner random --seed 1"), first);
    assert_string_not_equal(order_of_trials("--tuner random --seed 2"), first);
    assert_string_equal(order_of_trials("--tuner grid"), " 0 1 2 3 4 5");
    require(count_lines("l.trials.3.old") == 6 && count_lines("l.1.old") == 1);
}

static void the_model_tuner_finds_the_best_in_a_few_trials(void **state) {
    (void)state;
#define LAYER "conv2d:height=5,width=6,in_channels=48,out_channels=80,kernel=3,pad=1 --json"
    const char *tuned = tilerig(0, "tune " LAYER " -j 8").out;
    const char *all = tilerig(0, "tune " LAYER " --tuner grid -d sim").out;
    assert_in_range(number_at(tuned, 0, "trials"), 1, 5);
    require(number_at(tuned, 0, "best.cycles") < 1.01 * number_at(all, 0, "best.cycles"));
    assert_int_equal(number_at(tilerig(0, "tune " LAYER).out, 0, "trials"), 0);
    assert_in_range(number_at(tilerig(0, "tune " LAYER " --back-pressure 60").out, 0, "trials"), 6,
                    32);
}

static void a_resumed_wrong_result_still_fails_and_leaves_the_log(void **state) {
    (void)state;
    static const char command[] = "tune lstm.dense.1 -d sim --trials 1 --log l";
    tilerig(0, command);
    char *trial = read_text("l.trials"), *error_number = strstr(trial, "], 0, ");
    require(error_number);
    error_number[3] = '5';
    write_text("l.trials", trial);
    assert_contains(tilerig(1, command).err, "1 of the resumed trials failed");
    assert_string_equal(read_text("l"), "");
}

static void a_longer_time_limit_tries_again(void **state) {
    (void)state;
    static const char command[] = "tune resnet-18.C2 --trials 1 --json";
    assert_contains(tilerig(1, format("%s --timeout 0.001", command)).err, "error 7");
    assert_int_equal(number_at(tilerig(1, format("%s --timeout 0.001", command)).out, 0, "trials"),
                     0);
    assert_int_equal(number_at(tilerig(0, command).out, 0, "trials"), 1);
}

static void stops_early_without_a_new_best(void **state) {
    (void)state;
    tilerig(0, "tune lstm.dense.4 -d sim -j 1 --tuner random --early-stopping 9 --log l");
    const size_t count = count_lines("l.trials");
    require(number_at(read_text("l.trials"), count - 10, "tilerig.cycles") ==
            number_at(read_text("l"), 0, "tilerig.cycles"));
}

static const struct stop {
    const char *name;
    int signal;
    bool tears;
} stops[] = {{"Ctrl-C", SIGINT, false}, {"kill -9 in mid-line", SIGKILL, true}};

static void resumes_after(void **state) {
    static const char command[] =
        "tune conv2d:height=12,width=12,in_channels=64,out_channels=64,kernel=3 --tuner random "
        "--trials 100 --log l --json";
    const struct stop *row = *state;
    const pid_t pid = start_tilerig(command);
    for (int waits = 0; count_lines("l.trials") < 20 && waits < 60000; waits++)
        usleep(5000);
    kill(pid, row->signal);
    assert_int_equal(await_tilerig(pid).status, 128 + row->signal);
    char *kept = read_text("l.trials");
    if (row->tears) kept[strlen(kept) - 200] = '\0';
    write_text("l.trials", kept);
    const size_t finished = count_lines("l.trials");
    const outcome resumed = tilerig(0, command);
    if (row->tears) assert_contains(resumed.err, format("l.trials:%zu: ", finished + 1));
    assert_int_equal(number_at(resumed.out, 0, "trials"), 100 - finished);
    assert_int_equal(count_lines("l.trials"), 100);
    assert_memory_equal(read_text("l.trials"), kept, strrchr(kept, '\n') - kept);
    assert_no_repeats("l.trials");
}

static void one_device_tunes_task_after_task(void **state) {
    (void)state;
    tilerig(0, "tune resnet-18.C10 resnet-18.C9 -j 1 --tuner random --trials 1");
    const char *ran = tilerig(0, "run resnet-18.C10 resnet-18.C9 --log rtl.conv2d.log --json").out;
    assert_int_equal(count_parts(ran, "\"correct\": true"), 2);
    assert_int_equal(count_parts(ran, "\"source\": \"log\""), 2);
}

static void other_models_and_lines_survive_a_pick(void **state) {
    (void)state;
    static const char *const variants[] = {"-d sim", "-d sim --hw ultra96", "-d sim --portable",
                                           "-d rtl"};
    write_text("l", "# my notes\n");
    const char *after_first_pass = NULL;
    for (size_t i = 0; i < 2 * TR_COUNT(variants); i++) {
        if (i == TR_COUNT(variants)) after_first_pass = read_text("l");
        tilerig(0, format("tune lstm.dense.1 --trials 3 --log l %s", variants[i % 4]));
    }
    assert_int_equal(count_lines("l"), 5);
    assert_contains(read_text("l"), "# my notes\n");
    assert_string_equal(read_text("l"), after_first_pass);
}

static void an_older_build_never_wins(void **state) {
    (void)state;
    static const char command[] = "tune lstm.dense.1 -d sim --tuner grid --log l --json --trials";
    tilerig(0, format("%s 30", command));
    const double fast = number_at(read_text("l"), 0, "tilerig.cycles");
    for (const char *path = "l"; path; path = path[1] ? NULL : "l.trials") {
        char *text = read_text(path);
        for (char *at = text; (at = strstr(at, "code_hash\": \"")); at++)
            at[strlen("code_hash\": \"")] = 'x';
        write_text(path, text);
    }
    assert_contains(tilerig(0, "run lstm.dense.1 -d sim --log l").err, "older build");
    assert_int_equal(number_at(tilerig(0, format("%s 1", command)).out, 0, "trials"), 1);
    assert_int_equal(count_lines("l"), 1);
    require(number_at(read_text("l"), 0, "tilerig.cycles") > fast);
}

static void two_tuners_share_a_log(void **state) {
    (void)state;
    const pid_t first = start_tilerig("tune lstm.dense.1 -d sim --tuner grid --trials 60 --log l");
    tilerig(0, "tune lstm.dense.4 -d sim --tuner grid --trials 60 --log l");
    assert_int_equal(await_tilerig(first).status, 0);
    require(count_lines("l") == 2 && count_lines("l.trials") == 120);
    assert_no_repeats("l.trials");
}

static void a_workload_with_no_legal_config_exits_1(void **state) {
    (void)state;
    const outcome tuned = tilerig(1, "tune dense:in_channels=40000,out_channels=4 lstm.dense.1 "
                                     "-d sim --hw icebreaker --trials 2 --json");
    assert_contains(tuned.err, "device memory");
    require(cJSON_IsNull(json_at(tuned.out, 0, "best")) && number_at(tuned.out, 1, "best.correct"));
}

static void bad_input_changes_no_file(void **state) {
    (void)state;
    tilerig(0, "tune lstm.dense.1 -d sim --trials 2 --log l");
    const char *best = read_text("l"), *trials = read_text("l.trials");
    write_text("t.csv", "op,in_channels,out_channels\ndense,16,16\ndense,16,-1\n");
    assert_contains(tilerig(2, "tune t.csv -d sim --fresh --log l").err, "t.csv:3: out_channels");
    assert_contains(tilerig(2, "tune lstm -d sim --log t.csv").err, "not an AutoTVM log");
    assert_contains(tilerig(2, "tune lstm -d sim --log nowhere/l").err, "nowhere");
    assert_string_equal(read_text("l"), best);
    assert_string_equal(read_text("l.trials"), trials);
    require(count_lines("t.csv") == 3 && !tr_path_exists("t.csv.trials"));
}

int main(void) {
    ADD(covers_the_legal_space_and_picks_the_best);
    ADD(the_seed_decides_the_order);
    ADD(the_model_tuner_finds_the_best_in_a_few_trials);
    ADD(a_resumed_wrong_result_still_fails_and_leaves_the_log);
    ADD(a_longer_time_limit_tries_again);
    ADD(stops_early_without_a_new_best);
    ADD_LONG_ROWS(resumes_after, stops, 1);
    ADD_LONG(one_device_tunes_task_after_task);
    ADD(other_models_and_lines_survive_a_pick);
    ADD(an_older_build_never_wins);
    ADD(two_tuners_share_a_log);
    ADD(a_workload_with_no_legal_config_exits_1);
    ADD(bad_input_changes_no_file);
    return run_added_tests();
}
