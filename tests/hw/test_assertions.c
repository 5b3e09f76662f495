/* The RTL's assertions run in the core and on an emulated board. A failed one is a device error. */
#include "sim/verilator/harness.h"
#include "tests/support/machines.h"
#include "tests/support/own_rtl.h"
#include "tests/support/program.h"

#define RUN "run dense:in_channels=12,out_channels=8"
#define CONSEQUENCE "token_exists: a stage takes a token that was never sent"

static void let_stages_start_without_their_tokens(void) {
    edit_rtl("core/tr_issue.sv", " && (pop_i & ~available_i) == '0", "");
}

static void a_failed_assertion_ends_a_run_on_rtl(void **state) {
    (void)state;
    let_stages_start_without_their_tokens();
    const outcome ran = tilerig(1, RUN " --hw icebreaker --rtl mine --locate case --json");
    assert_contains(ran.err, "the RTL stopped: tr_tokens.sv:");
    assert_contains(ran.err, CONSEQUENCE);
    require(!strstr(ran.out, "%Error"));
}

static void a_failed_assertion_stops_an_emulated_board(void **state) {
    (void)state;
    let_stages_start_without_their_tokens();
    const char *said =
        tilerig(1, "board emulate icebreaker --rtl mine -- tilerig " RUN " -d ftdi").err;
    assert_contains(said, "EMU0001 stopped: tr_tokens.sv:");
    assert_contains(said, CONSEQUENCE);
    assert_contains(said, "the check that failed is in the board's core");
    assert_contains(said, " the compute stage ");
}

/* Opening a harness resets the core from the noise that the seed gives. */
static void no_assertion_fails_on_the_initial_noise(void **state) {
    (void)state;
    tr_dram dram = {keep(calloc(1, 4096)), 4096};
    for (uint64_t seed = 0; seed < 50; seed++) {
        const tr_harness_options options = {.hw = hardware("icebreaker"), .seed = seed};
        tr_harness *harness;
        assert_ok(tr_harness_open(&options, &dram, NULL, &harness, &err));
        assert_ok(tr_harness_wait(harness, 100, &err));
        tr_harness_close(harness);
    }
}

int main(void) {
    ADD(a_failed_assertion_ends_a_run_on_rtl);
    ADD_LONG(a_failed_assertion_stops_an_emulated_board);
    ADD_LONG(no_assertion_fails_on_the_initial_noise);
    return run_added_tests();
}
