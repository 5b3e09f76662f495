#include "base/file.h"
#include "base/text.h"
#include "tests/support/program.h"

#define GATE "run lstm resnet-18 mobilenet dcgan --baseline base.csv --tolerance 1"

/* Writes CI's baseline as it would be if every layer had been `factor` times faster. */
static void write_baseline(double factor) {
    char *lines = read_text(SOURCE_ROOT "/tests/standard_cycles.csv");
    const char *text = format("%s\n", tr_text_split(&lines, '\n'));
    for (char *line; (line = tr_text_split(&lines, '\n')) && *line;) {
        const char *cycles = strrchr(line, ',') + 1;
        text = format("%s%.*s%.0f\n", text, (int)(cycles - line), line, atof(cycles) / factor);
    }
    write_text("base.csv", text);
}

static void the_standard_layers_keep_their_cycles(void **state) {
    (void)state;
    write_baseline(1);
    assert_string_equal(tilerig(0, GATE " --junit j.xml").err, "");
    assert_contains(read_text("j.xml"), "tests=\"24\" failures=\"0\"");
    require(!tr_path_exists("tilerig-failures"));
}

static void two_percent_more_cycles_fail_the_gate(void **state) {
    (void)state;
    write_baseline(1.02);
    const outcome gated = tilerig(1, GATE " --junit j.xml --json");
    assert_int_equal(count_parts(gated.err, "slower than in base.csv"), 24);
    assert_contains(gated.err, "error: resnet-18.C7 on rtl: ");
    assert_int_equal(count_parts(read_text("j.xml"), "<failure type=\"slowdown\""), 24);
    const char *replayed = tilerig(0, format("exec %s --json", text_at(gated.out, 4, "case"))).out;
    require(number_at(replayed, 0, "cycles") == number_at(gated.out, 4, "cycles"));
}

static const struct {
    const char *name;
} sources[] = {{"run lstm --json"},  {"run lstm --csv"},  {"run lstm -d sim --json"},
               {"tune lstm --json"}, {"tune lstm --csv"}, {"tune lstm --log base"}};

static void a_slower_memory_is_caught(void **state) {
    const char *output = tilerig(0, *(const char **)*state).out;
    if (!tr_path_exists("base")) write_text("base", output);
    write_text("slow.json", "{\"READ_LATENCY\": 60}");
    tilerig(0, "run lstm --baseline base");
    assert_contains(tilerig(1, "run lstm --baseline base --hw slow.json --failures f").err,
                    "cycles, up from 4,");
    require(tr_path_exists("f/lstm.dense.4.rtl/insn.bin"));
    tilerig(0, "run lstm --baseline base --hw slow.json --tolerance 10%");
}

static void a_baseline_that_gates_nothing_is_refused(void **state) {
    (void)state;
    write_text("base", "workload,cycles\nlstm.dense.1,9999\n");
    assert_contains(tilerig(2, "run dcgan --baseline base").err, "none of these workloads");
    assert_contains(tilerig(0, "run lstm --baseline base").err, "no result for lstm.dense.4");
    write_text("base", "workload,cycles\nlstm.dense.1,many\n");
    assert_contains(tilerig(2, "run lstm --baseline base").err, "base:2: cycles");
    write_text("base", "{\"workload\": \"a\", \"cycles\": 1}\n{\"workload\": \"lstm.den");
    assert_contains(tilerig(2, "run lstm --baseline base").err, "base:2: not valid JSON");
    write_text("base", "");
    assert_contains(tilerig(2, "run lstm --baseline base").err, "holds no results");
}

static void names_stay_text(void **state) {
    (void)state;
    write_text("base", "workload,cycles\n../<a>&'b',1\n");
    tilerig(1, "run dense:name=../<a>&'b',in_channels=1,out_channels=1 -d sim --baseline base "
               "--junit j.xml");
    assert_contains(read_text("j.xml"), "name=\"../&#60;a&#62;&#38;&#39;b&#39;\"");
    require(tr_path_exists("tilerig-failures/_.__a___b_.sim/case.json"));
}

int main(void) {
    ADD(the_standard_layers_keep_their_cycles);
    ADD(two_percent_more_cycles_fail_the_gate);
    ADD_ROWS(a_slower_memory_is_caught, sources);
    ADD(a_baseline_that_gates_nothing_is_refused);
    ADD(names_stay_text);
    return run_added_tests();
}
