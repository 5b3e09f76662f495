/* The cycles of the small supplied networks on rtl, and what results on other hardware count for.
 */
#include "tests/support/network_checks.h"

/* The ceilings lie 2% above the present cycles, and all are below the project's targets. */
static const struct row {
    const char *name, *folder, *options;
    double most_cycles;
} rows[] = {
    {"resnet8", "resnet8", "-d rtl", 61400},
    {"kws", "kws", "-d rtl", 19400},
    {"vww", "vww", "-d rtl", 76800},
    {"ad01", "ad01", "-d rtl", 38400},
    {"resnet8 on ulx3s", "resnet8", "-d rtl --hw ulx3s", 277400},
    {"kws on ulx3s", "kws", "-d rtl --hw ulx3s", 61800},
    {"vww on ulx3s", "vww", "-d rtl --hw ulx3s", 400500},
    {"ad01 on ulx3s", "ad01", "-d rtl --hw ulx3s", 184900},
    {"mobilenet_v2 by the timing model", "mobilenet_v2", "-d sim", 2150000},
    {"resnet18 by the timing model", "resnet18", "-d sim", 7270000},
};

static void stays_within_its_cycles(void **state) {
    const struct row *row = *state;
    need_shared();
    const char *lines =
        tilerig(0, format("run %s %s --json", model_in(row->folder), row->options)).out;
    assert_int_equal(number_at(lines, last_line(lines), "launches"), 1);
    assert_in_range(number_at(lines, last_line(lines), "cycles"), 1, row->most_cycles);
}

#define SIZES "height=12,width=12,channels=16,out_channels=16,kernel=3"

static const char *fingerprint(const char *workload, const char *options) {
    const char *lines = tilerig(0, format("run %s -d sim --json%s", workload, options)).out;
    return format("%s", text_at(lines, last_line(lines), "fingerprint"));
}

/* `pynq` is the default machine without the rescale unit. */
static void only_quantised_results_depend_on_the_rescale_unit(void **state) {
    (void)state;
    const char *const model = SOURCE_ROOT "/examples/shapes.tflite";
    assert_string_equal(fingerprint("conv2d:" SIZES, ""),
                        fingerprint("conv2d:" SIZES, " --hw pynq"));
    assert_string_not_equal(fingerprint("qconv2d:" SIZES, ""),
                            fingerprint("qconv2d:" SIZES, " --hw pynq"));
    assert_string_not_equal(fingerprint(model, ""), fingerprint(model, " --hw pynq"));

    const char *const machines[] = {"", " --hw pynq"};
    double best[2];
    for (size_t i = 0; i < 2; i++)
        best[i] = number_at(
            tilerig(0, format("tune qconv2d:" SIZES " -d sim --log a.log --json%s", machines[i]))
                .out,
            0, "best.cycles");
    require(best[0] < best[1]);
    for (size_t i = 0; i < 2; i++) {
        const outcome ran =
            tilerig(0, format("run qconv2d:" SIZES " -d sim --log a.log --json%s", machines[i]));
        assert_int_equal(number_at(ran.out, 0, "cycles"), best[i]);
        assert_string_equal(ran.err, "");
    }
    assert_contains(assert_contains(tilerig(0, "record read a.log --code").out, "config "), "alu ");
}

int main(void) {
    ADD_LONG_ROWS(stays_within_its_cycles, rows, 4);
    ADD(only_quantised_results_depend_on_the_rescale_unit);
    return run_added_tests();
}
