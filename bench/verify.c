/* `tilerig verify` on the stock core: its time once the model is built, and its coverage. */
#include <math.h>
#include <string.h>

#include "base/clock.h"
#include "base/json.h"
#include "base/process.h"
#include "bench/bench.h"

static tr_status measure_coverage(const char *folder, tr_error *err) {
    const char *const command[] = {PROGRAM, "verify", "--coverage", "--json", NULL};
    tr_buffer output = {0};
    bool succeeded = false;
    const tr_status status = tr_process_run(command, folder, &output, &succeeded, err);
    const char *line = strstr(tr_buffer_text(&output), "{\"file\": \"total\"");
    cJSON *total = line ? tr_json_line_parse(line, strcspn(line, "\n"), false) : NULL;
    const double lines = tr_json_get_number(total, "line_coverage");
    const double toggles = tr_json_get_number(total, "toggle_coverage");
    cJSON_Delete(total);
    tr_buffer_free(&output);
    TR_TRY(status);
    if (!succeeded) return TR_FAIL(err, TR_ERR_MISMATCH, "`tilerig verify --coverage` failed");
    bench_row("% of the lines covered", 100 * lines, NAN, BENCH_AT_LEAST, 98);
    bench_row("% of the signals' bits toggled", 100 * toggles, NAN, BENCH_NO_TARGET, NAN);
    return TR_OK;
}

static tr_status measure(const char *folder, tr_error *err) {
    const char *const verilate[] = {PROGRAM, "verify", "--stages", "network", NULL};
    const char *const command[] = {PROGRAM, "verify", NULL};
    TR_TRY(bench_command(verilate, folder, err));
    const double start = tr_clock_steady(), used = bench_children_seconds();
    TR_TRY(bench_command(command, folder, err));
    bench_row("seconds", tr_clock_steady() - start, NAN, BENCH_AT_MOST, 60);
    bench_row("seconds of processor time", bench_children_seconds() - used, NAN, BENCH_NO_TARGET,
              NAN);
    return measure_coverage(folder, err);
}

tr_status bench_verify(tr_error *err) {
    bench_heading("verify on the default core", "");
    return bench_in_folder(measure, err);
}
