#include <unistd.h>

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
    assert_int_equal(count_parts(tilerig(0, GATE " --junit j.xml").err, "base.csv"), 0);
    assert_contains(read_text("j.xml"), "tests=\"24\" failures=\"0\"");
    require(!tr_path_exists("tilerig-failures"));
}

static void portable_code_keeps_its_cycles(void **state) {
    (void)state;
    const char *lines = tilerig(0, "run resnet-18 --portable -d sim --json").out;
    double cycles = 0;
    for (size_t layer = 0; layer < 10; layer++)
        cycles += number_at(lines, layer, "cycles");
    assert_in_range(cycles, 1, 2640190 * 1.01);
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

#define SLOW_LAYER "dense:name=a,in_channels=512,out_channels=64 -d sim"
#define LAYER "dense:name=a,in_channels=256,out_channels=64 -d sim"

static const struct format {
    const char *name, *file;
} formats[] = {{"run --json", "base"},        {"run --csv", "base"},
               {"tune --json", "base"},       {"tune --csv", "base"},
               {"tune --log m.log", "m.log"}, {"tune --tuner grid --log m.log", "m.log.trials"}};

static void the_nearest_row_gates(void **state) {
    static const struct {
        const char *words, *note;
    } runs[] = {{SLOW_LAYER, "is of another shape"},
                {LAYER " --hw slow.json", "is of other hardware"},
                {LAYER " --portable", "is of portable code"},
                {LAYER, NULL}};
    const struct format *row = *state;
    write_text("slow.json", "{\"READ_LATENCY\": 60}");
    const char *gate = format("run " LAYER " --json --tolerance 1 --baseline %s", row->file),
               *all = "";
    for (size_t i = 0; i < TR_COUNT(runs); i++) {
        all = format("%s%s", all, tilerig(0, format("%s %s", row->name, runs[i].words)).out);
        write_text("base", all);
        const outcome gated = tilerig(i == 0, gate); /* Another shape gates nothing. */
        if (runs[i].note) {
            assert_contains(gated.err, runs[i].note);
        } else {
            assert_string_equal(gated.err, "");
            require(number_at(gated.out, 0, "change") >= 0);
        }
    }
}

static void macs_tell_shapes_apart_in_older_output(void **state) {
    (void)state;
    write_text("base", "workload,macs,cycles\na,32768,99999\na,16384,7\n");
    assert_contains(tilerig(1, "run " LAYER " --baseline base").err, "up from 7;");
}

static const struct clash {
    const char *name, *message;
} clashes[] = {
    {"lstm --baseline kept --junit kept", "--junit kept would overwrite --baseline kept"},
    {"lstm --baseline link --trace ./kept", "--trace ./kept would overwrite --baseline link"},
    {"lstm --log kept --junit link", "would overwrite --log kept"},
    {"lstm.dense.1 --weights kept --output kept", "would overwrite --weights kept"},
    {"kept --trace kept", "would overwrite the operand kept"},
    {"lstm --trace new --junit ./new", "--trace new would overwrite --junit ./new"}};

static void an_output_overwrites_nothing_else(void **state) {
    const struct clash *row = *state;
    const char *text = "workload,cycles\nlstm.dense.1,9999\n";
    write_text("kept", text);
    require(symlink("kept", "link") == 0);
    assert_contains(tilerig(2, format("run %s -d sim", row->name)).err, row->message);
    assert_string_equal(read_text("kept"), text);
    tilerig(0, "run lstm.dense.1 -d sim --trace /dev/null --junit /dev/null");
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
    write_text("base", "layer,cycles\nlstm.dense.1,9999\n");
    assert_contains(tilerig(2, "run lstm --baseline base").err, "lacks the column \"workload\"\n");
    write_text("base", "workload;time\nlstm.dense.1;9999\n");
    assert_contains(tilerig(2, "run lstm --baseline base").err, "column \"cycles\" or \"seconds\"");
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
    ADD_LONG(the_standard_layers_keep_their_cycles);
    ADD(portable_code_keeps_its_cycles);
    ADD_LONG(two_percent_more_cycles_fail_the_gate);
    ADD_ROWS(a_slower_memory_is_caught, sources);
    ADD_ROWS(the_nearest_row_gates, formats);
    ADD(macs_tell_shapes_apart_in_older_output);
    ADD_ROWS(an_output_overwrites_nothing_else, clashes);
    ADD(a_baseline_that_gates_nothing_is_refused);
    ADD(names_stay_text);
    return run_added_tests();
}
