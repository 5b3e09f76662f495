/* What can go wrong between the tuner and a board, on the one that emulates fastest. */
#include <signal.h>
#include <unistd.h>

#include "base/file.h"
#include "tests/support/logs.h"
#include "tests/support/own_rtl.h"
#include "tests/support/program.h"
#include "tests/support/transports.h"

#define LAYER "dense:batch=2,in_channels=48,out_channels=32"
#define TUNE "tilerig tune " LAYER " --tuner grid --json "

static const char *emulate(const transport *way, const char *options, const char *command) {
    return format("%s icebreaker --stats stats %s%s-- %s", way->emulate, options,
                  *options ? " " : "", command);
}

/* Runs the command on the only board. */
static const char *on_board(const transport *way, const char *options, const char *command) {
    return emulate(way, options, format("%s -d %s", command, way->name));
}

static double bytes_moved(size_t board) {
    return number_at(read_text("stats"), board, "bytes_to_board") +
           number_at(read_text("stats"), board, "bytes_to_host");
}

static void assert_driver_is_back(const transport *way, size_t board) {
    if (way == &on_serial) return; /* It uses the kernel's driver. */
    require(number_at(read_text("stats"), board, "interfaces.B.driver_attached"));
    assert_int_equal(number_at(read_text("stats"), board, "interfaces.A.detached"), 0);
}

/* The cycles of the configs 0 to count - 1, each of which must be there once. */
static const char *cycles_in(const char *path, size_t count) {
    const char *trials = read_text(path), *cycles = "";
    assert_int_equal(count_parts(trials, "\n"), count);
    for (size_t index = 0; index < count; index++) {
        const char *line = strstr(trials, format("{\"index\": %zu,", index));
        require(line && strstr(line, "\"cycles\": "));
        cycles =
            format("%s %d", cycles, atoi(strstr(line, "\"cycles\": ") + strlen("\"cycles\": ")));
    }
    return cycles;
}

static const struct refusal {
    const char *name;
    const transport *way;
    const char *options, *device, *message;
    int status;
} refusals[] = {
    {"no board", &on_ftdi, "--count 0", "ftdi", "no board is plugged in", 1},
    {"another serial", &on_ftdi, "", "ftdi:A50285", "there are: ftdi:EMU0001", 1},
    {"several boards", &on_ftdi, "--count 2", "ftdi", "ftdi:EMU0002", 2},
    {"a board twice", &on_ftdi, "", "ftdi -d ftdi", "given twice", 2},
    {"no permission", &on_ftdi, "--fault no-permission", "ftdi:EMU0001", "--udev-rules", 1},
    {"in use", &on_ftdi, "--fault in-use", "ftdi", "in use by another program", 1},
    {"no bitstream", &on_ftdi, "--fault no-bitstream", "ftdi", "tilerig board flash", 1},
    {"another --hw", &on_ftdi, "", "ftdi --hw pynq", "leave --hw out", 2},
    {"another bridge", &on_serial, "", "ftdi", "use -d serial:PATH", 1},
    {"no port", &on_serial, "--count 0", "serial", "no USB serial port is plugged in", 1},
    {"another port", &on_serial, "", "serial:/dev/ttyEMU7", "ports are: serial:/dev/ttyEMU1", 1},
    {"several ports", &on_serial, "--count 2", "serial", "serial:/dev/ttyEMU2", 2},
    {"a port twice", &on_serial, "", "serial -d serial", "given twice", 2},
    {"a folder as a port", &on_serial, "", "serial:.", "this is not a serial port", 1},
    {"no permission for a port", &on_serial, "--fault no-permission", "serial", "usermod -aG", 1},
    {"a port in use", &on_serial, "--fault in-use", "serial", "in use by another program", 1},
    {"a silent port", &on_serial, "--fault no-bitstream", "serial", "tilerig board flash", 1},
    {"another --hw on a port", &on_serial, "", "serial --hw pynq", "leave --hw out", 2},
    {"another baud rate", &on_serial, "", "serial:/dev/ttyEMU1@2000000",
     "the board answers at 3000000 baud, and not at 2000000", 1},
    {"a baud rate that is no number", &on_serial, "", "serial:@fast", "serial:PATH@BAUD", 2},
    {"a baud rate past the limit", &on_serial, "", "serial:@9600", "115", 2},
};

static void says_what_to_do(void **state) {
    const struct refusal *row = *state;
    assert_contains(
        tilerig(row->status, emulate(row->way, row->options, format(TUNE "-d %s", row->device)))
            .err,
        row->message);
    require(!tr_path_exists("icebreaker.dense.log.trials"));
}

static void another_protocol_version_is_named(void **state) {
    const transport *way = *state;
    edit_rtl("link/tr_link.sv", "Version = 1", "Version = 9");
    assert_contains(tilerig(1, on_board(way, "--rtl mine", TUNE "--trials 1")).err,
                    "protocol version 9");
    assert_driver_is_back(way, 0);
}

static void listing_disturbs_nothing(void **state) {
    (void)state;
    const char *listed =
        tilerig(0, emulate(&on_ftdi, "--count 2", "tilerig board list --json")).out;
    assert_string_equal(text_at(listed, 1, "serial"), "EMU0002");
    assert_int_equal(count_parts(read_text("stats"), "\"detached\": 0"), 4);
    tilerig(0, emulate(&on_ftdi, "--count 2",
                       format("tilerig run " LAYER " -d ftdi:%s", text_at(listed, 1, "path"))));
    require(bytes_moved(0) == 0 && bytes_moved(1) > 0);
    assert_string_equal(
        text_at(tilerig(0, emulate(&on_ftdi, "", "tilerig board list --identify --json")).out, 0,
                "board"),
        "icebreaker");
    assert_contains(tilerig(0, "board list --udev-rules").out, "6015");
}

static void a_noisy_link_changes_no_record(void **state) {
    const transport *way = *state;
    tilerig(0, on_board(way, "", TUNE "--trials 8 --log clean"));
    assert_driver_is_back(way, 0);
    tilerig(0, on_board(way, "--corrupt 0.001 --drop 0.001", TUNE "--trials 8 --log noisy"));
    require(number_at(read_text("stats"), 0, "corrupted") > 3 &&
            number_at(read_text("stats"), 0, "dropped") > 3);
    assert_string_equal(cycles_in("noisy.trials", 8), cycles_in("clean.trials", 8));
}

static const char *without_link_cost(const char *line) {
    cJSON *row = cJSON_Parse(line);
    require(row);
    cJSON_DeleteItemFromObject(row, "link_bytes");
    cJSON_DeleteItemFromObject(row, "link_seconds");
    const char *rest = keep(cJSON_PrintUnformatted(row));
    cJSON_Delete(row);
    return rest;
}

static void a_far_worse_link_still_works(void **state) {
    const transport *way = *state;
    static const char run[] = "tilerig run dense:in_channels=8,out_channels=4 --json";
    const char *noisy = tilerig(0, on_board(way, "--corrupt 0.005 --drop 0.005", run)).out;
    require(number_at(read_text("stats"), 0, "corrupted") > 0);
    /* A lost probe does not bring on the longest filler. */
    require(number_at(read_text("stats"), 0, "bytes_to_board") < 65535);
    const char *clean = tilerig(0, on_board(way, "", run)).out;
    require(cJSON_IsTrue(json_at(noisy, 0, "correct")));
    require(number_at(noisy, 0, "link_bytes") >= number_at(clean, 0, "link_bytes"));
    assert_string_equal(without_link_cost(noisy), without_link_cost(clean));
}

static void a_later_trial_moves_little_more_than_its_stream(void **state) {
    const transport *way = *state;
    enum { TRIALS = 9 };
    tilerig(0, on_board(way, "", TUNE "--trials 1 --log one"));
    double extra = -bytes_moved(0);
    tilerig(0, on_board(way, "", format(TUNE "--trials %d --log more", TRIALS)));
    extra += bytes_moved(0);
    for (int index = 1; index < TRIALS; index++) {
        const char *line =
            tilerig(0, format("run " LAYER " -d sim --hw icebreaker --index %d --explain --json",
                              index))
                .out;
        extra -= number_at(line, 0, "explain.bytes.instructions") +
                 number_at(line, 0, "explain.bytes.uop");
    }
    print_message("%.0f further bytes a trial\n", extra / (TRIALS - 1));
    require(extra < 256 * (TRIALS - 1));
}

static void the_other_board_takes_over(void **state) {
    const transport *way = *state;
    const outcome tuned = tilerig(
        0, emulate(way, "--count 2 --unplug-after 30000",
                   format(TUNE "-d %s -d %s --trials 20 --log l", way->first, way->second)));
    assert_contains(tuned.err,
                    format("%s: the board was unplugged; the other boards take over", way->first));
    cycles_in("l.trials", 20);
    assert_driver_is_back(way, 1);
}

static void with_no_board_left_it_stops_and_resumes(void **state) {
    const transport *way = *state;
    assert_contains(
        tilerig(1, on_board(way, "--unplug-after 35000", TUNE "--trials 12 --log l")).err,
        "No board is left");
    const size_t finished = count_parts(read_text("l.trials"), "\n");
    assert_in_range(finished, 1, 11);
    assert_int_equal(
        number_at(tilerig(0, on_board(way, "", TUNE "--trials 12 --log l")).out, 0, "trials"),
        12 - finished);
    cycles_in("l.trials", 12);
}

static void a_hung_core_costs_one_trial(void **state) {
    const transport *way = *state;
    edit_rtl("core/tr_loop.sv", "outer_q == loop_i.iter_out;",
             "outer_q == loop_i.iter_out && loop_i.iter_out != 3 && loop_i.iter_in != 3;");
    const outcome tuned = tilerig(1, on_board(way, "--rtl mine",
                                              "tilerig tune dense:in_channels=12,out_channels=8 "
                                              "--tuner grid --trials 3 --log l"));
    assert_contains(tuned.err, "the core hung");
    for (size_t line = 0; line < 3; line++)
        assert_int_equal(number_at(read_text("l.trials"), line, "result.1"), line == 1 ? 7 : 0);
}

static void a_busy_core_with_a_frozen_counter_has_hung(void **state) {
    const transport *way = *state;
    edit_rtl("core/tr_loop.sv", "outer_q == loop_i.iter_out;",
             "outer_q == loop_i.iter_out && loop_i.iter_out != 3 && loop_i.iter_in != 3;");
    write_text("mine/core/tr_regs.sv",
               replaced(read_text("mine/core/tr_regs.sv"), "cycles_q + 1'b1",
                        "cycles_q + 32'(cycles_q < 100)"));
    const outcome ran = tilerig(
        1, on_board(way, "--rtl mine",
                    "tilerig run dense:in_channels=12,out_channels=8 --index 1 --locate none"));
    assert_contains(ran.err, "it is busy, but its cycle counter stays at 100");
}

static void ctrl_c_gives_the_driver_back(void **state) {
    const transport *way = *state;
    const pid_t pid = start_tilerig(on_board(way, "", TUNE "--log l"));
    for (int waits = 0; !tr_path_exists("l.trials") && waits < 60000; waits++)
        usleep(5000);
    kill(pid, SIGINT);
    assert_int_equal(await_tilerig(pid).status, 128 + SIGINT);
    assert_driver_is_back(way, 0);
    require(!strstr(read_text("l.trials"), "\"error\""));
}

static void the_statistics_overwrite_no_input(void **state) {
    (void)state;
    write_text("hw.json", "{}");
    assert_contains(tilerig(2, "board emulate icebreaker --hw hw.json --stats hw.json -- true").err,
                    "--stats hw.json would overwrite --hw");
    assert_string_equal(read_text("hw.json"), "{}");
}

int main(void) {
    ADD(the_statistics_overwrite_no_input);
    ADD_LONG_ROWS(says_what_to_do, refusals, 6);
    ADD_LONG_ON_BOTH(another_protocol_version_is_named);
    ADD(listing_disturbs_nothing);
    ADD_LONG_ON_BOTH(a_noisy_link_changes_no_record);
    add_test("a_far_worse_link_still_works", a_far_worse_link_still_works, &on_ftdi);
    add_test_to(LONG_TIER, "a_far_worse_link_still_works on serial", a_far_worse_link_still_works,
                &on_serial);
    ADD_LONG_ON_BOTH(a_later_trial_moves_little_more_than_its_stream);
    ADD_LONG_ON_BOTH(the_other_board_takes_over);
    ADD_LONG_ON_BOTH(with_no_board_left_it_stops_and_resumes);
    ADD_LONG_ON_BOTH(a_hung_core_costs_one_trial);
    ADD_LONG_ON_BOTH(a_busy_core_with_a_frozen_counter_has_hung);
    ADD_LONG_ON_BOTH(ctrl_c_gives_the_driver_back);
    return run_added_tests();
}
