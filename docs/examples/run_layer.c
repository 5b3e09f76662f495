/* Runs a dense layer on our own tensors: run_layer [DEVICE] */
#include <inttypes.h>
#include <stdio.h>
#include <tilerig/tilerig.h>

enum { INPUTS = 32, OUTPUTS = 16 };

int main(int argc, char **argv) {
    int8_t input[INPUTS], weights[OUTPUTS][INPUTS] = {0}, output[OUTPUTS];
    for (int i = 0; i < INPUTS; i++)
        input[i] = (int8_t)i;
    for (int out = 0; out < OUTPUTS; out++)
        weights[out][out] = weights[out][out + OUTPUTS] = 1;

    tilerig_device *device = NULL;
    tilerig_layer *layer = NULL;
    tilerig_timing timing;
    tilerig_error error;
    const int failed = tilerig_open(argc > 1 ? argv[1] : "sim", NULL, &device, &error) ||
                       tilerig_layer_make(device, "dense:in_channels=32,out_channels=16,shift=0",
                                          NULL, &layer, &error) ||
                       tilerig_layer_run(layer, input, weights, NULL, output, &timing, &error);
    if (failed)
        fprintf(stderr, "%s\n", error.text);
    else
        printf("%d %d ... %d in %" PRIu64 " cycles\n", output[0], output[1], output[OUTPUTS - 1],
               timing.cycles);
    tilerig_layer_free(layer);
    tilerig_close(device);
    return failed;
}
