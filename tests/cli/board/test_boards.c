/* The USB boards, emulated, from the command line to their memories. */
#include <math.h>

#include "tests/support/program.h"

static const struct board {
    const char *name;
    bool has_uart;
} boards[] = {{"icebreaker", true},
              {"ulx3s", true},
              {"ulx3s-ft232h", false},
              {"arty-a7", true},
              {"tangnano20k", true}};

static void assert_as_predicted(const char *board, const char *workload, const char *lines,
                                size_t line, const char *prefix) {
    require(number_at(lines, line, format("%scorrect", prefix)));
    const double index = number_at(lines, line, format("%sindex", prefix));
    const char *predicted =
        tilerig(0, format("run %s -d sim --hw %s --index %.0f --json", workload, board, index)).out;
    require(fabs(number_at(predicted, 0, "cycles") /
                     number_at(lines, line, format("%scycles", prefix)) -
                 1) < 0.05);
}

static void tunes_lstm(void **state) {
    const char *board = ((const struct board *)*state)->name;
    const char *tuned =
        tilerig(0, format("board emulate %s -- tilerig tune lstm -d ftdi --json", board)).out;
    for (size_t line = 0; line < 2; line++) {
        assert_int_equal(number_at(tuned, line, "failed"), 0);
        assert_as_predicted(board, text_at(tuned, line, "workload"), tuned, line, "best.");
    }
    assert_contains(read_text(format("%s.dense.log", board)),
                    format("-model=tilerig-%s_1x", board));
}

/* Only the board with the least memory is tested in full. */
static void passes_its_own_test(void **state) {
    enum { LINK = 1, MEMORY = 3, STREAMS, STAGES = 6 };
    const struct board *board = *state;
    const bool in_full = board == boards;
    const char *lines =
        tilerig(0, format("board emulate %s -- tilerig board test %s --json %s", board->name,
                          board->name, in_full ? "--streams 1" : "--quick"))
            .out;
    print_message("%s", lines);
    assert_int_equal(count_parts(lines, "\"ok\": true"), STAGES);
    assert_int_equal(count_parts(lines, "\"skipped\""), !board->has_uart);
    assert_int_equal(number_at(lines, MEMORY, "tested_bytes"), in_full ? 1 << 17 : 768);
    require(number_at(lines, STREAMS, "model_error") < 0.05);
    if (in_full)
        require(number_at(lines, LINK, "write.share_of_uart") > 0.9 &&
                number_at(lines, LINK, "read.share_of_uart") > 0.9);
}

static void runs_a_resnet_layer(void **state) {
    const char *board = ((const struct board *)*state)->name;
    const char *ran =
        tilerig(0, format("board emulate %s -- tilerig run resnet-18.C10 -d ftdi --json", board))
            .out;
    print_message("%.0f cycles\n", number_at(ran, 0, "cycles"));
    assert_as_predicted(board, "resnet-18.C10", ran, 0, "");
}

int main(void) {
    ADD_LONG_ROWS(tunes_lstm, boards, 0);
    add_test("board test on ulx3s", passes_its_own_test, &boards[1]);
    add_test_to(LONG_TIER, "board test on icebreaker", passes_its_own_test, &boards[0]);
    add_test_to(LONG_TIER, "board test on ulx3s-ft232h", passes_its_own_test, &boards[2]);
    add_test_to(LONG_TIER, "board test on tangnano20k", passes_its_own_test, &boards[4]);
    add_test_to(LONG_TIER, "a ResNet layer on icebreaker, in slices", runs_a_resnet_layer,
                &boards[0]);
    add_test_to(LONG_TIER, "a ResNet layer on ulx3s", runs_a_resnet_layer, &boards[1]);
    return run_added_tests();
}
