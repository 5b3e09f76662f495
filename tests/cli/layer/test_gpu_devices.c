/* The commands on `cuda` and `opencl`, and where those are missing. */
#include "base/file.h"
#include "tests/support/program.h"

#define SMALL "conv2d:name=small,height=8,width=8,in_channels=32,out_channels=24,kernel=3,pad=1"

static const struct device_row {
    const char *name, *device;
} devices[] = {{"opencl tunes and resumes", "opencl"}, {"cuda tunes and resumes", "cuda"}};

static void tunes_and_resumes(void **state) {
    const char *device = ((const struct device_row *)*state)->device;
    if (!strstr(tilerig(0, "devices --json").out, format("\"%s:0\"", device))) skip();
    const char *command = format("tune " SMALL " -d %s -j 2 --json --trials", device);
    assert_int_equal(number_at(tilerig(0, format("%s 2", command)).out, 0, "trials"), 2);
    const outcome tuned = tilerig(0, format("%s 3", command));
    assert_int_equal(number_at(tuned.out, 0, "trials"), 1);
    assert_int_equal(number_at(tuned.out, 0, "failed"), 0);
    const char *log = format("%s.conv2d.log", device);
    assert_contains(read_text(log), format("-model=tilerig-%s_", device));
    const outcome ran = tilerig(0, format("run " SMALL " -d %s:0 --log %s --json", device, log));
    require(number_at(ran.out, 0, "correct") && number_at(ran.out, 0, "seconds") > 0);
    const double index = number_at(ran.out, 0, "index");
    require(index == number_at(tuned.out, 0, "best.index"));
    assert_contains(
        tilerig(2, format("run " SMALL " -d %s --knobs group_x=32,tile_x=2", device)).err,
        "would idle");
    assert_contains(tilerig(1, format("run lstm -d %s:99", device)).err, "no such device");
}

static const struct device_row quantized_devices[] = {{"opencl tunes quantised layers", "opencl"},
                                                      {"cuda tunes quantised layers", "cuda"}};

static void tunes_quantized_layers(void **state) {
    static const char *const layers[] = {"q" SMALL ",weight_zero=1,has_table=1",
                                         "qadd:channels=19,height=5,width=3,broadcast_b=h"};
    const char *device = ((const struct device_row *)*state)->device;
    if (!strstr(tilerig(0, "devices --json").out, format("\"%s:0\"", device))) skip();
    for (size_t i = 0; i < TR_COUNT(layers); i++) {
        const char *common = format("%s -d %s --log %zu.log --json", layers[i], device, i);
        const outcome tuned = tilerig(0, format("tune %s --trials 2", common));
        assert_int_equal(number_at(tuned.out, 0, "failed"), 0);
        const outcome ran = tilerig(0, format("run %s", common));
        require(number_at(ran.out, 0, "correct") && number_at(ran.out, 0, "seconds") > 0);
        require(number_at(ran.out, 0, "index") == number_at(tuned.out, 0, "best.index"));
    }
}

static void a_bad_number_is_bad_usage(void **state) {
    (void)state;
    assert_contains(tilerig(2, "run lstm -d cuda:first").err, "\"first\"");
    assert_contains(tilerig(2, "run lstm -d opencl:-1").err, "opencl:-1");
}

static void a_missing_device_is_explained_in_one_line(void **state) {
    (void)state;
    hide_gpus();
    const char *listed = tilerig(0, "devices --json").out;
    for (size_t i = 0; i < TR_COUNT(devices); i++) {
        const char *line = strstr(listed, format("{\"device\": \"%s\"", devices[i].device));
        require(line && !number_at(line, 0, "available"));
        const char *reason = text_at(line, 0, "detail");
        for (size_t command = 0; command < 2; command++) {
            const char *said =
                tilerig(1, format("%s lstm -d %s", command ? "tune" : "run", devices[i].device))
                    .err;
            assert_contains(said, reason);
            assert_int_equal(count_parts(said, "\n"), 1);
        }
    }
    require(!tr_path_exists("cuda.dense.log.trials"));
}

int main(void) {
    ADD_ROWS(tunes_and_resumes, devices);
    ADD_LONG_ROWS(tunes_quantized_layers, quantized_devices, 0);
    ADD(a_bad_number_is_bad_usage);
    ADD(a_missing_device_is_explained_in_one_line); /* Last, as it hides the devices. */
    return run_added_tests();
}
