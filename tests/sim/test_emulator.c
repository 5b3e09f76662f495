/* `board emulate` under a plain libftdi program, with an echo in place of the link and the core. */
#include <ftdi.h>
#include <signal.h>
#include <unistd.h>

#include "base/file.h"
#include "isa/board.h"
#include "tests/support/own_rtl.h"
#include "tests/support/program.h"

#define EMULATE "board emulate -q --stats stats "
#define DESCRIBE " -- " USB_CLIENT " describe"
#define ECHO " --rtl echo -- " USB_CLIENT " echo "

static double statistic(size_t board, const char *path) {
    return number_at(read_text("stats"), board, path);
}

static const struct chip {
    const char *name, *board, *channel;
    int product, type, channels, packet, high_speed, baud;
} chips[] = {
    {"FT2232H", "icebreaker", "B", 0x6010, TYPE_2232H, 2, 512, true, 3000000},
    {"FT231X", "ulx3s", "A", 0x6015, TYPE_230X, 1, 64, false, 3000000},
    {"FT232H", "ulx3s-ft232h", "A", 0x6014, TYPE_232H, 1, 512, true, 0},
};

static void is_described_and_echoes(void **state) {
    const struct chip *row = *state;
    const char *seen =
        tilerig(0, format(EMULATE "%s --count 2 --fault no-bitstream" DESCRIBE, row->board)).out;
    assert_int_equal(count_parts(seen, "\n"), 2);
    assert_contains(seen, "EMU0001");
    assert_contains(seen, "EMU0002");
    assert_int_equal(number_at(seen, 0, "vendor"), 0x0403);
    assert_int_equal(number_at(seen, 0, "product"), row->product);
    assert_int_equal(number_at(seen, 0, "type"), row->type);
    assert_int_equal(number_at(seen, 0, "channels"), row->channels);
    assert_int_equal(number_at(seen, 0, "packet"), row->packet);
    assert_int_equal(number_at(seen, 0, "high_speed"), row->high_speed);
    assert_int_equal(number_at(seen, 0, "first_packet"), 2); /* Status alone. */
    assert_int_equal(number_at(seen, 0, "modem_status"), row->high_speed ? 0x32 : 0x31);
    assert_false(statistic(1, format("interfaces.%s.driver_attached", row->channel)));

    write_echo_rtl();
    seen = tilerig(
               0, format(EMULATE "%s --count 2" ECHO "EMU0002 %d 9000 9000", row->board, row->baud))
               .out;
    assert_int_equal(number_at(seen, 0, "received"), 9000);
    assert_int_equal(number_at(seen, 0, "wrong"), 0);
    assert_int_equal(statistic(0, "cycles"), 0); /* Nobody claimed this one. */
    assert_int_equal(statistic(1, "bytes_to_board"), 9000);
    assert_int_equal(statistic(1, "bytes_to_host"), 9000);
    assert_true(statistic(1, format("interfaces.%s.driver_attached", row->channel)));
    assert_int_equal(statistic(1, format("interfaces.%s.detached", row->channel)), 1);
}

static void a_wrong_baud_rate_gives_garbage(void **state) {
    (void)state;
    write_echo_rtl();
    const char *seen = tilerig(0, EMULATE "icebreaker" ECHO "EMU0001 2000000 2000 200").out;
    assert_in_range(number_at(seen, 0, "wrong"), 150, 200);
}

static void bytes_follow_each_other_until_a_fatal_error(void **state) {
    (void)state;
    write_echo_rtl();
    tr_board board = {0};
    assert_ok(tr_board_load("ulx3s", &board, &err));
    const uint32_t expected = 3000 * 10 * board.hw.clock_mhz / 3; /* For all but the last byte. */
    tr_board_free(&board);
    const char *said = tilerig(1, EMULATE "ulx3s" ECHO "EMU0001 3000000 2993 9000 stop....").err;
    assert_contains(said, "EMU0001 stopped: tr_system.sv:");
    assert_contains(said, "told to stop after ");
    const int cycles = atoi(strstr(said, "stop after ") + strlen("stop after "));
    assert_in_range(cycles, expected - 2, expected + 2);
}

static void the_board_runs_while_the_host_waits(void **state) {
    (void)state;
    write_echo_rtl();
    const char *seen = tilerig(0, EMULATE "icebreaker" ECHO "EMU0001 3000000 0 9 later...").out;
    assert_int_equal(number_at(seen, 0, "received"), 9);
    assert_true(statistic(0, "cycles") > 500000);
}

static void bytes_are_corrupted_both_ways(void **state) {
    (void)state;
    write_echo_rtl();
    const char *seen =
        tilerig(0, EMULATE "icebreaker --corrupt 0.01" ECHO "EMU0001 3000000 10000 10000").out;
    const double corrupted = statistic(0, "corrupted");
    assert_in_range(corrupted, 150, 250);
    assert_in_range(number_at(seen, 0, "wrong"), corrupted - 10, corrupted); /* Some, twice. */
    assert_int_equal(statistic(0, "dropped"), 0);
}

static double crc_with_drops(int seed) {
    const char *words = EMULATE "icebreaker --drop 0.05 --seed %d" ECHO "EMU0001 3000000 3000 2000";
    const double crc = number_at(tilerig(0, format(words, seed)).out, 0, "crc");
    const double sent = statistic(0, "bytes_to_board") + statistic(0, "bytes_to_host");
    assert_in_range(statistic(0, "dropped"), sent * 0.04, sent * 0.06);
    return crc;
}

static void drops_follow_the_seed(void **state) {
    (void)state;
    write_echo_rtl();
    const double first = crc_with_drops(1);
    assert_true(crc_with_drops(1) == first);
    assert_true(crc_with_drops(2) != first);
}

static void only_the_first_board_is_unplugged(void **state) {
    (void)state;
    write_echo_rtl();
    write_text("script", "echo() { \"$client\" echo $1 3000000 9000 9000; }\nclient=$1\n"
                         "echo EMU0001; echo EMU0002; \"$client\" describe");
    const char *seen = tilerig(0, EMULATE "icebreaker --count 2 --unplug-after 7000 --rtl echo "
                                          "-- sh script " USB_CLIENT)
                           .out;
    assert_true(number_at(seen, 0, "no_device"));
    assert_int_equal(number_at(seen, 1, "received"), 9000);
    assert_string_equal(text_at(seen, 2, "serial"), "EMU0002");
    assert_int_equal(count_parts(seen, "\n"), 3);
    assert_int_equal(statistic(0, "bytes_to_board") + statistic(0, "bytes_to_host"), 7000);
    assert_true(statistic(0, "unplugged"));
    assert_false(statistic(1, "unplugged"));
}

static void programs_may_start_at_the_same_moment(void **state) {
    (void)state;
    write_text("script", "for i in 1 2 3 4; do \"$1\" starts & done; wait");
    const char *seen = tilerig(0, EMULATE "icebreaker -- sh script " USB_CLIENT).out;
    assert_int_equal(count_parts(seen, "started"), 4);
}

static void a_netlist_replaces_the_rtl(void **state) {
    (void)state;
    write_text("loop.v",
               "module top(input clk_i, uart_rx_i, output uart_tx_o, led_green_no, led_red_no);\n"
               "  wire clk, locked, rx;\n"
               "  SB_PLL40_PAD #(.DIVF(7'h3f), .DIVQ(3'h5)) pll(.PACKAGEPIN(clk_i),\n"
               "    .PLLOUTGLOBAL(clk), .LOCK(locked), .RESETB(1'h1), .BYPASS(1'h0));\n"
               "  SB_LUT4 #(.LUT_INIT(16'h0010)) pass(.I0(1'h0), .I1(1'h0), .I2(uart_rx_i),\n"
               "                                      .I3(1'h0), .O(rx));\n"
               "  SB_DFFE echo(.C(clk), .E(locked), .D(rx), .Q(uart_tx_o));\n"
               "endmodule\n");
    const char *seen = tilerig(0, EMULATE "icebreaker --netlist loop.v -- " USB_CLIENT
                                          " echo EMU0001 1000000 500 500")
                           .out;
    assert_int_equal(number_at(seen, 0, "received"), 500);
    assert_int_equal(number_at(seen, 0, "wrong"), 0);
    assert_contains(
        tilerig(2, EMULATE "icebreaker --netlist loop.v --bitstream loop.v -- true").err,
        "either --bitstream or --netlist");
    assert_contains(tilerig(2, EMULATE "ulx3s --bitstream loop.v -- true").err,
                    "only an iCE40's bitstream");
    assert_contains(tilerig(2, EMULATE "icebreaker --bitstream loop.v -- true").err,
                    "loop.v is not a whole iCE40 bitstream");
    write_text("clock.v",
               "module top(input clk_i, uart_rx_i, output uart_tx_o, led_green_no, led_red_no);\n"
               "  SB_LFOSC slow(.CLKLF(uart_tx_o));\n"
               "endmodule\n");
    assert_contains(tilerig(2, EMULATE "icebreaker --netlist clock.v -- true").err,
                    "module: 'SB_LFOSC'");
}

static void a_cell_stops_in_a_mode_that_its_model_lacks(void **state) {
    (void)state;
    write_text("ram.v",
               "module top(input clk_i, uart_rx_i, output uart_tx_o, led_ready_o, led_busy_o);\n"
               "  wire clk, feedback;\n"
               "  PLLE2_BASE #(.CLKFBOUT_MULT(12), .CLKIN1_PERIOD(10.000000)) pll(.CLKIN1(clk_i),\n"
               "    .CLKFBIN(feedback), .CLKFBOUT(feedback), .CLKOUT0(clk), .LOCKED(led_ready_o),\n"
               "    .PWRDWN(1'h0), .RST(1'h0));\n"
               "  RAMB18E1 #(.DOA_REG(1)) ram(.CLKARDCLK(clk), .DOADO(uart_tx_o));\n"
               "endmodule\n");
    assert_contains(tilerig(1, EMULATE "arty-a7 --netlist ram.v -- tilerig board test --quick").err,
                    "model does not cover output registers");
}

static void boards_can_be_forbidden_taken_or_absent(void **state) {
    (void)state;
    const char *seen = tilerig(0, EMULATE "icebreaker --fault no-permission" DESCRIBE).out;
    assert_true(number_at(seen, 0, "opened") == -4);
    seen = tilerig(0, EMULATE "icebreaker --fault in-use" DESCRIBE).out;
    assert_true(number_at(seen, 0, "opened") == -5);
    assert_string_equal(text_at(seen, 0, "serial"), "EMU0001");
    assert_string_equal(tilerig(0, EMULATE "icebreaker --count 0" DESCRIBE).out, "");
}

static void the_command_ends_as_it_would_alone(void **state) {
    (void)state;
    write_text("fails", "echo \"$UMOCKDEV_DIR\"; test -d \"$UMOCKDEV_DIR\" && exit 42");
    char *folder = format("%s", tilerig(42, EMULATE "ulx3s --fault in-use -- sh fails").out);
    folder[strcspn(folder, "\n")] = '\0';
    assert_false(tr_path_exists(folder));
    write_text("dies", "kill -s TERM $$");
    tilerig(128 + SIGTERM, EMULATE "ulx3s --count 0 -- sh dies");
    assert_contains(tilerig(0, EMULATE "ulx3s --count 0 -- tilerig --version").out, "tilerig ");
}

static void an_unusable_temporary_folder_is_passed_over(void **state) {
    (void)state;
    const char *before = getenv("TMPDIR");
    before = format("%s", before ? before : "/tmp");
    setenv("TMPDIR", "/absent", 1);
    const pid_t pid = start_tilerig(EMULATE "ulx3s --fault in-use -- printenv TMPDIR");
    setenv("TMPDIR", before, 1);
    assert_string_equal(await_tilerig(pid).out, "/absent\n");
}

static void await_output(pid_t pid, const char *line, size_t count) {
    const char *path = format(".out.%d", (int)pid);
    for (int tries = 0; !tr_path_exists(path) || count_parts(read_text(path), line) < count;
         tries++) {
        require(tries < 6000);
        usleep(10000);
    }
}

static void each_signal_arrives_once(void **state) {
    (void)state;
    const pid_t pid =
        start_tilerig_in_own_group(EMULATE "ulx3s --count 0 -- " USB_CLIENT " signals");
    await_output(pid, "ready", 1);
    kill(pid, SIGINT);
    await_output(pid, "interrupted", 1);
    /* As Ctrl-C does. With the emulator stopped, a second signal could not merge with this one. */
    kill(pid, SIGSTOP);
    kill(-pid, SIGINT);
    await_output(pid, "interrupted", 2);
    kill(pid, SIGCONT);
    kill(pid, SIGTERM);
    const outcome ended = await_tilerig(pid);
    assert_int_equal(ended.status, 0);
    assert_int_equal(count_parts(ended.out, "interrupted"), 2);
}

static const struct refusal {
    const char *name, *words, *message;
} refusals[] = {
    {"no command", "icebreaker", "usage:"},
    {"a missing command", "icebreaker --count 0 -- ./absent", "cannot run ./absent"},
    {"no -- before the command", "icebreaker tilerig run lstm -d ftdi", "put -- before"},
    {"a board without USB", "pynq -- true", "pynq is not a USB board"},
    {"a chance above 1", "icebreaker --drop 2 -- true", "--drop must be a chance"},
    {"an unknown fault", "icebreaker --fault smoke -- true", "no-permission, in-use, "},
};

static void is_refused(void **state) {
    const struct refusal *row = *state;
    assert_contains(tilerig(2, format(EMULATE "%s", row->words)).err, row->message);
}

int main(void) {
    ADD_LONG_ROWS(is_described_and_echoes, chips, 2);
    ADD(a_wrong_baud_rate_gives_garbage);
    ADD(bytes_follow_each_other_until_a_fatal_error);
    ADD(the_board_runs_while_the_host_waits);
    ADD(bytes_are_corrupted_both_ways);
    ADD(drops_follow_the_seed);
    ADD(only_the_first_board_is_unplugged);
    ADD(programs_may_start_at_the_same_moment);
    ADD(a_netlist_replaces_the_rtl);
    ADD_LONG(a_cell_stops_in_a_mode_that_its_model_lacks);
    ADD(boards_can_be_forbidden_taken_or_absent);
    ADD(the_command_ends_as_it_would_alone);
    ADD(an_unusable_temporary_folder_is_passed_over);
    ADD(each_signal_arrives_once);
    ADD_ROWS(is_refused, refusals);
    return run_added_tests();
}
