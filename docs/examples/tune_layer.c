/* Tunes a layer for a board's hardware, and reads the log back: tune_layer [DEVICE] */
#include <inttypes.h>
#include <stdio.h>
#include <tilerig/tilerig.h>

static void print_record(void *context, const tilerig_record *record) {
    (void)context;
    if (record->error_number == 0)
        printf("line %zu: %" PRIu64 " cycles\n", record->line, record->timing.cycles);
}

int main(int argc, char **argv) {
    const char *const hardware[] = {"hw=ulx3s", NULL};
    const char *const search[] = {"tuner=random", "trials=5", "log=example.log", NULL};
    tilerig_device *device = NULL;
    tilerig_layer *layer = NULL;
    tilerig_error error;
    const int failed = tilerig_open(argc > 1 ? argv[1] : "sim", hardware, &device, &error) ||
                       tilerig_layer_make(device, "lstm.dense.4", NULL, &layer, &error) ||
                       tilerig_layer_tune(layer, search, NULL, &error) ||
                       tilerig_log_read("example.log.trials", print_record, NULL, NULL, &error);
    if (failed)
        fprintf(stderr, "%s\n", error.text);
    else
        printf("best: %s\n", tilerig_layer_knobs(layer));
    tilerig_layer_free(layer);
    tilerig_close(device);
    return failed;
}
