/* A farm at work, with a real nats-server on loopback. */
#include <signal.h>
#include <unistd.h>

#include "tests/support/farm_checks.h"

static void assert_same_trials(const char *path, const char *other_path) {
    const char *trials = read_text(path), *others = read_text(other_path);
    assert_each_once(path, count_parts(others, "\n"), 0);
    for (size_t line = 0; line < count_parts(trials, "\n"); line++) {
        const char *same =
            strstr(others, format("\"index\": %.0f,", number_at(trials, line, "config.index")));
        require(same);
        while (same > others && same[-1] != '\n')
            same--;
        require(number_at(same, 0, "tilerig.cycles") == number_at(trials, line, "tilerig.cycles"));
        assert_string_equal(text_at(same, 0, "input.0"), text_at(trials, line, "input.0"));
        assert_string_equal(text_at(same, 0, "config.code_hash"),
                            text_at(trials, line, "config.code_hash"));
    }
}

static void gives_the_records_of_a_local_device_in_every_mode(void **state) {
    (void)state;
    static const char *const modes[] = {"--seed 5", "--portable", "--tvm-compatible",
                                        "--seed 9007199254740992"};
    open_lab(JETSTREAM);
    start_in_lab("farm serve -d sim --key pynq.v1 -j 2", "workers.log");
    assert_ok(lab_await_workers("pynq.v1", 2, &err));
    for (size_t i = 0; i < TR_COUNT(modes); i++) {
        tilerig(0,
                format("tune " SMALL " -d farm:pynq.v1 --tuner grid --log far%zu %s", i, modes[i]));
        tilerig(0, format("tune " SMALL " -d sim --tuner grid --log near%zu %s", i, modes[i]));
        assert_same_trials(format("far%zu.trials", i), format("near%zu.trials", i));
    }
    const char *resumed = tilerig(0, "tune " SMALL " -d sim --tuner grid --log far0 --json").out;
    assert_int_equal(number_at(resumed, 0, "trials"), 0);
    assert_contains(tilerig(2, "run lstm -d farm:pynq.v1 --hw icebreaker").err,
                    "not what --hw icebreaker says");
    assert_contains(tilerig(2, "run " SMALL " -d farm:pynq.v1 --output out.npy").err,
                    "tensor files do not travel");
}

static void sweeps_a_knob_as_a_local_device_does(void **state) {
    (void)state;
    open_lab(JETSTREAM);
    start_in_lab("farm serve -d sim --key pynq -j 2", "workers.log");
    assert_ok(lab_await_workers("pynq", 2, &err));
    const char *rows =
        tilerig(0, "sweep " SMALL " --knob tile_ci --index 0 -d farm:pynq -d sim --json").out;
    const size_t each = count_parts(rows, "\"farm:pynq\"");
    require(each > 1 && count_parts(rows, "\n") == 2 * each);
    for (size_t i = 0; i < each; i++)
        require(number_at(rows, i, "cycles") == number_at(rows, each + i, "cycles"));
}

static void offers_a_processor(void **state) {
    (void)state;
    open_lab(JETSTREAM);
    start_in_lab("farm serve -d cpu:portable --threads 1 --key arm", "workers.log");
    assert_ok(lab_await_workers("arm", 1, &err));
    const char *tuned = tilerig(0, "tune " LARGER " -d farm:arm --trials 6 --log log --json").out;
    assert_string_equal(text_at(tuned, 0, "model"), "tilerig-cpu_portable_1t");
    const char *ran =
        tilerig(0, "run " LARGER " -d farm:arm -d cpu:portable --threads 1 --log log --json").out;
    for (size_t line = 0; line < 2; line++)
        require(number_at(ran, line, "correct") &&
                number_at(ran, line, "index") == number_at(tuned, 0, "best.index"));
    assert_contains(tilerig(2, "run lstm -d farm:arm --threads 2").err, "--threads 1");
}

static void a_client_needs_no_folder_of_the_workers_board(void **state) {
    (void)state;
    open_lab(JETSTREAM);
    const char *folder = SOURCE_ROOT "/tests/stored_boards/small-ecp5";
    start_in_lab(format("farm serve -d sim --hw %s --key own", folder), "workers.log");
    assert_ok(lab_await_workers("own", 1, &err));
    tilerig(0, "tune lstm -d farm:own --trials 1");
    assert_contains(read_text("sim.dense.log"), "1x4_i8w8a32_11_11_13_12");
    tilerig(0, format("run lstm -d farm:own --hw %s", folder));
    assert_contains(tilerig(2, "run lstm -d farm:own --hw ulx3s").err, "not what --hw ulx3s says");
}

static void run_uses_every_worker_and_status_shows_it(void **state) {
    (void)state;
    open_lab(JETSTREAM);
    for (int i = 0; i < 3; i++)
        lab_start_worker("k", NULL, NULL);
    start_in_lab("farm serve -d sim --hw icebreaker --key ice", "workers.log");
    assert_ok(lab_await_workers("k", 3, &err));
    assert_ok(lab_await_workers("ice", 1, &err));
    write_text("hold", "");
    const pid_t run =
        start_in_lab("run lstm lstm resnet-18.C10 resnet-18.C7 -d farm:k --json", "ran");
    await_text("runs", "\n", 3);
    const char *status = await_status(1, "backlog", false);
    assert_string_equal(text_at(status, 0, "hardware"), "tilerig-sim_1x4_i8w8a32_10_10_12_12");
    require(number_at(status, 0, "workers") == 1 && number_at(status, 0, "busy") == 0);
    require(number_at(status, 1, "busy") == 3 && number_at(status, 1, "tuners") == 1);
    assert_contains(tilerig(0, "farm status").out, "3 x sim on ");
    unlink("hold");
    assert_int_equal(lab_end(run, 0), 0);
    const char *ran = read_text("ran"),
               *local = tilerig(0, "run lstm lstm resnet-18.C10 resnet-18.C7 -d sim --json").out;
    assert_int_equal(count_parts(ran, "\n"), count_parts(local, "\n"));
    for (size_t line = 0; line < count_parts(local, "\n"); line++)
        require(number_at(ran, line, "correct") &&
                number_at(ran, line, "cycles") == number_at(local, line, "cycles"));
}

static void keys_and_local_devices_that_are_alike_share_the_trials(void **state) {
    (void)state;
    open_lab(JETSTREAM);
    const pid_t workers[] = {lab_start_worker("a", NULL, NULL), lab_start_worker("b", NULL, NULL)};
    assert_ok(lab_await_workers("a", 1, &err));
    assert_ok(lab_await_workers("b", 1, &err));
    tilerig(0, "tune " LARGER " -d farm:a -d sim -d farm:b --tuner grid --log log");
    assert_each_once("log.trials", 263, 0);
    for (size_t i = 0; i < TR_COUNT(workers); i++)
        require(count_in_file("runs", format("%d 128 ", workers[i])) > 0);
    require(count_in_file("runs", "\n") < 263);
}

static void two_emulated_boards_tune_one_table(void **state) {
    (void)state;
    open_lab(JETSTREAM);
    tilerig(0, "board emulate icebreaker -- true"); /* Verilates it. */
    pid_t hosts[2];
    for (size_t i = 0; i < TR_COUNT(hosts); i++)
        hosts[i] = start_in_lab("board emulate icebreaker -- tilerig farm serve -d ftdi --key ice",
                                "workers.log");
    assert_ok(lab_await_workers("ice", 2, &err));
    const char *tuned = tilerig(0, "tune lstm -d farm:ice --tuner random --trials 6 --json").out;
    const char *status = tilerig(0, "farm status --json").out;
    for (size_t i = 0; i < 2; i++) {
        require(number_at(tuned, i, "trials") == 6 && number_at(tuned, i, "failed") == 0);
        assert_string_equal(text_at(tuned, i, "device"), "icebreaker");
        assert_string_equal(text_at(tuned, i, "hw_name"), "icebreaker");
        assert_string_equal(text_at(status, 0, "hw_name"), "icebreaker");
        require(number_at(status, 0, format("members.%zu.trials", i)) > 0);
        assert_int_equal(lab_end(hosts[i], SIGTERM), 128 + SIGTERM);
    }
    assert_int_equal(count_in_file("icebreaker.dense.log", "\n"), 2);
}

static void other_hardware_is_refused_while_the_key_is_in_use(void **state) {
    (void)state;
    open_lab(JETSTREAM);
    const pid_t first = lab_start_worker("k", NULL, NULL);
    assert_ok(lab_await_workers("k", 1, &err));
    write_text("slow.json", "{\"CLOCK_MHZ\": 50}");
    assert_contains(tilerig(1, "farm serve -d sim --hw icebreaker --key k").err,
                    "key k stands for other hardware");
    assert_contains(tilerig(1, "farm serve -d sim --hw slow.json --key k").err, "another clock");
    assert_contains(tilerig(1, "farm serve -d cpu --key k").err, "but this is tilerig-cpu");
    assert_int_equal(lab_end(first, SIGTERM), 0);
    start_in_lab("farm serve -d sim --hw icebreaker --key k", "workers.log");
    assert_ok(lab_await_workers("k", 1, &err));
}

static pid_t start_user(uint32_t channels) {
    return start_in_lab(
        format(
            "tune dense:batch=16,in_channels=192,out_channels=%u -d farm:k --tuner grid --log %u",
            channels, channels),
        "tuners.log");
}

/* The first never runs out of configs while the second is watched. */
static void a_second_user_gets_a_share_of_one_worker(void **state) {
    (void)state;
    open_lab(JETSTREAM);
    lab_start_worker("k", "sleep=25", NULL);
    assert_ok(lab_await_workers("k", 1, &err));
    start_user(128);
    await_text("128.trials", "\n", 5);
    start_user(96);
    await_text("96.trials", "\n", 1);
    const size_t before = count_in_file("128.trials", "\n");
    await_text("96.trials", "\n", 120);
    const size_t first = count_in_file("128.trials", "\n") - before,
                 loads = count_in_file("loads", "\n");
    print_message("%zu trials beside 120, with %zu loads\n", first, loads);
    require(first > 40 && first < 360 && loads < 60);
}

static void two_users_keep_a_worker_each_and_its_tensors(void **state) {
    (void)state;
    open_lab(JETSTREAM);
    for (int i = 0; i < 2; i++)
        lab_start_worker("k", "sleep=25", "load=200");
    assert_ok(lab_await_workers("k", 2, &err));
    start_user(128);
    start_user(96);
    await_text("128.trials", "\n", 120);
    await_text("96.trials", "\n", 120);
    print_message("%zu loads\n", count_in_file("loads", "\n"));
    require(count_in_file("loads", "\n") < 24);
}

int main(void) {
    ADD(gives_the_records_of_a_local_device_in_every_mode);
    ADD(sweeps_a_knob_as_a_local_device_does);
    ADD(offers_a_processor);
    ADD(a_client_needs_no_folder_of_the_workers_board);
    ADD(run_uses_every_worker_and_status_shows_it);
    ADD(keys_and_local_devices_that_are_alike_share_the_trials);
    ADD_LONG(two_emulated_boards_tune_one_table);
    ADD(other_hardware_is_refused_while_the_key_is_in_use);
    ADD_LONG(a_second_user_gets_a_share_of_one_worker);
    ADD(two_users_keep_a_worker_each_and_its_tensors);
    return run_farm_tests();
}
