/* Networks through the public API. */
#include <tilerig/tilerig.h>
#include <unistd.h>

#include "tests/support/files.h"
#include "tests/support/model_text.h"
#include "tests/support/program.h"
#include "tests/support/transports.h"

static tilerig_error error;

#define OPTIONS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define succeed(call) ((call) == TILERIG_OK ? (void)0 : stop("%s: %s", #call, error.text))
#define refuse(call, status, part) \
    (assert_int_equal(call, status), assert_contains(error.text, part))

static const char *write_model(const char *path, const char *text) {
    tr_buffer file = {0};
    model_from_text(text, &file);
    put_bytes(path, file.data, file.size);
    tr_buffer_free(&file);
    return path;
}

/* Both outputs are `weight` times the sum of the three inputs. */
static const char *dense_model(int weight) {
    return write_model(format("dense%d.tflite", weight),
                       format("i8 1,3; i8 2,3 data=%d; i8 1,2; fully_connected 0,1 2", weight));
}

static void require_product(tilerig_network *network, int weight, int8_t first) {
    int8_t output[2] = {0};
    succeed(tilerig_network_run(network, (const void *[]){(const int8_t[]){first, 2, 3}},
                                (void *[]){output}, NULL, &error));
    assert_int_equal(output[0], weight * (first + 5));
    assert_int_equal(output[1], output[0]);
}

static const struct device_row {
    const char *name, *device, *option;
} devices[] = {{"networks share sim", "sim", NULL},
               {"networks share a core without the rescale unit", "sim", "hw=icebreaker"},
               {"networks share rtl", "rtl", NULL},
               {"networks share cpu", "cpu", NULL}};

static void networks_and_layers_share_a_device(void **state) {
    const struct device_row *row = *state;
    tilerig_device *device;
    tilerig_network *twice, *thrice;
    tilerig_layer *layer;
    succeed(tilerig_open(row->device, OPTIONS(row->option), &device, &error));
    succeed(tilerig_network_load(device, dense_model(2), NULL, &twice, &error));
    succeed(tilerig_network_load(device, dense_model(3), OPTIONS("check"), &thrice, &error));
    succeed(tilerig_layer_make(device, "dense:in_channels=3,out_channels=2", NULL, &layer, &error));
    for (int8_t turn = 0; turn < 2; turn++) {
        require_product(twice, 2, turn);
        require_product(thrice, 3, turn);
        require_product(thrice, 3, 9);
        succeed(tilerig_layer_measure(layer, OPTIONS("repeat=1", "number=1"), NULL, &error));
        require_product(thrice, 3, turn);
        succeed(tilerig_network_check(twice, &error));
    }
    tilerig_layer_free(layer);
    tilerig_network_free(thrice);
    require_product(twice, 2, -7);
    tilerig_network_free(twice);
    tilerig_close(device);
}

static tilerig_network *save_and_load(tilerig_device *device, int weight) {
    tilerig_network *network;
    const char *path = format("dense%d.tilerig", weight);
    succeed(tilerig_network_load(device, dense_model(weight), NULL, &network, &error));
    succeed(tilerig_network_save(network, path, &error));
    tilerig_network_free(network);
    succeed(tilerig_network_load(device, path, NULL, &network, &error));
    return network;
}

static void bundles_share_a_device_too(void **state) {
    (void)state;
    tilerig_device *device;
    tilerig_network *model;
    tilerig_layer *layer;
    succeed(tilerig_open("sim", NULL, &device, &error));
    tilerig_network *twice = save_and_load(device, 2), *thrice = save_and_load(device, 3);
    succeed(tilerig_network_load(device, dense_model(4), NULL, &model, &error));
    succeed(tilerig_layer_make(device, "dense:in_channels=3,out_channels=2", NULL, &layer, &error));
    for (int8_t turn = 0; turn < 2; turn++) {
        require_product(twice, 2, turn);
        require_product(thrice, 3, turn);
        require_product(model, 4, turn);
        require_product(thrice, 3, turn);
        succeed(tilerig_layer_measure(layer, NULL, NULL, &error));
        succeed(tilerig_network_check(thrice, &error));
    }
    succeed(tilerig_network_save(twice, "copy.tilerig", &error));
    run_tool((const char *[]){"cmp", "dense2.tilerig", "copy.tilerig", NULL}, NULL, true);
    tilerig_layer_free(layer);
    tilerig_network_free(model);
    tilerig_network_free(twice);
    tilerig_network_free(thrice);
    tilerig_close(device);
}

static void a_bundle_needs_its_own_hardware(void **state) {
    (void)state;
    tilerig_device *small, *plain, *other, *cpu;
    tilerig_network *bundle, *model;
    succeed(tilerig_open("sim", OPTIONS("hw=icebreaker"), &small, &error));
    succeed(tilerig_open("sim", NULL, &plain, &error));
    succeed(tilerig_open("sim", OPTIONS("hw=ulx3s"), &other, &error));
    succeed(tilerig_open("cpu", NULL, &cpu, &error));
    tilerig_network_free(save_and_load(small, 2));
    const char *path = "dense2.tilerig";
    refuse(tilerig_network_load(other, path, NULL, &bundle, &error), TILERIG_BAD_INPUT,
           "LOG_BLOCK");
    refuse(tilerig_network_load(cpu, path, NULL, &bundle, &error), TILERIG_BAD_INPUT,
           "runs no instruction streams");
    refuse(tilerig_network_load(small, path, OPTIONS("check"), &bundle, &error), TILERIG_BAD_INPUT,
           "has no reference");
    succeed(tilerig_network_load(plain, path, NULL, &bundle, &error));
    succeed(tilerig_network_load(plain, dense_model(3), NULL, &model, &error));
    require_product(bundle, 2, 1);
    require_product(model, 3, 1);
    tilerig_network_free(bundle);
    tilerig_network_free(model);
    succeed(tilerig_network_load(cpu, dense_model(3), NULL, &model, &error));
    refuse(tilerig_network_save(model, "cpu.tilerig", &error), TILERIG_BAD_INPUT, "streams");
    tilerig_network_free(model);
    tilerig_close(small);
    tilerig_close(plain);
    tilerig_close(other);
    tilerig_close(cpu);
}

static void saving_overwrites_no_input(void **state) {
    (void)state;
    tilerig_device *device;
    tilerig_network *network;
    const char *path = dense_model(2);
    succeed(tilerig_open("sim", NULL, &device, &error));
    succeed(tilerig_network_load(device, path, NULL, &network, &error));
    refuse(tilerig_network_save(network, path, &error), TILERIG_BAD_INPUT, "must end in .tilerig");
    require(symlink(path, "link.tilerig") == 0);
    refuse(tilerig_network_save(network, "link.tilerig", &error), TILERIG_BAD_INPUT, "overwrite");
    assert_memory_equal(read_text(path) + 4, "TFL3", 4);
    tilerig_network_free(network);
    tilerig_close(device);
}

static void a_saved_sample_comes_from_the_seed(void **state) {
    (void)state;
    tilerig_device *device;
    tilerig_network *network;
    succeed(tilerig_open("sim", OPTIONS("seed=5"), &device, &error));
    succeed(tilerig_network_load(device, dense_model(2), NULL, &network, &error));
    require_product(network, 2, 1);
    succeed(tilerig_network_save(network, "saved.tilerig", &error));
    tilerig(0, "compile dense2.tflite -d sim --seed 5 -o compiled.tilerig");
    run_tool((const char *[]){"cmp", "saved.tilerig", "compiled.tilerig", NULL}, NULL, true);
    tilerig_network_free(network);
    tilerig_close(device);
}

static void a_stream_does_not_spoil_a_network(void **state) {
    (void)state;
    tilerig_device *device;
    tilerig_network *network;
    tilerig_stream *stream;
    succeed(tilerig_open("sim", NULL, &device, &error));
    succeed(tilerig_network_load(device, dense_model(2), NULL, &network, &error));
    succeed(tilerig_stream_assemble(device, "finish", &stream, &error));
    succeed(tilerig_stream_run(stream, NULL, &error));
    require_product(network, 2, 1);
    tilerig_stream_free(stream);
    tilerig_network_free(network);
    tilerig_close(device);
}

static void the_ends_have_the_models_own_types(void **state) {
    (void)state;
    tilerig_device *device;
    tilerig_network *network;
    succeed(tilerig_open("sim", NULL, &device, &error));
    const char *path = write_model("ends.tflite", "u8 1,2 scale=0.5 zero=100; f32 1,2;"
                                                  "dequantize 0 1");
    succeed(tilerig_network_load(device, path, NULL, &network, &error));
    const tilerig_network_tensor *input = tilerig_network_input(network, 0);
    const tilerig_network_tensor *output = tilerig_network_output(network, 0);
    require(tilerig_network_input_count(network) == 1 && !tilerig_network_output(network, 1));
    assert_string_equal(input->dtype, "uint8");
    require(input->rank == 2 && input->shape[1] == 2 && input->bytes == 2);
    require(input->scale == 0.5F && input->zero_point == 100);
    assert_string_equal(output->dtype, "float32");
    require(output->bytes == 8 && output->scale == 0);
    float result[2];
    succeed(tilerig_network_run(network, (const void *[]){(const uint8_t[]){0, 255}},
                                (void *[]){result}, NULL, &error));
    require(result[0] == -50 && result[1] == 77.5F);
    tilerig_network_free(network);
    tilerig_close(device);
}

static void bad_calls_are_refused(void **state) {
    (void)state;
    tilerig_device *device;
    tilerig_network *network;
    const char *path = dense_model(2);
    succeed(tilerig_open("sim", NULL, &device, &error));
    refuse(tilerig_network_load(device, NULL, NULL, &network, &error), TILERIG_BAD_INPUT, "path");
    refuse(tilerig_network_load(device, "none.tflite", NULL, &network, &error), TILERIG_BAD_INPUT,
           "none.tflite");
    refuse(tilerig_network_load(device, path, OPTIONS("fast"), &network, &error), TILERIG_BAD_INPUT,
           "there are: log, check");
    write_text("empty.log", "");
    refuse(tilerig_network_load(device, path, OPTIONS("log=empty.log"), &network, &error),
           TILERIG_BAD_INPUT, "empty.log");
    require(!network);
    succeed(tilerig_network_load(device, path, NULL, &network, &error));
    refuse(tilerig_network_run(network, (const void *[]){"abc"}, (void *[]){NULL}, NULL, &error),
           TILERIG_BAD_INPUT, "needs its output");
    tilerig_network_free(network);
    tilerig_close(device);
}

static int stop_at_once(void *asked) {
    return ++*(int *)asked;
}

static void long_calls_can_be_interrupted(void **state) {
    (void)state;
    tilerig_device *device;
    tilerig_network *network;
    tilerig_layer *layer;
    int asked = 0;
    succeed(tilerig_open("rtl", NULL, &device, &error));
    succeed(tilerig_layer_make(device, "lstm.dense.4", NULL, &layer, &error));
    tilerig_set_interrupt(device, stop_at_once, &asked);
    refuse(tilerig_layer_tune(layer, NULL, NULL, &error), TILERIG_INTERRUPTED, "interrupted");
    tilerig_set_interrupt(device, stop_at_once, &asked);
    refuse(tilerig_network_load(device, dense_model(2), NULL, &network, &error),
           TILERIG_INTERRUPTED, "interrupted");
    tilerig_set_interrupt(device, NULL, NULL);
    succeed(tilerig_network_load(device, dense_model(2), NULL, &network, &error));
    tilerig_set_interrupt(device, stop_at_once, &asked);
    refuse(tilerig_network_check(network, &error), TILERIG_INTERRUPTED, "interrupted");
    assert_int_equal(asked, 3);
    tilerig_set_interrupt(device, NULL, NULL);
    require_product(network, 2, 1);
    tilerig_network_free(network);
    tilerig_layer_free(layer);
    tilerig_close(device);
}

/* Runs under the emulator, whose fault comes during one of these inferences. */
static void runs_on_a_board(void **state) {
    tilerig_device *device;
    tilerig_network *network;
    succeed(tilerig_open(*state, NULL, &device, &error));
    succeed(tilerig_network_load(device, dense_model(2), NULL, &network, &error));
    for (int8_t first = -20; first < 20; first++)
        require_product(network, 2, first);
    tilerig_network_free(network);
    tilerig_close(device);
}

static void a_model_survives_a_reset_and_a_replug(void **state) {
    const transport *way = *state;
    static const char *const faults[] = {"--reset-after", "--replug --unplug-after"};
    char *self = keep(realpath("/proc/self/exe", NULL));
    for (size_t i = 0; i < TR_COUNT(faults); i++) {
        tilerig(0, format("%s ulx3s --stats stats.json %s 8000 -- env -u TEST_FILTER %s "
                          "on-board %s",
                          way->emulate, faults[i], self, way->name));
        assert_int_equal(number_at(read_text("stats.json"), 0, "resets"), 1);
    }
}

int main(int argc, char **argv) {
    if (argc > 2 && strcmp(argv[1], "on-board") == 0) {
        add_test("runs_on_a_board", runs_on_a_board, argv[2]);
        return run_added_tests();
    }
    ADD_LONG_ON_BOTH(a_model_survives_a_reset_and_a_replug);
    ADD_ROWS(networks_and_layers_share_a_device, devices);
    ADD(bundles_share_a_device_too);
    ADD(a_bundle_needs_its_own_hardware);
    ADD(saving_overwrites_no_input);
    ADD(a_saved_sample_comes_from_the_seed);
    ADD(a_stream_does_not_spoil_a_network);
    ADD(the_ends_have_the_models_own_types);
    ADD(bad_calls_are_refused);
    ADD(long_calls_can_be_interrupted);
    return run_added_tests();
}
