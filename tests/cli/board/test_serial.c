/* What only serial ports have: their names, and baud rates. cli.board_faults has the rest. */
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/file.h"
#include "driver/port/link/frame.h"
#include "tests/support/logs.h"
#include "tests/support/program.h"

#define RUN "tilerig run dense:in_channels=8,out_channels=4 --json -d "
#define UART "#(.ClockMhz(tr_config_pkg::ClockMhz))"

static void ports_are_listed_and_asked_only_by_name(void **state) {
    (void)state;
    const char *listed = tilerig(0, "board emulate icebreaker --serial --count 2 --stats stats -- "
                                    "tilerig board list --identify -d serial:/dev/ttyEMU2 --json")
                             .out;
    assert_string_equal(text_at(listed, 0, "device"), "serial:/dev/ttyEMU1");
    assert_string_equal(text_at(listed, 1, "serial"), "EMU0002");
    assert_string_equal(text_at(listed, 1, "board"), "icebreaker");
    assert_int_equal(number_at(read_text("stats"), 0, "bytes_to_board"), 0);
    hide_gpus();
    assert_contains(
        tilerig(0, "board emulate icebreaker --serial --count 2 -- tilerig devices").out,
        "serial:/dev/ttyEMU1, serial:/dev/ttyEMU2");
}

/* As in /dev/serial/by-id. */
static void a_long_symbolic_link_names_a_port(void **state) {
    (void)state;
    const char *name = format("usb-%0120d@if00-port0", 0);
    require(symlink("/dev/ttyEMU1", name) == 0);
    const char *tuned = tilerig(0, format("board emulate icebreaker --serial -- tilerig tune "
                                          "dense:in_channels=8,out_channels=4 --trials 1 "
                                          "--json -d serial:./%s@3000000",
                                          name))
                            .out;
    assert_int_equal(number_at(tuned, 0, "trials") - number_at(tuned, 0, "failed"), 1);
}

/* The programs that the test starts inherit the master. */
static int make_pseudo_terminal(void) {
    const int master = posix_openpt(O_RDWR | O_NOCTTY);
    require(master >= 0 && unlockpt(master) == 0 && symlink(ptsname(master), "far") == 0);
    return master;
}

/* Two `cat`s join it to the board, as socat would. It starts in line mode, with echo. */
static void a_pseudo_terminal_leads_to_a_board(void **state) {
    (void)state;
    const int master = make_pseudo_terminal();
    write_text("relay.sh", format("exec 20<>/dev/ttyEMU1 21<>far\n"
                                  "stty raw -echo 3000000 <&20\n"
                                  "cat /dev/ttyEMU1 >&%d & up=$!\n"
                                  "cat <&%d >&20 & down=$!\n"
                                  "\"$@\"; status=$?\n"
                                  "kill $up $down; exit $status\n",
                                  master, master));
    const char *tested = tilerig(0, "board emulate icebreaker --serial -- bash relay.sh " PROGRAM
                                    " board test icebreaker -d serial:far --quick --json")
                             .out;
    assert_int_equal(count_parts(tested, "\"ok\": true"), 6);
    assert_contains(text_at(tested, 0, "detail"), "a pseudo-terminal");
    require(!strstr(tested, "\"baud\"") && close(master) == 0);
}

static void a_pseudo_terminal_s_faults_are_named(void **state) {
    (void)state;
    const int master = make_pseudo_terminal(), other = open("far", O_RDWR | O_NOCTTY | O_CLOEXEC);
    require(flock(other, LOCK_EX) == 0);
    assert_contains(tilerig(1, "run lstm -d serial:far").err, "in use");
    require(close(other) == 0);
    write_text("own.sh", "exec \"$@\" <>far\n");
    const char *const in_terminal[] = {"setsid", "--wait", "sh", "own.sh",     PROGRAM,
                                       "run",    "lstm",   "-d", "serial:far", NULL};
    assert_contains(run_tool(in_terminal, NULL, false), "the terminal that tilerig runs in");
    require(close(master) == 0);
    assert_contains(tilerig(1, "run lstm -d serial:far").err, "no such port");
}

/* The board waits for the rest of a write, and the port has flow control on. */
static void what_a_killed_program_left_is_cleared(void **state) {
    (void)state;
    static const uint8_t payload[1000];
    tr_buffer frame = {0};
    tr_link_encode(
        &(tr_link_request){.op = TR_LINK_WRITE, .count = sizeof payload, .payload = payload},
        &frame);
    tr_buffer_truncate(&frame, 40);
    assert_ok(tr_file_save("cut", &frame, &err));
    write_text("use.sh",
               "exec 3<>/dev/ttyEMU1\n"
               "stty raw -echo 3000000 crtscts ixon <&3 && head -c 1000 /dev/zero >&3 &&\n"
               "cat cut >&3 && sleep 1 && \"$@\" 3>&- && stty -a <&3\n");
    const char *said =
        tilerig(0, "board emulate icebreaker --serial --stats stats -- sh use.sh " PROGRAM
                   " board list --identify -d serial:/dev/ttyEMU1 --json")
            .out;
    assert_string_equal(text_at(said, 0, "board"), "icebreaker");
    require(strstr(said, "-crtscts") && strstr(said, "-ixon"));
    require(number_at(read_text("stats"), 0, "bytes_to_board") > sizeof payload * 2);
}

static void make_cp2102_board(const char *uart) {
    tilerig(0, "board new slow --like icebreaker");
    write_text("slow/board.json", replaced(read_text("slow/board.json"), "FT2232H", "CP2102"));
    write_text("slow/top.sv", replaced(read_text("slow/top.sv"), UART, uart));
}

static void the_host_finds_the_bitstream_s_rate(void **state) {
    (void)state;
    make_cp2102_board("#(.ClockMhz(tr_config_pkg::ClockMhz * 10000), .Mbaud(9216))");
    const char *tested =
        tilerig(0, "board emulate slow -- tilerig board test slow --quick --json").out;
    assert_int_equal(count_parts(tested, "\"ok\": true"), 6);
    assert_contains(text_at(tested, 0, "detail"), "CP2102, USB id 10c4:ea60");
    assert_int_equal(number_at(tested, 1, "baud"), 921600);
    const char *ran = tilerig(0, "board emulate slow -- " RUN "serial:/dev/ttyEMU1@921600").out;
    assert_float_equal(number_at(ran, 0, "link_bytes") / number_at(ran, 0, "link_seconds"), 92160,
                       100);
}

static void a_rate_that_the_bridge_lacks_is_named(void **state) {
    (void)state;
    make_cp2102_board(UART);
    assert_contains(
        tilerig(1, "board emulate slow --fault no-bitstream -- " RUN "serial:@2000000").err,
        "the port cannot run at 2000000 baud, and took 921600 instead");
    assert_contains(tilerig(1, "board emulate slow --fault no-bitstream -- " RUN "serial").err,
                    "nothing answers at 921600 baud, and the port cannot run at 3000000, 2000000, "
                    "1000000");
}

static void a_fifo_is_no_serial_port(void **state) {
    (void)state;
    assert_contains(tilerig(2, "board emulate ulx3s-ft232h --serial -- true").err, "has no UART");
}

int main(void) {
    ADD(ports_are_listed_and_asked_only_by_name);
    ADD(a_long_symbolic_link_names_a_port);
    ADD(a_pseudo_terminal_leads_to_a_board);
    ADD(a_pseudo_terminal_s_faults_are_named);
    ADD(what_a_killed_program_left_is_cleared);
    ADD_LONG(the_host_finds_the_bitstream_s_rate);
    ADD(a_rate_that_the_bridge_lacks_is_named);
    ADD(a_fifo_is_no_serial_port);
    return run_added_tests();
}
