/* The UART's pins, with pulses that no FTDI chip would send. A bit lasts 8 cycles. */
#include "sim/verilator/bench.h"
#include "tests/support/check.h"
#include "tests/support/own_rtl.h"

enum { CYCLES = 400 };

static const struct pulse {
    const char *name;
    size_t low_cycles, echoed_cycles;
} pulses[] = {
    {"a glitch is no start bit", 2, 0},
    {"a short start bit gives 0xFF", 6, 8},
    {"nine low bits give 0x00", 72, 72},
    {"a byte without a stop bit is dropped", 78, 0},
};

static size_t send_pulse(const tr_bench_functions *bench, void *model, size_t low_cycles) {
    uint8_t line[CYCLES];
    for (size_t cycle = 0; cycle < CYCLES; cycle++)
        line[cycle] = cycle >= low_cycles;
    assert_null(bench->run(model, line, CYCLES));
    size_t echoed = 0;
    for (size_t cycle = 0; cycle < CYCLES; cycle++)
        echoed += !line[cycle];
    return echoed;
}

static void is_echoed(void **state) {
    const struct pulse *row = *state;
    tr_board board = {0};
    const tr_bench_functions *bench;
    write_echo_rtl();
    assert_ok(tr_board_load("icebreaker", &board, &err));
    assert_ok(tr_bench_load(&(tr_bench_recipe){.board = &board, .rtl_folder = "echo"}, NULL, &bench,
                            &err));
    tr_board_free(&board);
    void *model = bench->open(1);
    require(model);
    send_pulse(bench, model, 0); /* Through the reset. */
    assert_int_equal(send_pulse(bench, model, row->low_cycles), row->echoed_cycles);
    bench->close(model);
}

int main(void) {
    ADD_ROWS(is_echoed, pulses);
    return run_added_tests();
}
