#include "base/file.h"
#include "driver/workload/tensor/npy.h"
#include "tests/support/program.h"

#define VGG "conv2d:height=14,width=14,in_channels=512,out_channels=512,kernel=3,pad=1"

static const struct refusal {
    const char *name, *message;
} refusals[] = {
    {"run " VGG " --knobs tile_h=14,tile_w=14,tile_co=32",
     "6272 accumulator entries needed, 2048 present"},
    {"run lstm --knobs tile_ci=3", "its choices are 1 2 4 8 16"},
    {"run lstm --knobs tile_h=1", "unknown knob"},
    {"run lstm --index 99999999", "outside its space"},
    {"run lstm --index 1 --log l", "choose one"},
    {"run lstm --log missing.log", "missing.log"},
    {"run lstm --output y.npy", "one workload"},
    {"run lstm.dense.1 --input missing.npy --weights missing.npy", "missing.npy"},
    {"run resnet-18.C1", "resnet-18.C2"},
    {"run vgg", "not a file, a built-in table"},
    {"run dense:in_chanels=3", "did you mean in_channels?"},
    {"run lstm -d fpga", "unknown device"},
    {"run lstm -d ulx3s", "-d sim --hw ulx3s"},
    {"run lstm -d sim:mmx", "portable"},
    {"run lstm -d sim --wave w.fst", "need the rtl device"},
    {"run lstm --hw zedboard", "pynq"},
    {"run lstm --rtl nowhere", "nowhere"},
    {"run lstm --seeed 1", "did you mean --seed?"},
    {"run lstm --json --csv", "choose one"},
    {"run", "usage"},
    {"tune lstm --trials 0", "--trials"},
    {"tune lstm --timeout soon", "--timeout"},
    {"tune lstm --tuner best", "random"},
    {"compile lstm -o case", "a case holds one"},
    {"exec nowhere", "nowhere/case.json"},
    {"tume", "did you mean tune?"},
};

static void exits_2(void **state) {
    const struct refusal *row = *state;
    const outcome refused = tilerig(2, row->name);
    assert_contains(refused.err, row->message);
    assert_string_equal(refused.out, "");
}

/* Most are shapes on which upstream's users came to grief. */
static const struct {
    const char *name;
} exact_runs[] = {
    {VGG " --index 588 --portable -d sim"},
    {"DCGAN.CT1 -d sim -d rtl"},
    {"conv2d:height=8,width=8,in_channels=16,out_channels=16,kernel=3 resnet-18.C2 --hw 32.json "
     "-d fsim"},
    {"conv2d:height=64,width=64,in_channels=3,out_channels=10,kernel=7,stride=2,pad=3 -d tsim"},
    {"conv2d:height=50,width=50,in_channels=2,out_channels=2,kernel=48,pad=20 -d sim"},
    {"conv2d:height=2,width=3,in_channels=5,out_channels=7,pad=17 -d sim -d rtl"},
    {"dense:batch=3000,in_channels=1,out_channels=1,shift=0 -d rtl --back-pressure 50"},
};

static void is_exact(void **state) {
    write_text("32.json", "{\"LOG_BLOCK\": 5}");
    const char *lines = tilerig(0, format("run %s --json", *(const char **)*state)).out;
    require(number_at(lines, 0, "cycles") > 0);
    assert_int_equal(count_parts(lines, "\"correct\": true"), count_parts(lines, "\n"));
}

static void figures_agree_and_repeat(void **state) {
    (void)state;
    const char *once = tilerig(0, "run resnet-18.C10 --index 203 --json").out;
    assert_string_equal(
        tilerig(0, "run resnet-18.C10 --index 203 --json --number 5 --repeat 3").out, once);
    const double cycles = number_at(once, 0, "cycles");
    assert_int_equal(number_at(once, 0, "macs"), 6422528);
    assert_int_equal(number_at(once, 0, "knobs.tile_co"), 16);
    assert_float_equal(number_at(once, 0, "seconds") * 100e6, cycles, 0.01);
    assert_float_equal(number_at(once, 0, "utilization"), 6422528.0 / 256 / cycles, 1e-6);
    assert_float_equal(number_at(once, 0, "gops"), 2 * 6422528 / cycles / 10, 1e-4);
}

static void computes_on_the_users_tensors(void **state) {
    (void)state;
    int8_t input[] = {1, 2, 3}, weights[] = {10, 20, 30, -40, 5, -6}, output[2];
    int32_t bias[] = {-5, 100};
    assert_ok(tr_npy_write("x.npy", &(tr_tensor){TR_INT8, 2, {1, 3}, input}, &err));
    assert_ok(tr_npy_write("w.npy", &(tr_tensor){TR_INT8, 2, {2, 3}, weights}, &err));
    assert_ok(tr_npy_write("b.npy", &(tr_tensor){TR_INT32, 1, {2}, bias}, &err));
    tilerig(0, "run dense:in_channels=3,out_channels=2,shift=1 --input x.npy --weights w.npy "
               "--bias b.npy --output y.npy");
    assert_ok(tr_npy_read("y.npy", &(tr_tensor){TR_INT8, 2, {1, 2}, output}, &err));
    assert_memory_equal(output, ((int8_t[]){140 / 2 - 5, -48 / 2 + 100}), sizeof output);
}

static void runs_the_configs_tuned_on_a_pynq(void **state) {
    (void)state;
    need_shared();
    const outcome ran = tilerig(0, "run resnet-18 --log shared/autotvm/logs/vta_v0.10.log --json");
    assert_int_equal(count_parts(ran.out, "\"correct\": true"), 10);
    assert_int_equal(count_parts(ran.out, "\"tuned_on\": \"pynq_1x16_i8w8a32_15_15_18_17"), 10);
    assert_null(strstr(ran.err, "other hardware"));
    assert_int_equal(number_at(ran.out, 0, "index"), 828);
}

static void a_foreign_record_is_applied_by_knob_name(void **state) {
    (void)state;
    write_text("l",
               "{\"input\": [\"ext_dev -model=de10\", \"dense_packed.vta\", [[\"TENSOR\", [1, "
               "16, 1, 16], \"int8\"], [\"TENSOR\", [8, 16, 16, 16], \"int8\"], null, \"int32\""
               "], {}], \"config\": {\"index\": 0, \"entity\": [[\"tile_co\", \"sp\", [2, 4]]]},"
               " \"result\": [[0.1], 0, 1, 1], \"version\": 0.2}\n");
    const outcome ran = tilerig(0, "run lstm -d sim --log l --json");
    assert_int_equal(number_at(ran.out, 0, "knobs.tile_co"), 4);
    assert_contains(ran.err, "other hardware (de10)");
    assert_contains(ran.err, "lstm.dense.4: l has no working record");
}

static void listings_read_back(void **state) {
    (void)state;
    write_text("t.json", "[{\"name\": \"=a,\\\"b\\\"\", \"op\": \"dense\", \"in_channels\": 3, "
                         "\"out_channels\": 4}]");
    const char *listed = tilerig(0, "workloads t.json resnet-18 --csv").out;
    assert_contains(listed, "\n\"'=a,\"\"b\"\"\",dense,");
    write_text("t.csv", listed);
    assert_string_equal(tilerig(0, "workloads t.csv --json").out,
                        tilerig(0, "workloads t.json resnet-18 --json").out);
}

static void describes_spaces_devices_and_itself(void **state) {
    (void)state;
    assert_int_equal(number_at(tilerig(0, "space resnet-18.C10 --json").out, 0, "upstream_space"),
                     480);
    assert_contains(tilerig(0, "space resnet-18.C11 --list").out, "entries needed");
    assert_contains(tilerig(0, "devices").out, "Verilator");
    assert_contains(tilerig(0, "tune --help").out, "example: tilerig tune");
}

int main(void) {
    ADD_ROWS(exits_2, refusals);
    ADD_ROWS(is_exact, exact_runs);
    ADD(figures_agree_and_repeat);
    ADD(computes_on_the_users_tensors);
    ADD(runs_the_configs_tuned_on_a_pynq);
    ADD(a_foreign_record_is_applied_by_knob_name);
    ADD(listings_read_back);
    ADD(describes_spaces_devices_and_itself);
    return run_added_tests();
}
