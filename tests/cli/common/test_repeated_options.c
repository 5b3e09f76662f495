/* No option that is given twice is dropped. */
#include "tests/support/program.h"

#define LAYER "lstm.dense.1"
#define BOTH " --hw ulx3s --hw pynq"

static const struct refusal {
    const char *name, *message;
} refusals[] = {{"run lstm --seed 1 --seed 2", "--seed is given twice, as \"1\" and \"2\""},
                {"run lstm --baseline a --baseline b", "--baseline is given twice"},
                {"run lstm --tolerance 1 --tolerance 2", "--tolerance is given twice"},
                {"run lstm --knobs tile_co=2 --knobs tile_ci=2", "join them with a comma"},
                {"run lstm --knobs tile_co=2,tile_co=4", "tile_co is given twice"},
                {"tune lstm --timeout 1 --timeout 2", "--timeout is given twice"},
                {"tune lstm -j 1 --nproc 2", "--jobs is given twice"},
                {"compile " LAYER " -o a --out=b", "--out is given twice"},
                {"compile " LAYER " -o a -d sim -d rtl", "compile takes one -d"},
                {"compile " LAYER " -o a" BOTH, "but compile takes one"},
                {"sweep lstm" BOTH, "but sweep takes one"},
                {"board build ulx3s" BOTH, "but board build takes one"},
                {"record pick --i a --i b", "--i is given twice"},
                {"export execution --presets smoke --presets cpu", "--presets is given twice"},
                {"export execution --shard_count rtl=2,rtl=3", "gives rtl twice"},
                {"run --plan p" BOTH, "at most one --hw"},
                {"run lstm -d cpu" BOTH, "several --hw need -d rtl or -d sim"},
                {"run lstm -d sim -d axi" BOTH, "-d axi takes one --hw"},
                {"run lstm --wave w.fst" BOTH, "--wave takes one --hw"},
                {"run lstm -d sim --hw zedboard --hw pynq", "zedboard"}};

static void is_refused(void **state) {
    const struct refusal *row = *state;
    assert_contains(tilerig(2, row->name).err, row->message);
}

static void the_same_value_again_is_harmless(void **state) {
    (void)state;
    assert_string_equal(
        tilerig(0, "run lstm -d sim --seed 7 --seed=07 --hw ulx3s --hw ulx3s --json --json").out,
        tilerig(0, "run lstm -d sim --seed 7 --hw ulx3s --json").out);
}

static double cycles_alone(const char *hw) {
    return number_at(tilerig(0, format("run " LAYER " -d sim --hw %s --json", hw)).out, 0,
                     "cycles");
}

static void run_gives_a_row_for_each_hw(void **state) {
    (void)state;
    const double ulx3s = cycles_alone("ulx3s"), pynq = cycles_alone("pynq");
    require(ulx3s != pynq);
    const char *rows = tilerig(0, "run lstm -d sim -d cpu --json --junit j.xml" BOTH).out;
    assert_int_equal(count_parts(rows, "\n"), 2 * 3);
    assert_int_equal(count_parts(rows, "\"hw\""), 2 * 2);
    assert_string_equal(text_at(rows, 0, "hw"), "ulx3s");
    assert_int_equal(number_at(rows, 0, "cycles"), ulx3s);
    assert_string_equal(text_at(rows, 1, "hw"), "pynq");
    assert_int_equal(number_at(rows, 1, "cycles"), pynq);
    assert_string_equal(text_at(rows, 2, "device"), "cpu");
    assert_contains(read_text("j.xml"), "sim (ulx3s)");
    assert_contains(read_text("j.xml"), "sim (pynq)");

    const char *table = tilerig(0, "run lstm -d sim --explain" BOTH).out;
    assert_contains(assert_contains(table, "sim (ulx3s) ms"), "sim (pynq) ms");
    assert_contains(table, "speed over sim (ulx3s)");
    assert_contains(table, LAYER " on sim (pynq)");
}

static void each_hw_is_gated_by_its_own_rows(void **state) {
    (void)state;
    const char *csv = tilerig(0, "run lstm -d sim --csv" BOTH).out;
    assert_int_equal(count_parts(csv, ",ulx3s"), 2 * 2);
    write_text("base.csv", csv);
    const char *rows =
        tilerig(0, "run lstm -d sim --hw pynq --hw ulx3s --baseline base.csv --json").out;
    for (size_t line = 0; line < 4; line++) {
        const double cycles = number_at(rows, line, "cycles");
        assert_int_equal(number_at(rows, line, "baseline_cycles"), cycles);
    }
}

static void tune_keeps_a_record_for_each_hw(void **state) {
    (void)state;
    const char *tuned = tilerig(0, "tune " LAYER " -d sim --trials 2 --log l --json" BOTH).out;
    const outcome ran = tilerig(0, "run " LAYER " -d sim --log l --json" BOTH);
    assert_string_equal(ran.err, "");
    assert_int_equal(count_lines("l"), 2);
    for (size_t line = 0; line < 2; line++) {
        assert_string_equal(text_at(tuned, line, "hw"), line ? "pynq" : "ulx3s");
        const double best = number_at(tuned, line, "best.cycles");
        assert_int_equal(number_at(ran.out, line, "cycles"), best);
    }
}

static void space_names_each_hw(void **state) {
    (void)state;
    const char *summary = tilerig(0, "space " LAYER BOTH).out,
               *list = tilerig(0, "space " LAYER " --list" BOTH).out;
    assert_contains(assert_contains(summary, LAYER " on rtl (ulx3s)"), LAYER " on rtl (pynq)");
    assert_contains(assert_contains(list, "rtl (ulx3s)"), "rtl (pynq)");
}

static void report_tries_every_hw(void **state) {
    (void)state;
    static const char unknown[] = "the hardware is unknown";
    write_text("a.json", "{\"LOG_BLOCK\": 5}");
    write_text("b.json", "{\"LOG_WGT_BUFF_SIZE\": 16}");
    write_text("rows", tilerig(0, "run " LAYER " -d sim --hw a.json --hw b.json --json").out);
    tilerig(0, "report rows -o one.html --hw b.json");
    assert_contains(read_text("one.html"), unknown);
    tilerig(0, "report rows -o both.html --hw a.json --hw b.json");
    assert_int_equal(count_parts(read_text("both.html"), unknown), 0);
    assert_contains(tilerig(2, "report rows -o a.json --hw a.json --hw b.json").err,
                    "would overwrite --hw a.json");
}

int main(void) {
    ADD_ROWS(is_refused, refusals);
    ADD(the_same_value_again_is_harmless);
    ADD(run_gives_a_row_for_each_hw);
    ADD(each_hw_is_gated_by_its_own_rows);
    ADD(tune_keeps_a_record_for_each_hw);
    ADD(space_names_each_hw);
    ADD(report_tries_every_hw);
    return run_added_tests();
}
