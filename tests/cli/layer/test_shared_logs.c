/* One log with records of several cores, machines and devices. */
#include "tests/support/logs.h"
#include "tests/support/own_rtl.h"
#include "tests/support/program.h"

#define LAYER "dense:in_channels=64,out_channels=32 --hw icebreaker"
#define TUNE "tune " LAYER " --tuner grid -j 1 --json --log l"

static double index_from_log(const char *log, const char *options) {
    const outcome ran = tilerig(0, format("run " LAYER " --json --log %s%s", log, options));
    assert_null(strstr(ran.err, "was tuned"));
    return number_at(ran.out, 0, "index");
}

static void each_rtl_keeps_its_own_best(void **state) {
    (void)state;
    edit_rtl("core/tr_alu.sv", "module ", "// A copy.\nmodule ");
    const double best = number_at(tilerig(0, TUNE " --trials 12").out, 0, "best.index");
    const char *stock = read_text("l");
    require(best != 0);
    assert_contains(tilerig(0, "run " LAYER " --log l --rtl mine").err, "tuned on other RTL");

    assert_int_equal(number_at(tilerig(0, TUNE " --trials 1 --rtl mine").out, 0, "trials"), 1);
    const char *both = read_text("l");
    assert_int_equal(count_lines("l"), 2);
    assert_string_equal(line_of(both, 1), stock);
    assert_int_equal(number_at(tilerig(0, TUNE " --trials 12").out, 0, "trials"), 0);
    assert_int_equal(number_at(tilerig(0, TUNE " --trials 1 --rtl mine").out, 0, "trials"), 0);
    assert_string_equal(read_text("l"), both);

    tilerig(0, "record pick l.trials --o picked");
    assert_string_equal(read_text("picked"), both);
    require(index_from_log("l", "") == best && index_from_log("l", " --rtl mine") == 0);

    tilerig(0, "report l.trials -o page.html");
    /* The tables of layers, of bounds and of cycles each name both. */
    for (size_t i = 0; i < 2; i++) {
        const char *label = format("<small>RTL %.7s", text_at(both, i, "tilerig.rtl"));
        assert_int_equal(count_parts(read_text("page.html"), label), 3);
    }

    /* The timing model mirrors the built-in core, even where another one is faster. */
    const char *digest = text_at(both, 0, "tilerig.rtl"), *other = text_at(both, 1, "tilerig.rtl");
    write_text("swapped", format("%s%s", replaced(stock, digest, other),
                                 replaced(line_of(both, 2), other, digest)));
    require(index_from_log("swapped", " -d sim") == 0);
}

static void a_record_that_names_no_rtl_is_used_and_kept(void **state) {
    (void)state;
    const double best = number_at(tilerig(0, TUNE " --trials 12").out, 0, "best.index");
    const char *line = read_text("l");
    const char *bare =
        replaced(line, format("\"rtl\": \"%s\", ", text_at(line, 0, "tilerig.rtl")), "");
    write_text("l", bare);
    require(index_from_log("l", "") == best);
    tilerig(0, TUNE " --trials 12");
    assert_int_equal(count_lines("l"), 1);

    const char *older = replaced(replaced(bare, "\"build\": \"", "\"build\": \"x"),
                                 "\"code_hash\": \"", "\"code_hash\": \"x");
    write_text("l", older);
    assert_contains(tilerig(0, "run " LAYER " --log l").err, "older build");
    tilerig(0, TUNE " --trials 12");
    assert_string_equal(read_text("l"), format("%s%s", older, line));
    require(index_from_log("l", "") == best);
}

static void a_log_for_another_device_gets_one_note(void **state) {
    (void)state;
    tilerig(0, "tune lstm -d sim --hw ulx3s --tuner grid --trials 2 --log l");
    const char *said = tilerig(0, "run lstm -d sim -d cpu --hw ulx3s --log l").err;
    assert_int_equal(count_parts(said, "note: "), 1);
    assert_contains(said, "l has no working record for cpu");

    tilerig(0, "tune lstm.dense.1 -d cpu --tuner grid --trials 1 --log l");
    said = tilerig(0, "run lstm -d sim -d cpu --hw ulx3s --log l").err;
    assert_int_equal(count_parts(said, "note: "), 1);
    assert_contains(said, "lstm.dense.4: l has no working record for it on cpu");
}

static void a_layer_for_the_host_needs_no_record(void **state) {
    (void)state;
    static const char model[] = "hw/../examples/shapes.tflite -d sim --portable --log l";
    tilerig(0, format("tune %s --trials 1", model));
    const char *said = tilerig(0, format("run %s", model)).err;
    require(!strstr(said, "no working record"));
}

static const struct machine {
    const char *name, *model, *hw, *difference;
} machines[] = {
    {"a stock PYNQ", "pynq_1x16_i8w8a32_15_15_18_17", "pynq", NULL},
    {"a PYNQ without a geometry", "pynq", "pynq", NULL},
    {"a PYNQ with other buffers", "pynq_1x16_i8w8a32_15_16_18_17", "pynq",
     "): LOG_INP_BUFF_SIZE is 16 there and 15 here\n"},
    {"a PYNQ for an Ultra96", "pynq_1x16_i8w8a32_15_15_18_17", "ultra96", "CLOCK_MHZ is 100 there"},
    {"an unknown board", "de10nano_1x16_i8w8a32_15_15_18_17", "pynq", "only the board's name"}};

static void the_note_says_what_differs(void **state) {
    const struct machine *row = *state;
    write_text("l", dense_record(row->model, 8, 1, 0.1));
    const outcome ran = tilerig(0, format("run l -d sim --log l --json --hw %s", row->hw));
    assert_string_equal(text_at(ran.out, 0, "source"), "log");
    if (row->difference)
        assert_contains(ran.err, row->difference);
    else
        assert_string_equal(ran.err, "");
}

static void our_own_boards_are_compared_key_by_key(void **state) {
    (void)state;
    write_text("slow.json", "{\"READ_LATENCY\": 64}");
    tilerig(0, "tune lstm.dense.1 -d sim --tuner grid --trials 1 --log l");
    assert_contains(tilerig(0, "run lstm.dense.1 -d sim --log l --hw slow.json").err,
                    "READ_LATENCY is 32 there and 64 here");
}

int main(void) {
    ADD_LONG(each_rtl_keeps_its_own_best);
    ADD(a_record_that_names_no_rtl_is_used_and_kept);
    ADD(a_log_for_another_device_gets_one_note);
    ADD(a_layer_for_the_host_needs_no_record);
    ADD_ROWS(the_note_says_what_differs, machines);
    ADD(our_own_boards_are_compared_key_by_key);
    return run_added_tests();
}
