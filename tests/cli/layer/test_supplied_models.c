/* The supplied models and single operators give LiteRT's reference outputs on every device. */
#include <glob.h>
#include <math.h>

#include "tests/support/network_checks.h"

enum { OPERATOR_CASES = 70 };

/* Timing is not the subject here. */
#define ONCE " --number 1 --repeat 1"

static const struct device {
    const char *name, *options;
} operator_devices[] = {{"the operators on sim", "-d sim"},
                        {"the operators on cpu", "-d cpu" ONCE},
                        {"the operators on rtl", "-d rtl"},
                        {"the operators on sim, portable", "-d sim --portable"}};

static const char *const tiny_models[] = {"ad01", "kws", "resnet8", "vww"};
static const char *const other_models[] = {
    "hello_world",        "micro_speech",       "streaming_wakeword", "person_detect",
    "mobilenet_v1_uint8", "mobilenet_v2_uint8", "mobilenet_v2",       "resnet18"};

static void the_operators_are_exact(void **state) {
    need_shared();
    glob_t cases;
    require(glob("shared/models/ops/*", GLOB_ONLYDIR, NULL, &cases) == 0);
    assert_int_equal(cases.gl_pathc, OPERATOR_CASES);
    for (size_t i = 0; i < cases.gl_pathc; i++)
        run_supplied(cases.gl_pathv[i] + strlen("shared/models/"),
                     ((const struct device *)*state)->options);
    globfree(&cases);
}

/* Returns the network's line. Its layers' lines must add up to it. */
static size_t check_sums(const char *lines, const char *key) {
    const size_t last = last_line(lines);
    double sum = 0;
    for (size_t line = 0; line < last; line++)
        sum += number_at(lines, line, key);
    require(sum > 0 && sum == number_at(lines, last, key));
    return last;
}

/* Only a softmax, and conversions before the first and after the last layer, may be on the host. */
static void assert_all_on_the_device(const char *lines) {
    const size_t last = check_sums(lines, "macs");
    for (size_t line = 0; line < last; line++) {
        const char *op = text_at(lines, line, "op");
        const bool converts = strstr(op, "quantize") && (line == 0 || line + 1 == last);
        if (strcmp(op, "softmax") != 0 && !converts)
            assert_string_equal(text_at(lines, line, "placed"), "device");
    }
    const int count = cJSON_GetArraySize(json_at(lines, last, "host_ops"));
    for (int i = 0; i < count; i++)
        assert_contains(" softmax quantize dequantize ",
                        format(" %s ", text_at(lines, last, format("host_ops.%d", i))));
}

static void assert_one_launch(const char *lines) {
    const size_t last = check_sums(lines, "cycles");
    assert_all_on_the_device(lines);
    assert_int_equal(number_at(lines, last, "launches"), 1);
    assert_int_equal(number_at(lines, last, "host_rescales"), 0);
}

static void is_exact_on_sim(void **state) {
    need_shared();
    assert_one_launch(run_supplied(*state, "-d sim"));
}

static void is_exact_on_cpu(void **state) {
    need_shared();
    assert_all_on_the_device(run_supplied(*state, "-d cpu" ONCE));
}

static void is_exact_on_rtl(void **state) {
    need_shared();
    const char *lines = run_supplied(*state, "-d rtl");
    assert_one_launch(lines);
    const char *predicted = tilerig(0, format("run %s -d sim --json", model_in(*state))).out;
    const double cycles = number_at(lines, last_line(lines), "cycles");
    require(fabs(number_at(predicted, last_line(predicted), "cycles") / cycles - 1) <= 0.01);
}

static void is_exact_when_portable(void **state) {
    need_shared();
    const char *lines = run_supplied(*state, "-d rtl --portable");
    require(number_at(lines, check_sums(lines, "cycles"), "host_rescales") > 0);
    assert_contains(lines, "\"placed\": \"device\", \"rescaled_by\": \"host\"");
}

static void is_exact_on_opencl(void **state) {
    need_shared();
    if (!strstr(tilerig(0, "devices --json").out, "\"opencl:0\"")) skip();
    assert_all_on_the_device(run_supplied(*state, "-d opencl" ONCE));
}

static void add_each(test_tier tier, const char *where, CMUnitTestFunction test,
                     const char *const *models, size_t count) {
    static char names[64][48];
    static size_t used;
    for (size_t i = 0; i < count && used < TR_COUNT(names); i++, used++) {
        snprintf(names[used], sizeof *names, "%s %s", models[i], where);
        add_test_to(tier, names[used], test, models[i]);
    }
}

int main(void) {
    /* PoCL's optimiser would take most of the time. */
    setenv("POCL_EXTRA_BUILD_FLAGS", "-cl-opt-disable", false);
    ADD_LONG_ROWS(the_operators_are_exact, operator_devices, 2);
    add_each(QUICK_TIER, "on sim", is_exact_on_sim, tiny_models, TR_COUNT(tiny_models));
    add_each(LONG_TIER, "on sim", is_exact_on_sim, other_models, TR_COUNT(other_models));
    add_each(QUICK_TIER, "on cpu", is_exact_on_cpu, tiny_models, TR_COUNT(tiny_models));
    add_each(LONG_TIER, "on cpu", is_exact_on_cpu, other_models, TR_COUNT(other_models));
    add_each(QUICK_TIER, "on rtl", is_exact_on_rtl, tiny_models, TR_COUNT(tiny_models));
    add_each(LONG_TIER, "on rtl, portable", is_exact_when_portable, tiny_models,
             TR_COUNT(tiny_models));
    add_each(QUICK_TIER, "on opencl", is_exact_on_opencl, tiny_models, 1);
    add_each(LONG_TIER, "on opencl", is_exact_on_opencl, tiny_models + 1,
             TR_COUNT(tiny_models) - 1);
    return run_added_tests();
}
