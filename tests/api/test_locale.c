/* The public API in a program whose locale has a decimal comma. */
#include <locale.h>
#include <math.h>
#include <tilerig/tilerig.h>

#include "base/process.h"
#include "tests/support/program.h"

#define WORKLOAD "inst-frequency:data_size=1-1-8,dtype=float32,dt=0.5"
#define succeed(call) ((call) == TILERIG_OK ? (void)0 : stop("%s: %s", #call, error.text))

/* localedef complains of the missing categories, but writes this one. */
static void make_comma_locale(void) {
    write_text(
        "source",
        "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n");
    tr_buffer output = {0};
    bool succeeded;
    (void)tr_process_run((const char *[]){"localedef", "-c", "-i", "./source", "./comma", NULL},
                         NULL, &output, &succeeded, NULL);
    tr_buffer_free(&output);
    if (!tr_path_exists("comma/LC_NUMERIC")) skip();
    setenv("LOCPATH", keep(realpath(".", NULL)), true);
    setenv("LC_NUMERIC", "comma", true); /* For the workers. */
    require(setlocale(LC_NUMERIC, "comma"));
}

static void keep_seconds(void *seconds, const tilerig_record *record) {
    assert_string_equal(format("%.1f", 0.5), "0,5");
    assert_string_equal(record->workload, WORKLOAD);
    *(double *)seconds = record->timing.seconds;
}

static void numbers_keep_their_point(void **state) {
    (void)state;
    tilerig_error error;
    tilerig_device *device;
    tilerig_layer *layer;
    tilerig_timing best;
    double logged = 0;
    size_t damaged;
    make_comma_locale();
    succeed(tilerig_open("cpu", (const char *[]){"threads=1", NULL}, &device, &error));
    succeed(tilerig_layer_make(device, WORKLOAD, NULL, &layer, &error));
    succeed(
        tilerig_layer_tune(layer, (const char *[]){"trials=1", "log=log", NULL}, &best, &error));
    tilerig_layer_free(layer);
    tilerig_close(device);
    succeed(tilerig_log_read("log", keep_seconds, &logged, &damaged, &error));
    require(damaged == 0 && fabs(logged / best.seconds - 1) < 1e-6);
    assert_string_equal(format("%.1f", 0.5), "0,5");
    assert_contains(read_text("log"), "\"version\": 0.2,");
    assert_contains(tilerig(0, "workloads " WORKLOAD " --csv").out, ",0.5,");
}

int main(void) {
    ADD(numbers_keep_their_point);
    return run_added_tests();
}
