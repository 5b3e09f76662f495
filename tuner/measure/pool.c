#include "tuner/measure/pool.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "base/clock.h"
#include "base/process.h"
#include "driver/port/port.h"
#include "driver/workload/keys.h"

enum { MAX_ATTEMPTS = 3, MOMENT_MS = 100 };

/* Making the reference and uploading are outside a trial's limit, but must end too. */
static const double preparation_seconds = 120, slowest_macs_per_second = 1e7;

typedef struct {
    tr_process process;
    tr_buffer received;
    tr_workload_text holds; /* The workload whose tensors are on its device. */
    tr_job job;
    bool busy, started;
    double paused_since; /* 0 unless its clock stands still. */
    bool
        retired; /* Its device is gone. While it is still busy, its job waits for another worker. */
    uint32_t attempts;
    double since, deadline;
} worker;

struct tr_pool {
    tr_pool_options options;
    struct pollfd *watched;
    size_t next_heard;
    bool noted; /* Workers' notes are all alike. */
    worker workers[];
};

tr_status tr_pool_open(const tr_pool_options *options, tr_pool **pool, tr_error *err) {
    tr_pool *self = calloc(1, sizeof *self + options->worker_count * sizeof(worker));
    struct pollfd *watched = calloc(options->worker_count, sizeof *watched);
    if (!self || !watched) {
        free(self);
        free(watched);
        return TR_NO_MEMORY(err);
    }
    self->options = *options;
    self->watched = watched;
    *pool = self;
    return TR_OK;
}

size_t tr_pool_running(const tr_pool *pool) {
    size_t running = 0;
    for (size_t i = 0; i < pool->options.worker_count; i++)
        running += pool->workers[i].busy;
    return running;
}

static size_t count_working(const tr_pool *pool) {
    size_t working = 0;
    for (size_t i = 0; i < pool->options.worker_count; i++)
        working += !pool->workers[i].retired;
    return working;
}

bool tr_pool_is_full(const tr_pool *pool) {
    return tr_pool_running(pool) >= count_working(pool);
}

static void stop(worker *self, tr_error *ending) {
    const bool was_running = self->process.pid != 0;
    tr_process_stop(&self->process, ending);
    if (was_running) tr_port_release(&self->job.device);
    self->paused_since = 0;
    tr_buffer_free(&self->received);
    self->holds = (tr_workload_text){""};
}

static bool is_at_work(const worker *self) {
    return self->busy && !self->retired;
}

static void start_clock(const tr_pool *pool, worker *self, double extra_seconds) {
    self->since = tr_clock_steady();
    self->deadline = self->since + pool->options.timeout_seconds + extra_seconds;
}

static tr_status send_job(const tr_pool *pool, worker *self, tr_error *err) {
    const tr_workload *workload = &self->job.workload;
    if (self->process.pid == 0)
        TR_TRY(tr_process_start(pool->options.command, &self->process, err));
    const bool ready = strcmp(self->holds.text, tr_workload_format(workload).text) == 0;
    start_clock(pool, self,
                ready ? 1
                      : preparation_seconds +
                            (double)workload->op->macs(workload) / slowest_macs_per_second);
    self->busy = true;
    self->started = false;
    self->attempts++;
    /* If the worker has died, the next wait sees its socket closed. */
    (void)tr_message_send(self->process.channel, tr_job_to_json(&self->job));
    return TR_OK;
}

tr_status tr_pool_submit(tr_pool *pool, const tr_job *job, tr_error *err) {
    size_t idle = 0;
    while (pool->workers[idle].busy || pool->workers[idle].retired)
        idle++;
    worker *self = &pool->workers[idle];
    self->job = *job;
    self->job.device = pool->options.devices[idle % pool->options.device_count];
    self->job.repeats.time_limit = pool->options.timeout_seconds;
    self->attempts = 0;
    return send_job(pool, self, err);
}

/* A job that had not started is not to blame, and goes to a new worker. */
static tr_status lose(const tr_pool *pool, worker *self, bool overran, tr_trial *trial,
                      bool *finished, tr_error *err) {
    tr_error ending;
    stop(self, &ending);
    if (!self->started && self->attempts < MAX_ATTEMPTS) return send_job(pool, self, err);
    self->busy = false;
    if (!self->started)
        return TR_FAIL(err, TR_ERR_SYSTEM,
                       "%d workers in a row failed before their trial began (%s)", MAX_ATTEMPTS,
                       overran ? "no answer" : ending.text);
    *trial = (tr_trial){.index = self->job.index,
                        .error_number = overran ? TR_TRIAL_TIMED_OUT : TR_TRIAL_RUN_FAILED,
                        .worker_lost = true,
                        .time_limit = overran ? pool->options.timeout_seconds : 0,
                        .wall_seconds = tr_clock_steady() - self->since};
    if (overran)
        tr_error_set(&trial->error, "timed out: no result within the limit of %g s (--timeout)",
                     pool->options.timeout_seconds);
    else
        tr_error_set(&trial->error, "the worker died (%s)", ending.text);
    *finished = true;
    return TR_OK;
}

static tr_status retire(const tr_pool *pool, worker *self, const char *why, tr_error *err) {
    stop(self, NULL);
    self->retired = self->busy = true;
    if (count_working(pool) == 0)
        return TR_FAIL(err, TR_ERR_LINK, "%s. No board is left; the same command goes on from here",
                       why);
    tr_note(pool->options.notes, "%s; the other boards take over", why);
    return TR_OK;
}

static tr_status hand_over_jobs(tr_pool *pool, tr_error *err) {
    const size_t count = pool->options.worker_count;
    size_t idle = 0;
    for (size_t i = 0; i < count; i++)
        idle += !pool->workers[i].busy && !pool->workers[i].retired;
    for (worker *each = pool->workers; idle > 0 && each < pool->workers + count; each++) {
        if (!each->retired || !each->busy) continue;
        each->busy = false;
        idle--;
        TR_TRY(tr_pool_submit(pool, &each->job, err));
    }
    return TR_OK;
}

static tr_status hear(tr_pool *pool, worker *self, const cJSON *message, tr_trial *trial,
                      bool *finished, tr_error *err) {
    const cJSON *paused = tr_json_get(message, "paused");
    if (paused) {
        if (self->paused_since > 0) self->deadline += tr_clock_steady() - self->paused_since;
        self->paused_since = cJSON_IsTrue(paused) ? tr_clock_steady() : 0;
        return TR_OK;
    }
    if (tr_json_get(message, "note")) {
        if (!pool->noted) tr_note(pool->options.notes, "%s", tr_json_get_text(message, "note"));
        pool->noted = true;
        return TR_OK;
    }
    if (tr_json_get(message, "started")) {
        self->started = true;
        start_clock(pool, self, 0);
        return TR_OK;
    }
    self->busy = false;
    const uint64_t failure = tr_json_get_count(message, "failed");
    if (failure == TR_ERR_LINK) return retire(pool, self, tr_json_get_text(message, "error"), err);
    if (failure) return TR_FAIL(err, (tr_status)failure, "%s", tr_json_get_text(message, "error"));
    tr_trial_from_json(message, trial);
    trial->index = self->job.index;
    self->holds =
        trial->error_number ? (tr_workload_text){""} : tr_workload_format(&self->job.workload);
    if (cJSON_IsTrue(tr_json_get(message, "spoilt"))) stop(self, NULL);
    *finished = true;
    return TR_OK;
}

static tr_status attend(tr_pool *pool, worker *self, bool readable, tr_trial *trial, bool *finished,
                        tr_error *err) {
    if (!readable)
        return self->paused_since == 0 && tr_clock_steady() > self->deadline
                   ? lose(pool, self, true, trial, finished, err)
                   : TR_OK;
    if (!tr_message_receive(self->process.channel, &self->received))
        return lose(pool, self, false, trial, finished, err);
    for (cJSON *message; self->busy && (message = tr_message_take(&self->received));) {
        const tr_status status = hear(pool, self, message, trial, finished, err);
        cJSON_Delete(message);
        TR_TRY(status);
    }
    return TR_OK;
}

tr_status tr_pool_wait(tr_pool *pool, tr_trial *trial, bool *finished, tr_error *err) {
    TR_TRY(hand_over_jobs(pool, err));
    const size_t count = pool->options.worker_count;
    const double now = tr_clock_steady();
    double wait_ms = MOMENT_MS;
    for (size_t i = 0; i < count; i++) {
        const worker *each = &pool->workers[i];
        pool->watched[i] =
            (struct pollfd){.fd = is_at_work(each) ? each->process.channel : -1, .events = POLLIN};
        if (is_at_work(each) && each->paused_since == 0)
            wait_ms = TR_MIN(wait_ms, 1000 * (each->deadline - now));
    }
    *finished = false;
    if (poll(pool->watched, count, (int)TR_MAX(wait_ms + 1, 0)) < 0)
        return errno == EINTR
                   ? TR_OK
                   : TR_FAIL(err, TR_ERR_SYSTEM, "cannot wait for workers: %s", strerror(errno));
    /* Starting somewhere else each time keeps a fast worker from hiding the others. */
    for (size_t seen = 0; seen < count && !*finished; seen++) {
        const size_t i = pool->next_heard++ % count;
        if (is_at_work(&pool->workers[i]))
            TR_TRY(attend(pool, &pool->workers[i], pool->watched[i].revents != 0, trial, finished,
                          err));
    }
    return TR_OK;
}

void tr_pool_close(tr_pool *pool) {
    if (!pool) return;
    for (size_t i = 0; i < pool->options.worker_count; i++)
        stop(&pool->workers[i], NULL);
    free(pool->watched);
    free(pool);
}
