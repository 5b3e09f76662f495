/* `tilerig report` on a log of 100,000 trials. The records are real in form; their times and
 * failures are drawn at random. */
#include <math.h>
#include <sys/stat.h>

#include "base/clock.h"
#include "base/file.h"
#include "base/random.h"
#include "bench/bench.h"
#include "tuner/record/record.h"

enum { TRIALS = 100000, ROUNDS = 3, FAILING_ONE_IN = 10 };

static tr_status add_trials(const tr_task *task, size_t count, tr_random *random, tr_buffer *log,
                            tr_error *err) {
    tr_buffer legal = {0};
    const tr_status status = tr_task_list_legal(task, &legal, err);
    for (size_t i = 0; !status && i < count; i++) {
        const uint32_t pick = tr_random_below(random, (uint32_t)TR_LENGTH(legal, uint64_t));
        tr_trial trial = {.index = TR_ITEMS(legal, uint64_t)[pick], .cost_count = 1};
        trial.report.cycles = 500000 + tr_random_below(random, 1000000);
        trial.costs[0] = (double)trial.report.cycles / (task->target.hw.clock_mhz * 1e6);
        if (tr_random_below(random, FAILING_ONE_IN) == 0) {
            trial.error_number = TR_TRIAL_WRONG;
            tr_error_set(&trial.error, "%zu outputs differ from the reference", i);
        }
        tr_record_format(task, &trial, log);
        tr_buffer_append(log, "\n", 1);
    }
    tr_buffer_free(&legal);
    return status;
}

static tr_status write_log(const char *path, tr_error *err) {
    static const char *const tables[] = {"lstm", "resnet-18", "mobilenet", "dcgan"};
    const tr_device_spec spec = {.uri = "sim", .hw = tr_hw_default()};
    tr_buffer tasks = {0}, log = {0};
    tr_random random = {204};
    tr_status status = TR_OK;
    for (size_t i = 0; !status && i < TR_COUNT(tables); i++)
        status = bench_tasks(tables[i], &spec, &tasks, err);
    const size_t count = TR_LENGTH(tasks, tr_task);
    for (size_t i = 0; !status && i < count; i++)
        status = add_trials(&TR_ITEMS(tasks, tr_task)[i], (TRIALS + i) / count, &random, &log, err);
    if (!status) status = tr_buffer_status(&log, err);
    if (!status) status = tr_file_replace(path, log.data, log.size, err);
    tr_buffer_free(&tasks);
    tr_buffer_free(&log);
    return status;
}

static tr_status measure(const char *folder, tr_error *err) {
    tr_path log, page;
    TR_TRY(tr_path_format(&log, err, "%s/all.log.trials", folder));
    TR_TRY(tr_path_format(&page, err, "%s/report.html", folder));
    TR_TRY(write_log(log.text, err));
    const char *const command[] = {PROGRAM, "report", log.text, "-o", page.text, NULL};
    double best = INFINITY;
    for (uint32_t round = 0; round < ROUNDS; round++) {
        const double start = tr_clock_steady();
        TR_TRY(bench_command(command, folder, err));
        best = fmin(best, tr_clock_steady() - start);
    }
    struct stat about;
    if (stat(page.text, &about) != 0) return TR_FAIL(err, TR_ERR_SYSTEM, "no %s", page.text);
    bench_row("seconds", best, NAN, BENCH_AT_MOST, 5);
    bench_row("MB of the page", (double)about.st_size / 1e6, NAN, BENCH_AT_MOST, 5);
    return TR_OK;
}

tr_status bench_report(tr_error *err) {
    bench_heading("report on 100,000 trials of the 24 standard layers", "");
    return bench_in_folder(measure, err);
}
