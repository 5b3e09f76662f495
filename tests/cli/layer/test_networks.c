/* What `run`, `tune` and `workloads` do with a model. */
#include <math.h>
#include <unistd.h>

#include "base/file.h"
#include "driver/workload/tensor/npy.h"
#include "tests/support/files.h"
#include "tests/support/network_checks.h"
#include "tests/support/own_rtl.h"

#define KWS_INPUTS "shared/models/kws/inputs.npy"

static void link_models(void) {
    need_shared();
    require(symlink(model_in("kws"), "kws.tflite") == 0);
    require(symlink(model_in("hello_world"), "hello.tflite") == 0);
    require(symlink(model_in("ops/add"), "add.tflite") == 0);
}

static void put_zeros(const char *path, tr_tensor tensor) {
    assert_ok(tr_tensor_allocate(&tensor, &err));
    keep(tensor.data);
    assert_ok(tr_npy_write(path, &tensor, &err));
}

static void prints_a_row_for_each_layer_and_a_total(void **state) {
    (void)state;
    link_models();
    const char *text = tilerig(0, "run kws.tflite -d sim").out;
    const char *lines = tilerig(0, "run kws.tflite -d sim --json").out;
    const size_t last = last_line(lines);
    double shares = 0;
    for (size_t line = 0; line < last; line++) {
        assert_contains(text, format("\n%s ", text_at(lines, line, "workload")));
        if (line + 1 < last) shares += number_at(lines, line, "time_share");
    }
    require(fabs(shares - 1) < 1e-9);
    assert_string_equal(text_at(lines, last, "network"), "kws");
    assert_string_equal(text_at(lines, last, "host_ops.0"), "softmax");
    assert_int_equal(number_at(lines, last, "macs"), 2656768);
    const double most_lanes = 2656768 / (256 * number_at(lines, last, "cycles"));
    require(number_at(lines, last, "lanes") > 0.9 * most_lanes);
    require(number_at(lines, last, "lanes") <= most_lanes);
    assert_contains(assert_contains(text, " share "), " lanes");
    assert_contains(assert_contains(text, "\ntotal "), "2,656,768");
    assert_contains(text, "kws on sim: exact for 1 input; 1 launch; predicted cycles at 100 MHz\n");
    assert_contains(text, "The host computes softmax: ");
    assert_contains(tilerig(0, "run kws.tflite -d sim --portable").out,
                    "softmax, and rescales the sums of ");
}

static void gives_every_device_a_last_line(void **state) {
    (void)state;
    link_models();
    const char *lines = tilerig(0, "run hello.tflite -d sim -d cpu --json --repeat 2").out;
    assert_int_equal(last_line(lines), 7);
    assert_string_equal(text_at(lines, 6, "device"), "sim");
    assert_string_equal(text_at(lines, 7, "device"), "cpu");
    require(number_at(lines, 7, "seconds") > 0 && number_at(lines, 3, "time_share") > 0);
    const char *text = tilerig(0, "run hello.tflite lstm.dense.1 -d sim --hw pynq --hw ulx3s").out;
    assert_contains(assert_contains(text, "hello on sim (ulx3s): exact"), "lstm.dense.1");
}

static void runs_each_layer_alone_and_explains(void **state) {
    (void)state;
    link_models();
    const char *lines =
        tilerig(0, "run hello.tflite -d sim --layers --explain --trace t.json --json").out;
    for (size_t line = 0; line < 3; line++) {
        require(number_at(lines, line, "correct"));
        const double alone = number_at(lines, line, "alone_cycles");
        require(alone > 0 && alone == number_at(lines, line, "explain.model_cycles"));
        assert_contains(read_text("t.json"), format("\"cat\": \"layer\", \"name\": \"%s\"",
                                                    text_at(lines, line, "workload")));
    }
    const double cycles = number_at(lines, 3, "cycles");
    require(cycles == number_at(lines, 3, "explain.model_cycles"));
    cJSON *trace = cJSON_Parse(read_text("t.json"));
    require(trace);
    cJSON_Delete(trace);
    assert_contains(assert_contains(tilerig(0, "run hello.tflite -d sim --explain").out, "total"),
                    "Cycles by cause");
}

static void gates_on_a_baseline(void **state) {
    (void)state;
    link_models();
    static const char *const forms[] = {"--json", "--csv"};
    for (size_t i = 0; i < TR_COUNT(forms); i++) {
        write_text("base", tilerig(0, format("run kws.tflite -d sim %s", forms[i])).out);
        const outcome same = tilerig(0, "run kws.tflite -d sim --baseline base --junit j.xml -q");
        assert_string_equal(same.err, "");
        assert_contains(read_text("j.xml"), "tests=\"1\" failures=\"0\"");
        assert_contains(
            tilerig(1, "run kws.tflite -d sim --portable --baseline base --junit j.xml").err,
            "% slower than in base");
        assert_contains(read_text("j.xml"), "slowdown");
    }
    assert_contains(tilerig(2, "run hello.tflite -d sim --baseline base").err, "such as hello");
}

static void writes_one_output_for_one_input(void **state) {
    (void)state;
    link_models();
    put_zeros("x.npy", (tr_tensor){TR_INT8, 4, {1, 49, 10, 1}, NULL});
    tilerig(0, "run kws.tflite -d sim --input x.npy --output y.npy");
    assert_contains(read_text("y.npy") + 10, "'|i1', 'fortran_order': False, 'shape': (1, 12)");
}

static const struct refusal {
    const char *name, *words, *message;
} refusals[] = {
    {"an input of another shape", "run kws.tflite --input small.npy",
     "its shape is (1, 12), but the model takes (1, 49, 10, 1)"},
    {"an input of another type", "run kws.tflite --input unsigned.npy", "the model takes int8"},
    {"what converts it", "run kws.tflite --input unsigned.npy",
     "(scale 0.584702909, zero point 83)"},
    {"an input of real numbers", "run kws.tflite --input real.npy",
     "round(x / scale) + zero point"},
    {"a stack of no inputs", "run kws.tflite --input none.npy", "its shape is (0, 1, 49, 10, 1)"},
    {"too few inputs", "run add.tflite --input small.npy", "add has 2 inputs, but --input is"},
    {"too many outputs", "run kws.tflite --output a.npy --output b.npy", "kws has 1 output"},
    {"two outputs in one file", "run kws.tflite --output a.npy --output ./a.npy", "overwrite"},
    {"an output over an input",
     "run add.tflite --input small.npy --input none.npy --output small.npy --output b.npy",
     "--output small.npy would overwrite --input small.npy"},
    {"an output over the model", "run damaged.tflite --output damaged.tflite", "overwrite"},
    {"inputs for two models", "run kws.tflite hello.tflite --input " KWS_INPUTS, "one workload"},
    {"two inputs for a layer", "run lstm.dense.1 --input small.npy --input none.npy", "twice"},
    {"one config for all layers", "run kws.tflite --index 0", "give its configs with --log"},
    {"a model's own weights", "run kws.tflite --weights small.npy", "is for single layers"},
    {"a missing log", "run kws.tflite --log no.log", "no.log"},
    {"--layers without a model", "run lstm --layers", "--layers needs a model"},
    {"--explain on a processor", "run kws.tflite -d cpu --explain", "needs an accelerator"},
    {"a damaged model after a good one", "run kws.tflite damaged.tflite", "damaged.tflite"},
    {"a missing model", "tune no.tflite", "no.tflite"},
    {"operators that tilerig lacks",
     "run shared/models/movenet/movenet_single_pose_lightning_ptq.tflite", "movenet"},
};

static void is_refused(void **state) {
    const struct refusal *row = *state;
    link_models();
    put_zeros("small.npy", (tr_tensor){TR_INT8, 2, {1, 12}, NULL});
    put_zeros("unsigned.npy", (tr_tensor){TR_UINT8, 4, {1, 49, 10, 1}, NULL});
    put_zeros("real.npy", (tr_tensor){TR_FLOAT32, 4, {1, 49, 10, 1}, NULL});
    char nothing;
    assert_ok(
        tr_npy_write("none.npy", &(tr_tensor){TR_INT8, 5, {0, 1, 49, 10, 1}, &nothing}, &err));
    put_bytes("damaged.tflite", read_text("kws.tflite"), 1000);
    const size_t files = count_files("*");
    const outcome refused = tilerig(2, row->words);
    assert_contains(refused.err, row->message);
    assert_string_equal(refused.out, "");
    assert_int_equal(count_files("*"), files);
}

/* The first layer has one input, so only the later ones have sums of over 16 bits. */
static void names_the_first_wrong_layer(void **state) {
    (void)state;
    link_models();
    write_text("small.json", "{\"LOG_BLOCK\": 2, \"LOG_INP_BUFF_SIZE\": 12, "
                             "\"LOG_WGT_BUFF_SIZE\": 13, \"LOG_ACC_BUFF_SIZE\": 14}");
    const char *run = "run hello.tflite --hw small.json --portable --json --output y.npy "
                      "--input shared/models/hello_world/inputs.npy";
    edit_rtl("core/tr_gemm.sv", "(acc_i[32*lane+:32] & {32{accumulates_i}}) + dots[32*lane+:32]",
             "32'($signed(16'((acc_i[32*lane+:32] & {32{accumulates_i}}) + dots[32*lane+:32])))");
    const outcome wrong = tilerig(1, format("%s --rtl mine --locate case --junit j.xml", run));
    require(number_at(wrong.out, 0, "correct") && !number_at(wrong.out, 1, "correct"));
    require(!number_at(wrong.out, 3, "correct"));
    assert_string_equal(text_at(wrong.out, 3, "first_wrong"), "hello.1");
    assert_contains(wrong.err, "the first wrong layer is hello.1 (fully_connected)");
    assert_string_equal(text_at(wrong.out, 3, "finding.layer"), "hello.1");
    assert_contains(text_at(wrong.out, 3, "finding.assembly"), "gemm");
    assert_contains(read_text("j.xml"), "wrong result");
    require(!tr_path_exists("y.npy"));
    const char *replay = format("exec %s --portable", text_at(wrong.out, 3, "case"));
    tilerig(1, format("%s --rtl mine --locate none", replay));
    tilerig(0, replay);
    tilerig(0, run);
}

static size_t count_logged(const char *run) {
    return count_parts(tilerig(0, run).out, "\"source\": \"log\"");
}

/* Of a listing in JSON, with their repeat counts. */
static size_t count_layers(const char *listed) {
    size_t layers = count_parts(listed, "\n");
    for (const char *at = listed; (at = strstr(at, "\"repeat\": ")); at++)
        layers += strtoul(strchr(at, ' '), NULL, 10) - 1;
    return layers;
}

static void tunes_each_distinct_layer_once(void **state) {
    (void)state;
    link_models();
    const char *listed = tilerig(0, "workloads kws.tflite --json").out;
    const size_t layers = count_layers(listed);
    const outcome tuned = tilerig(0, "tune kws.tflite -d sim --json");
    /* Of kws's eleven layers, four are one depthwise and four one pointwise convolution. */
    assert_int_equal(layers, 11);
    assert_int_equal(count_parts(tuned.out, "\n"), 5);
    assert_contains(tuned.err, " of 5 distinct layers got faster");
    assert_int_equal(count_parts(tuned.err, "The best configs are in sim.kws.log;"), 1);
    assert_int_equal(count_logged("run kws.tflite -d sim --log sim.kws.log --json"), layers);
    const char *again = tilerig(0, "tune kws.tflite -d sim --json").out;
    assert_int_equal(count_parts(again, "\"trials\": 0,"), 5);
}

static void compares_with_the_default_configs(void **state) {
    (void)state;
    link_models();
    const char *tuned = tilerig(0, "tune kws.tflite -d sim --tuner grid --trials 2 --json").out;
    const char *alone = tilerig(0, "run kws.tflite -d sim --layers --json").out;
    for (size_t line = 0; line < 3; line++) {
        const double usual = number_at(alone, line, "alone_seconds");
        require(number_at(tuned, line, "default_seconds") == usual);
        require(number_at(tuned, line, "best.seconds") <= usual);
    }
    assert_contains(tilerig(0, "tune hello.tflite -d cpu --trials 3").out,
                    "with the default configs");
}

static void its_table_of_layers_tunes_the_model(void **state) {
    (void)state;
    need_shared();
    static const char *const forms[] = {"csv", "json"};
    const char *model = model_in("resnet8");
    for (size_t i = 0; i < TR_COUNT(forms); i++) {
        const char *table = format("layers.%s", forms[i]), *log = format("%s.log", forms[i]);
        write_text(table, tilerig(0, format("workloads %s --%s", model, forms[i])).out);
        const size_t layers = count_layers(tilerig(0, format("workloads %s --json", table)).out);
        assert_int_equal(layers, 14);
        tilerig(0, format("tune %s -d sim --trials 1 --log %s", table, log));
        assert_int_equal(count_logged(format("run %s -d sim --log %s --json", model, log)), layers);
    }
}

static void names_stay_text(void **state) {
    (void)state;
    need_shared();
    const char *name = "=<b>&\"\033[2J.tflite";
    require(symlink(model_in("hello_world"), name) == 0);
    require(!strchr(tilerig(0, format("run %s -d sim --junit j.xml", name)).out, '\033'));
    require(!strstr(read_text("j.xml"), "<b>"));
    const char *csv = tilerig(0, format("run %s -d sim --csv", name)).out;
    require(!strstr(csv, "\n=") && !strstr(csv, ",=") && !strstr(csv, "\"="));
}

int main(void) {
    ADD(prints_a_row_for_each_layer_and_a_total);
    ADD(gives_every_device_a_last_line);
    ADD(runs_each_layer_alone_and_explains);
    ADD(gates_on_a_baseline);
    ADD(writes_one_output_for_one_input);
    ADD_ROWS(is_refused, refusals);
    ADD_LONG(names_the_first_wrong_layer);
    ADD(tunes_each_distinct_layer_once);
    ADD(compares_with_the_default_configs);
    ADD(its_table_of_layers_tunes_the_model);
    ADD(names_stay_text);
    return run_added_tests();
}
