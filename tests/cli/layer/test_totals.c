/* Repeat counts, and the totals and shares of tables. */
#include "base/decimal.h"
#include "tests/support/program.h"

#define SMALL "dense:M=1,N=32,K=32"
#define LARGE "dense:M=4,N=128,K=64"
#define TABLE SMALL ",name=small,repeat=3 " LARGE ",name=large"

/* The line of a table that starts so. */
static const char *line_of(const char *table, const char *start) {
    const char *line = assert_contains(table, format("\n%s ", start)) + 1;
    return format("%.*s", (int)strcspn(line, "\n"), line);
}

typedef struct {
    double small, large, total; /* In cycles. */
} costs;

static costs costs_on(const char *hw) {
    const char *rows = tilerig(0, format("run " TABLE " -d sim --json --hw %s", hw)).out;
    assert_int_equal(count_parts(rows, "\n"), 2);
    assert_int_equal(number_at(rows, 0, "repeat"), 3);
    const double small = number_at(rows, 0, "cycles"), large = number_at(rows, 1, "cycles");
    return (costs){small, large, 3 * small + large};
}

static const char *share(double part, double whole) {
    return format(" %.1f%%", 100 * part / whole);
}

static const char *count(double number) {
    return format(" %s", tr_format_count((uint64_t)number).text);
}

static const struct command { const char *name; } commands[] = {{"run"}, {"tune --trials 1"}};

static void totals_weigh_by_the_repeat_count(void **state) {
    const char *command = ((const struct command *)*state)->name;
    const costs usual = costs_on("default");
    const char *table = tilerig(0, format("%s " TABLE " -d sim", command)).out;
    assert_contains(line_of(table, "small"), share(3 * usual.small, usual.total));
    assert_contains(line_of(table, "large"), share(usual.large, usual.total));
    const double macs = 3 * 32 * 32 + 4 * 128 * 64;
    const char *total = assert_contains(line_of(table, "total"), count(usual.total));
    assert_contains(assert_contains(total, format(" %.2f ", 0.2 * macs / usual.total)),
                    share(macs / 256, usual.total));
    assert_int_equal(
        count_parts(tilerig(0, format("%s " TABLE " -d sim --csv", command)).out, "\n"), 3);
    assert_null(strstr(tilerig(0, format("%s " SMALL " -d sim", command)).out, "total"));
}

static void machines_stand_side_by_side(void **state) {
    const char *command = ((const struct command *)*state)->name;
    const costs usual = costs_on("default"), wide = costs_on("LOG_BLOCK=5");
    const char *table =
        tilerig(0, format("%s " TABLE " -d sim --hw default --hw LOG_BLOCK=5,name=wide", command))
            .out;
    table = assert_contains(assert_contains(table, "sim (default) ms"), "sim (wide) ms");
    assert_contains(assert_contains(line_of(table, "small"), share(3 * usual.small, usual.total)),
                    share(3 * wide.small, wide.total));
    assert_contains(assert_contains(line_of(table, "total"), format(" %.4f", usual.total / 1e5)),
                    format(" %.4f", wide.total / 1e5));
    assert_contains(line_of(table, "speed over"), format("%.2fx", usual.total / wide.total));
}

static void a_layer_that_one_machine_cannot_run_stops_nothing(void **state) {
    const char *command = ((const struct command *)*state)->name;
    const char *table =
        tilerig(1, format("%s max_pool:channels=16,height=4,width=4,kernel=2,name=pool " LARGE
                          ",name=large -d sim --hw RESCALE=0 --hw default",
                          command))
            .out;
    table = assert_contains(table, "sim (RESCALE=0) ms");
    assert_contains(assert_contains(line_of(table, "pool"), "cannot run"), "%");
    assert_int_equal(count_parts(line_of(table, "large"), "%"), 2);
    assert_int_equal(count_parts(line_of(table, "total"), "incomplete"), 1);
    assert_int_equal(count_parts(line_of(table, "total of common"),
                                 format("%.4f", costs_on("default").large / 1e5)),
                     2);
}

static void a_total_is_compared_with_the_baseline(void **state) {
    (void)state;
    const costs usual = costs_on("default");
    write_text("base.csv",
               format("workload,cycles\nsmall,%.0f\nlarge,%.0f\n", 2 * usual.small, usual.large));
    const double before = usual.total + 3 * usual.small;
    const char *total =
        line_of(tilerig(0, "run " TABLE " -d sim --baseline base.csv").out, "total");
    assert_contains(assert_contains(total, count(before)), share(usual.total - before, before));
}

static void a_networks_layers_stand_side_by_side(void **state) {
    (void)state;
    const char *command =
        "run " SOURCE_ROOT "/examples/shapes.tflite -d sim --hw default --hw ulx3s";
    const char *rows = tilerig(0, format("%s --json", command)).out,
               *table = tilerig(0, command).out;
    const size_t last = count_parts(rows, "\n") - 1;
    assert_contains(line_of(table, "shapes.0"), share(number_at(rows, 0, "time_share"), 1));
    assert_int_equal(count_parts(line_of(table, "shapes.9"), "host"), 2);
    assert_contains(line_of(table, "total"),
                    format(" %.4f", 1000 * number_at(rows, last, "seconds")));
}

static const struct form {
    const char *name, *text;
} forms[] = {{"CSV", "op,M,N,K,repeat\ndense,1,8,8,12\n"},
             {"a count column", "op;M;N;K;Count\ndense;1;8;8;12\n"},
             {"a sign before", "op,M,N,K,repeats\ndense,1,8,8,× 12\n"},
             {"a sign after", "op,M,N,K,repeats\ndense,1,8,8,12x\n"},
             {"a topology", "Layer,M,N,K,Repeat,\na,1,8,8,12,\n"},
             {"JSON", "[{\"op\": \"dense\", \"M\": 1, \"N\": 8, \"K\": 8, \"repeat\": 12}]"}};

static void a_table_gives_the_count(void **state) {
    write_text("t", ((const struct form *)*state)->text);
    assert_int_equal(number_at(tilerig(0, "workloads t --json").out, 0, "repeat"), 12);
    write_text("again", tilerig(0, "workloads t --csv").out);
    assert_contains(line_of(tilerig(0, "workloads again").out, "total"), " 768");
}

static void a_bad_count_is_refused(void **state) {
    (void)state;
    static const char *const counts[] = {"0", "1.5", "3x3", "x3x", "x", "1048577"};
    for (size_t i = 0; i < TR_COUNT(counts); i++)
        assert_contains(tilerig(2, format("workloads " SMALL ",repeat=%s", counts[i])).err,
                        "repeat must be");
}

static void a_models_equal_layers_are_one_row(void **state) {
    (void)state;
    need_shared();
    const char *rows = tilerig(0, "workloads shared/models/kws/kws_ref_model.tflite --json").out;
    assert_int_equal(count_parts(rows, "\"repeat\": 4"), 2);
    assert_contains(
        line_of(tilerig(0, "workloads shared/models/kws/kws_ref_model.tflite").out, "total"),
        " 2,656,768");
}

int main(void) {
    ADD_ROWS(totals_weigh_by_the_repeat_count, commands);
    ADD_ROWS(machines_stand_side_by_side, commands);
    ADD_ROWS(a_layer_that_one_machine_cannot_run_stops_nothing, commands);
    ADD(a_total_is_compared_with_the_baseline);
    ADD(a_networks_layers_stand_side_by_side);
    ADD_ROWS(a_table_gives_the_count, forms);
    ADD(a_bad_count_is_refused);
    ADD(a_models_equal_layers_are_one_row);
    return run_added_tests();
}
