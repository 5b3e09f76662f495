/* The public API, through the shared library. */
#include <tilerig/tilerig.h>

#include "tests/support/left_out.h"
#include "tests/support/program.h"

static tilerig_error error;

#define OPTIONS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define succeed(call) ((call) == TILERIG_OK ? (void)0 : stop("%s: %s", #call, error.text))
#define refuse(call, status, part) \
    (assert_int_equal(call, status), assert_contains(error.text, part))

static void runs_own_tensors_on_each_device(void **state) {
    (void)state;
    static const char *const names[] = {"sim", "rtl", "cpu"};
    const int8_t weights[2][3] = {{1, 1, 1}, {-128, 0, 0}};
    const int32_t bias[] = {10, 0};
    for (size_t i = 0; i < TR_COUNT(names); i++) {
        tilerig_device *device;
        tilerig_layer *layer;
        tilerig_timing timing;
        int8_t output[2];
        succeed(tilerig_open(names[i], NULL, &device, &error));
        succeed(tilerig_layer_make(
            device, "dense:in_channels=3,out_channels=2,shift=0,bias=1,clip_min=-100", NULL, &layer,
            &error));
        const tilerig_tensor described = tilerig_layer_tensor(layer, TILERIG_WEIGHTS);
        require(described.rank == 2 && described.shape[0] == 2 && described.bytes == 6);
        assert_string_equal(tilerig_layer_tensor(layer, TILERIG_BIAS).dtype, "int32");
        for (int8_t first = 0; first < 2; first++) {
            succeed(tilerig_layer_run(layer, (const int8_t[]){first, 2, 3}, weights, bias, output,
                                      &timing, &error));
            require(output[0] == 15 + first && output[1] == -100 * first && timing.seconds > 0 &&
                    !timing.cycles == (i == 2));
        }
        refuse(tilerig_layer_run(layer, weights, weights, NULL, output, NULL, &error),
               TILERIG_BAD_INPUT, "needs its bias");
        tilerig_layer_free(layer);
        tilerig_close(device);
    }
}

static void a_null_bias_adds_nothing_to_a_convolution(void **state) {
    (void)state;
    tilerig_device *device;
    tilerig_layer *layer;
    const int8_t input[] = {3, 4}, weights[] = {2};
    int8_t output[2];
    succeed(tilerig_open("sim", NULL, &device, &error));
    succeed(tilerig_layer_make(device,
                               "conv2d:height=1,width=2,in_channels=1,out_channels=1,shift=0", NULL,
                               &layer, &error));
    succeed(tilerig_layer_run(layer, input, weights, (const int32_t[]){5}, output, NULL, &error));
    require(output[0] == 11 && output[1] == 13);
    succeed(tilerig_layer_run(layer, input, weights, NULL, output, NULL, &error));
    require(output[0] == 6 && output[1] == 8);
    refuse(tilerig_layer_run(layer, input, NULL, NULL, output, NULL, &error), TILERIG_BAD_INPUT,
           "needs its weights");
    tilerig_layer_free(layer);
    tilerig_close(device);
}

static void runs_a_seismic_attribute(void **state) {
    (void)state;
    skip_if_left_out("envelope");
    tilerig_device *device;
    tilerig_layer *layer;
    float envelope[4];
    succeed(tilerig_open("sim", NULL, &device, &error));
    refuse(tilerig_layer_make(device, "envelope:data_size=1-1-4", NULL, &layer, &error),
           TILERIG_ILLEGAL_CONFIG, "int8");
    tilerig_close(device);
    succeed(tilerig_open("cpu", OPTIONS("threads=1"), &device, &error));
    succeed(tilerig_layer_make(device, "envelope:data_size=1-1-4", NULL, &layer, &error));
    succeed(
        tilerig_layer_run(layer, (const float[]){2, 0, -2, 0}, NULL, NULL, envelope, NULL, &error));
    require(envelope[1] == 2 && tilerig_layer_tensor(layer, TILERIG_WEIGHTS).bytes == 0);
    refuse(tilerig_layer_save(layer, "case", &error), TILERIG_BAD_INPUT,
           "runs no instruction streams");
    tilerig_layer_free(layer);
    tilerig_close(device);
}

static void keep_fastest(void *context, const tilerig_record *record) {
    uint64_t *fewest = context;
    if (record->timing.cycles < *fewest) *fewest = record->timing.cycles;
    assert_contains(record->workload, "dense:batch=4,");
    assert_int_equal(number_at(record->json, 0, "tilerig.cycles"), record->timing.cycles);
}

static void tunes_into_a_log_that_the_command_resumes(void **state) {
    (void)state;
    tilerig_device *device;
    tilerig_layer *layer, *again;
    tilerig_timing best;
    uint64_t fewest = UINT64_MAX;
    size_t damaged;
    succeed(tilerig_open("sim", OPTIONS("hw=ulx3s", "portable"), &device, &error));
    assert_string_equal(tilerig_hardware_name(device), "ulx3s");
    succeed(tilerig_layer_make(device, "lstm.dense.4", NULL, &layer, &error));
    succeed(tilerig_layer_tune(layer, OPTIONS("tuner=grid", "trials=9", "log=log"), &best, &error));
    write_text("copy", format("{\"input\": [\n%s", read_text("log.trials")));
    succeed(tilerig_log_read("copy", keep_fastest, &fewest, &damaged, &error));
    require(fewest == best.cycles && damaged == 1);
    const char *resumed = tilerig(0, "tune lstm.dense.4 -d sim --hw ulx3s --portable --tuner grid "
                                     "--trials 9 --log log --json")
                              .out;
    assert_int_equal(number_at(resumed, 0, "trials"), 0);
    succeed(tilerig_layer_make(device, "lstm.dense.4", OPTIONS("log=log"), &again, &error));
    assert_string_equal(tilerig_layer_knobs(again), tilerig_layer_knobs(layer));
    succeed(tilerig_layer_save(again, "case", &error));
    assert_int_equal(number_at(tilerig(0, "exec case -d sim --json").out, 0, "cycles"),
                     best.cycles);
    tilerig_layer_free(again);
    refuse(tilerig_layer_make(device, "lstm.dense.1", OPTIONS("log=log"), &again, &error),
           TILERIG_BAD_INPUT, "no working record");
    tilerig_layer_free(layer);
    tilerig_close(device);
}

#define STREAM(token)                                                                     \
    ".dram 256\n.uop 0 dst=0\nload uop y_size=1 x_size=1\nload acc dram_base=1 y_size=1 " \
    "x_size=1\n"                                                                          \
    "alu add use_imm imm=1 uop_end=1 iter_out=1 iter_in=1 " token "\n"                    \
    "store out dram_base=4 y_size=1 x_size=1 pop_prev push_prev\nfinish pop_next"

static void a_stream_is_checked_and_runs_on_its_own_result(void **state) {
    (void)state;
    tilerig_device *device;
    tilerig_stream *stream;
    size_t bytes;
    succeed(tilerig_open("rtl", NULL, &device, &error));
    assert_int_equal(tilerig_stream_assemble(device, STREAM(""), &stream, &error),
                     TILERIG_BAD_STREAM);
    refuse(tilerig_stream_assemble(device, "jump", &stream, &error), TILERIG_BAD_INPUT,
           "the stream:1:");
    refuse(tilerig_stream_assemble(device,
                                   ".config LOG_BLOCK=3 LOG_WGT_BUFF_SIZE=16 LOG_INP_BUFF_SIZE=14 "
                                   "LOG_ACC_BUFF_SIZE=16\nfinish",
                                   &stream, &error),
           TILERIG_BAD_INPUT, "not the hardware");
    succeed(tilerig_stream_assemble(device, STREAM("push_next"), &stream, &error));
    int8_t *memory = tilerig_stream_memory(stream, &bytes);
    memory[64] = 40;
    succeed(tilerig_stream_run(stream, NULL, &error));
    succeed(tilerig_stream_run(stream, NULL, &error));
    require(bytes == 256 && memory[64] == 42);
    succeed(tilerig_stream_save(stream, "case", &error));
    tilerig(0, "check case");
    tilerig_stream_free(stream);
    tilerig_close(device);
}

static void mistakes_are_named(void **state) {
    (void)state;
    tilerig_device *device;
    tilerig_layer *layer;
    refuse(tilerig_open("tpu", NULL, &device, &error), TILERIG_BAD_INPUT, "unknown device");
    refuse(tilerig_open("sim", OPTIONS("board=x"), &device, &error), TILERIG_BAD_INPUT,
           "there are: hw, ");
    refuse(tilerig_open("sim", OPTIONS("rtl=hw"), &device, &error), TILERIG_BAD_INPUT,
           "needs the rtl device");
    require(!device && tilerig_open("sim", OPTIONS("hw=none"), &device, NULL) == TILERIG_BAD_INPUT);
    succeed(tilerig_open("sim", NULL, &device, &error));
    refuse(tilerig_layer_make(device, "lstm", NULL, &layer, &error), TILERIG_BAD_INPUT,
           "has 2 workloads");
    refuse(tilerig_layer_make(device, "lstm.dense.1", OPTIONS("log=a", "log=b"), &layer, &error),
           TILERIG_BAD_INPUT, "log is given twice");
    write_text("table", "op,in_channels,out_channels,shift_by\ndense,16,16,2\n");
    refuse(tilerig_layer_make(device, "table", NULL, &layer, &error), TILERIG_BAD_INPUT,
           "shift_by");
    succeed(tilerig_layer_make(device, "lstm.dense.1", NULL, &layer, &error));
    refuse(tilerig_layer_save(layer, NULL, &error), TILERIG_BAD_INPUT, "the path is missing");
    succeed(
        tilerig_layer_tune(layer, OPTIONS("timeout=59.5", "trials=1", "log=log"), NULL, &error));
    succeed(tilerig_log_read("log", NULL, NULL, NULL, &error));
    tilerig_layer_free(layer);
    refuse(tilerig_log_read("none", keep_fastest, NULL, NULL, &error), TILERIG_BAD_INPUT, "none");
    tilerig_close(device);
    assert_string_equal(format("tilerig %s\n", tilerig_version()), tilerig(0, "--version").out);
}

int main(void) {
    ADD(runs_own_tensors_on_each_device);
    ADD(a_null_bias_adds_nothing_to_a_convolution);
    ADD(runs_a_seismic_attribute);
    ADD(tunes_into_a_log_that_the_command_resumes);
    ADD(a_stream_is_checked_and_runs_on_its_own_result);
    ADD(mistakes_are_named);
    return run_added_tests();
}
