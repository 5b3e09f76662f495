/* The farm on loopback, through `tilerig tune`: its cost a trial, its rate with many workers, and
 * how soon it fails. */
#include <math.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/file.h"
#include "bench/bench.h"
#include "tests/support/lab.h"

#define JETSTREAM "jetstream { store_dir: store }\n"
#define LAYER "conv2d:height=6,width=6,in_channels=192,out_channels=192"

enum { ROUNDS = 3, QUICK_TRIALS = 1000, WORKERS = 64, TRIALS_A_WORKER = 40 };

static const double sleep_seconds = 0.5;

static size_t count_lines(const char *path) {
    tr_buffer text = {0};
    size_t lines = 0;
    (void)tr_file_read(path, UINT32_MAX, &text, NULL);
    for (size_t i = 0; i < text.size; i++)
        lines += text.data[i] == '\n';
    tr_buffer_free(&text);
    return lines;
}

/* From the command's start to its end. `jobs` may be NULL. */
static tr_status time_tuning(const char *device, const char *jobs, size_t trials, double *best,
                             tr_error *err) {
    char count[24];
    snprintf(count, sizeof count, "%zu", trials);
    const char *const command[] = {
        PROGRAM,    "tune", LAYER,   "-d",  device,    "--tuner",          "random",
        "--trials", count,  "--log", "log", "--fresh", jobs ? "-j" : NULL, jobs,
        NULL};
    const double start = tr_clock_steady();
    TR_TRY(bench_command(command, NULL, err));
    *best = fmin(*best, tr_clock_steady() - start);
    if (count_lines("log.trials") == trials) return TR_OK;
    return TR_FAIL(err, TR_ERR_SYSTEM, "%s did not give %zu trials", device, trials);
}

static tr_status measure_overhead(tr_error *err) {
    double local = INFINITY, lockstep = INFINITY, usual = INFINITY;
    lab_start((const char *[]){PROGRAM, "farm", "serve", "-d", "sim", "--key", "one", NULL},
              "workers.log");
    TR_TRY(lab_await_workers("one", 1, err));
    for (uint32_t round = 0; round < ROUNDS; round++) {
        TR_TRY(time_tuning("sim", "1", QUICK_TRIALS, &local, err));
        TR_TRY(time_tuning("farm:one", "1", QUICK_TRIALS, &lockstep, err));
        TR_TRY(time_tuning("farm:one", NULL, QUICK_TRIALS, &usual, err));
    }
    const double scale = 1000.0 / QUICK_TRIALS;
    bench_heading("ms a trial, with one worker on sim", "local");
    bench_row("in a farm", scale * usual, scale * local, BENCH_NO_TARGET, NAN);
    bench_row("with one job at a time", scale * lockstep, scale * local, BENCH_NO_TARGET, NAN);
    bench_row("overhead of that", scale * (lockstep - local), NAN, BENCH_AT_MOST, 5);
    return TR_OK;
}

static tr_status measure_many_workers(tr_error *err) {
    pid_t workers[WORKERS];
    double seconds = INFINITY;
    for (size_t i = 0; i < WORKERS; i++)
        workers[i] = lab_start_worker("many", "sleep=500", NULL);
    TR_TRY(lab_await_workers("many", WORKERS, err));
    TR_TRY(time_tuning("farm:many", NULL, (size_t)WORKERS * TRIALS_A_WORKER, &seconds, err));
    for (size_t i = 0; i < WORKERS; i++)
        lab_end(workers[i], SIGKILL);
    bench_heading("64 workers that sleep 500 ms a trial", "ideal");
    bench_row("trials a second", WORKERS * TRIALS_A_WORKER / seconds, WORKERS / sleep_seconds,
              BENCH_NO_TARGET, NAN);
    bench_row("share of the ideal", TRIALS_A_WORKER * sleep_seconds / seconds, NAN, BENCH_AT_LEAST,
              0.9);
    return TR_OK;
}

static tr_status time_failure(const char *what, const char *host, uint16_t port, const char *ca,
                              tr_error *err) {
    char server[64];
    snprintf(server, sizeof server, "%s:%u", host, port);
    const char *const command[] = {PROGRAM,     "run",      "lstm", "-d",
                                   "farm:none", "--server", server, ca ? "--ca" : NULL,
                                   ca,          NULL};
    const double start = tr_clock_steady();
    if (lab_end(lab_start(command, "failures.log"), 0) != 1)
        return TR_FAIL(err, TR_ERR_SYSTEM, "%s did not give exit status 1", what);
    bench_row(what, tr_clock_steady() - start, NAN, BENCH_AT_MOST, 5);
    return TR_OK;
}

static tr_status measure_failures(uint16_t open_port, tr_error *err) {
    lab_server secure = {0};
    uint16_t port;
    bench_heading("seconds to fail", "");
    const int silent = lab_listen(&port);
    const tr_status status =
        time_failure("a silent peer, like a TVM tracker", "127.0.0.1", port, NULL, err);
    close(silent);
    TR_TRY(status);
    TR_TRY(time_failure("no server", "127.0.0.1", port, NULL, err));
    TR_TRY(time_failure("an unknown key", "127.0.0.1", open_port, NULL, err));
    TR_TRY(lab_make_certificate("lab", err));
    TR_TRY(lab_make_certificate("other", err));
    TR_TRY(lab_start_server(&secure,
                            JETSTREAM "tls { cert_file: lab.pem, key_file: lab.key }\n"
                                      "authorization { user: lab, password: right }",
                            err));
    TR_TRY(time_failure("a wrong password", "lab:wrong@localhost", secure.port, "lab-ca.pem", err));
    return time_failure("a wrong certificate", "lab:right@localhost", secure.port, "other-ca.pem",
                        err);
}

tr_status bench_farm(tr_error *err) {
    char folder[] = "/tmp/tilerig-bench-XXXXXX";
    tr_path before;
    lab_server server = {0};
    if (!getcwd(before.text, sizeof before.text) || !mkdtemp(folder) || chdir(folder))
        return TR_FAIL(err, TR_ERR_SYSTEM, "cannot make %s", folder);
    tr_status status = lab_start_server(&server, JETSTREAM, err);
    if (!status) status = measure_overhead(err);
    if (!status) status = measure_many_workers(err);
    if (!status) status = measure_failures(server.port, err);
    lab_close();
    tr_folder_remove(folder);
    return chdir(before.text) ? TR_FAIL(err, TR_ERR_SYSTEM, "cannot return to %s", before.text)
                              : status;
}
