/* The commands on devices that are no accelerators, and on several devices at once. */
#include <math.h>
#include <unistd.h>

#include "base/file.h"
#include "base/machine_lock.h"
#include "tests/support/program.h"
#include "tuner/search/strategy.h"

#define SMALL "conv2d:name=small,height=8,width=8,in_channels=32,out_channels=64,kernel=3,pad=1"
#define OTHER "conv2d:name=other,height=6,width=9,in_channels=48,out_channels=32,kernel=3,pad=1"

static void need_xgboost(void) {
    if (tr_strategy_xgb.probe(&err)) skip();
}

static void one_log_tunes_every_side_of_a_comparison(void **state) {
    (void)state;
    const outcome tuned = tilerig(0, "tune lstm -d sim -d cpu --trials 10 --log all.log --json");
    assert_int_equal(count_parts(read_text("all.log"), "\n"), 4);
    const outcome ran = tilerig(0, "run lstm -d sim -d cpu --log all.log --json");
    for (size_t row = 0; row < 4; row++) {
        const size_t as_tuned = row / 2 + row % 2 * 2;
        assert_string_equal(text_at(ran.out, row, "device"), row % 2 ? "cpu" : "sim");
        assert_string_equal(text_at(ran.out, row, "source"), "log");
        require(number_at(ran.out, row, "correct") && number_at(ran.out, row, "seconds") > 0);
        const double index = number_at(ran.out, row, "index");
        require(index == number_at(tuned.out, as_tuned, "best.index"));
    }
    assert_int_equal(count_parts(ran.out, "\"cycles\""), 2);
    /* Other tests time on this processor too. */
    assert_int_equal(count_parts(ran.err, "note"), count_parts(ran.err, "waiting for another"));
}

static void each_side_may_bring_its_own_log(void **state) {
    (void)state;
    tilerig(0, "tune lstm.dense.1 -d sim -d cpu --trials 3");
    const char *command = "run lstm -d sim -d cpu --log cpu.dense.log --log sim.dense.log";
    const char *rows = tilerig(0, format("%s --json", command)).out;
    assert_int_equal(count_parts(rows, "\"source\": \"log\""), 2);
    assert_string_equal(text_at(rows, 1, "uri"), "cpu");
    assert_contains(tilerig(0, command).out, "cpu: 1 of 2 layers are untuned");
    assert_contains(tilerig(2, "tune lstm --log a --log b").err, "one --log");
}

static void a_limit_that_no_config_could_meet_is_refused(void **state) {
    (void)state;
    assert_contains(tilerig(2, "tune lstm -d cpu --min-repeat-ms 30000").err,
                    "3 costs of 30000 ms cannot fit the limit of 60 s");
    require(!tr_path_exists("cpu.dense.log.trials"));
}

static void a_long_wait_for_the_device_is_announced(void **state) {
    (void)state;
    int lock;
    assert_ok(tr_machine_lock("cpu", INFINITY, &lock, &err));
    const pid_t waiter = start_tilerig("run lstm.dense.1 -d cpu");
    const char *said = format(".err.%d", (int)waiter);
    for (int i = 0; i < 600 && !(tr_path_exists(said) && strstr(read_text(said), "waiting")); i++)
        usleep(100000);
    close(lock);
    const outcome ended = await_tilerig(waiter);
    assert_int_equal(ended.status, 0);
    assert_contains(ended.err, "waiting for another tilerig process");
}

static void several_devices_share_one_table(void **state) {
    (void)state;
    const char *table = tilerig(0, "run lstm -d sim -d cpu").out;
    double sim[3], cpu[3];
    require(sscanf(table,
                   "workload sim ms share cpu ms share lstm.dense.1 %lf %*s %lf %*s "
                   "lstm.dense.4 %lf %*s %lf %*s total %lf %lf",
                   &sim[0], &cpu[0], &sim[1], &cpu[1], &sim[2], &cpu[2]) == 6);
    assert_float_equal(
        sim[0], 1000 * number_at(tilerig(0, "run lstm -d sim --json").out, 0, "seconds"), 1e-4);
    assert_float_equal(sim[2], sim[0] + sim[1], 2e-4);
    assert_float_equal(cpu[2], cpu[0] + cpu[1], 2e-4);
    assert_contains(table, "speed over sim");
    assert_contains(table, "sim: predicted cycles at 100 MHz");
}

static void a_device_that_lacks_a_layer_gets_no_total(void **state) {
    (void)state;
    const char *table =
        tilerig(1, "run lstm.dense.1 dense:name=long,in_channels=65536,out_channels=4 -d cpu -d "
                   "sim --hw icebreaker")
            .out;
    assert_int_equal(count_parts(table, "cannot run"), 1);
    assert_int_equal(count_parts(table, "incomplete"), 1);
    assert_int_equal(count_parts(table, "x\n"), 1);
}

static const struct tuner_row {
    const char *name;
} tuners[] = {{"xgb"}, {"hillclimb"}, {"genetic"}, {"model"}};

static void works_on_every_kind_of_device(void **state) {
    const char *name = ((const struct tuner_row *)*state)->name;
    if (strcmp(name, "xgb") == 0) need_xgboost();
    const char *command =
        format("tune " SMALL " " OTHER " -d cpu -d sim --tuner %s --json --trials", name);
    const outcome first = tilerig(0, format("%s 12", command)),
                  second = tilerig(0, format("%s 20", command));
    for (size_t row = 0; row < 4; row++) {
        require(number_at(second.out, row, "best.correct"));
        if (strcmp(name, "model") == 0) continue; /* It stops when it is sure. */
        assert_int_equal(number_at(first.out, row, "trials"), 12);
        assert_int_equal(number_at(second.out, row, "trials"), 8);
    }
}

static void xgb_stops_when_the_space_is_used_up(void **state) {
    (void)state;
    need_xgboost();
    const outcome tuned = tilerig(0, "tune lstm.dense.1 -d sim --tuner xgb --trials 1000 --json");
    const double legal = number_at(tuned.out, 0, "legal");
    require(legal < 1000 && number_at(tuned.out, 0, "trials") == legal);
}

static void a_processor_is_not_held_to_an_accelerators_baseline(void **state) {
    (void)state;
    write_text("before.csv", "workload,device,seconds\nlstm.dense.1,sim,1e-12\n");
    assert_contains(tilerig(1, "run lstm.dense.1 -d cpu --baseline before.csv").err,
                    "only its exactness counts on cpu");
    write_text("before.csv", "workload,device,seconds\nlstm.dense.1,cpu,1e-12\n");
    const outcome slower = tilerig(1, "run lstm.dense.1 -d cpu --baseline before.csv");
    assert_contains(slower.err, "slower than in before.csv");
    assert_contains(slower.err, "to run it again: tilerig run");
    require(!tr_path_exists("tilerig-failures"));
}

static void streams_need_an_accelerator(void **state) {
    (void)state;
    tilerig(0, "compile lstm.dense.1 -d sim -o case");
    static const char *const commands[] = {"compile lstm.dense.1 -o other", "exec case",
                                           "run lstm --explain", "run lstm --trace t.json"};
    for (size_t i = 0; i < TR_COUNT(commands); i++)
        assert_contains(tilerig(2, format("%s -d cpu", commands[i])).err,
                        "runs no instruction streams");
    assert_int_equal(
        count_parts(tilerig(0, "run lstm -d cpu -d sim --explain --json").out, "\"explain\""), 2);
}

int main(void) {
    ADD(one_log_tunes_every_side_of_a_comparison);
    ADD(each_side_may_bring_its_own_log);
    ADD(a_limit_that_no_config_could_meet_is_refused);
    ADD(a_long_wait_for_the_device_is_announced);
    ADD(several_devices_share_one_table);
    ADD(a_device_that_lacks_a_layer_gets_no_total);
    ADD_LONG_ROWS(works_on_every_kind_of_device, tuners, 1);
    ADD(xgb_stops_when_the_space_is_used_up);
    ADD(a_processor_is_not_held_to_an_accelerators_baseline);
    ADD(streams_need_an_accelerator);
    return run_added_tests();
}
