/* Each limit of docs/commands.md is refused by name. `./dev bench limits` times the same inputs. */
#include "tests/support/program.h"
#include "tests/support/sized_inputs.h"

static void is_refused(void **state) {
    const sized_input *input = *state;
    assert_ok(write_sized_input(input, input->count, ".", &err));
    const outcome refused = await_tilerig(start_tilerig(input->words));
    if (strstr(refused.err, "this build has no")) skip();
    assert_contains(refused.err, input->message);
    require(refused.status == 2 && !strstr(refused.err, "Sanitizer") &&
            !strstr(refused.err, "runtime error"));
}

static void a_table_at_its_limits_is_read(void **state) {
    (void)state;
    const sized_input wide = {.path = "in", .head = "", .item = "c@,", .tail = "op,task\n"},
                      titled = {.path = "in",
                                .head = "",
                                .item = "title\n",
                                .tail = "op,in_channels,out_channels\ndense,1,1"};
    assert_ok(write_sized_input(&wide, 16382, ".", &err));
    assert_contains(tilerig(2, "workloads in").err, "holds no workloads");
    assert_ok(write_sized_input(&titled, 99, ".", &err));
    tilerig(0, "workloads in");
}

static void a_log_may_be_larger_than_any_table(void **state) {
    (void)state;
    tilerig(0, "tune lstm.dense.1 -d sim --trials 1 --log log");
    const sized_input log = {
        .path = "in", .head = read_text("log"), .item = format("#%*s\n", 1 << 16, ""), .tail = ""};
    assert_ok(write_sized_input(&log, 1025, ".", &err));
    assert_contains(tilerig(0, "workloads in").out, "lstm.dense.1");
}

static void a_line_with_too_many_values_is_skipped(void **state) {
    (void)state;
    const sized_input line = {
        .path = "in", .head = "{\"input\": [", .item = "[0],", .tail = "0]}\n"};
    assert_ok(write_sized_input(&line, 1 << 17, ".", &err));
    assert_contains(await_tilerig(start_tilerig("record read in")).err,
                    "in:1: skipping this line: the JSON has more than the limit of 262144 values");
}

int main(void) {
    for (const sized_input *input = inputs_past_limits; input->name; input++)
        add_test(input->name, is_refused, input);
    ADD(a_table_at_its_limits_is_read);
    ADD(a_log_may_be_larger_than_any_table);
    ADD(a_line_with_too_many_values_is_skipped);
    return run_added_tests();
}
