#include "tuner/tune.h"

#include <math.h>
#include <stdlib.h>

#include "base/arith.h"
#include "driver/workload/keys.h"
#include "tuner/record/journal.h"
#include "tuner/record/log_reader.h"
#include "tuner/search/task_search.h"

enum { MAX_NOTED_FAILURES = 10 };

#define UNTRIED 0.0

typedef struct {
    const tr_task *task;
    const tr_log_pair *logs;
    const tr_tune_options *options;
    tr_tune_state *state;
    tr_buffer legal;
    double *outcomes; /* By position in `legal`: seconds, TR_FAILED_COST or UNTRIED. */
    void *search;
    tr_buffer best_line;
    uint64_t since_best;
} session;

static void count_trial(session *self, size_t position, const tr_trial *trial, const char *line,
                        size_t length) {
    tr_tune_state *state = self->state;
    self->outcomes[position] = trial->error_number ? TR_FAILED_COST : tr_trial_seconds(trial);
    self->since_best++;
    if (trial->error_number) return;
    const double seconds = tr_trial_seconds(trial), best = tr_trial_seconds(&state->best);
    if (!state->has_best || seconds < best) self->since_best = 0;
    /* The lower index wins a tie, so that the order in which workers finish does not matter. */
    if (self->since_best > 0 && (seconds > best || trial->index > state->best.index)) return;
    state->has_best = true;
    state->best = *trial;
    tr_buffer_truncate(&self->best_line, 0);
    tr_buffer_append(&self->best_line, line, length);
}

static tr_status resume_trial(void *context, const tr_log_line *line, tr_error *err) {
    (void)err;
    session *self = context;
    const tr_record *record = line->record;
    tr_config config;
    if (!record || !tr_record_is_current(record, self->task, &config)) return TR_OK;
    const tr_trial trial = {
        .index = tr_space_index(&self->task->space, &config),
        .error_number = record->error_number ? TR_TRIAL_UNKNOWN : TR_TRIAL_OK,
        .cost_count = 1,
        .costs = {record->seconds},
        .report = {.cycles = record->cycles, .stats.gemm_steps = record->gemm_steps}};
    const size_t position = tr_legal_position(&self->legal, trial.index);
    if (position == self->state->legal || self->outcomes[position] != UNTRIED) return TR_OK;
    /* A trial that ran out of time is worth another try with more. */
    if (record->time_limit > 0 && record->time_limit < self->options->timeout_seconds) return TR_OK;
    self->state->resumed++;
    self->state->resumed_failures += record->error_number != 0;
    self->state->faults += record->error_number && !record->worker_lost;
    count_trial(self, position, &trial, line->text, line->length);
    return TR_OK;
}

static tr_status resume(session *self, tr_error *err) {
    const char *path = self->logs->trials.text;
    const tr_workload_text workload = tr_workload_format(&self->task->workload);
    if (!tr_path_exists(path)) return TR_OK;
    TR_TRY(tr_journal_mend(path, err));
    TR_TRY(tr_log_read(
        path, &(tr_log_scan){.visit = resume_trial, .context = self, .needle = workload.text},
        err));
    if (self->state->resumed_failures)
        tr_note(self->options->notes,
                "%s: %" PRIu64 " of the resumed trials failed; %s has their errors",
                self->task->workload.name, self->state->resumed_failures, path);
    return TR_OK;
}

static void tell_strategy(const session *self, size_t position) {
    const tr_strategy *strategy = self->options->strategy;
    if (strategy->observe) strategy->observe(self->search, position, self->outcomes[position]);
}

static void note_failure(session *self, const tr_trial *trial) {
    const tr_task *task = self->task;
    self->state->faults += !trial->worker_lost;
    if (++self->state->failed <= MAX_NOTED_FAILURES)
        tr_note(self->options->notes, "%s on %s, index %" PRIu64 ", error %u: %s",
                task->workload.name, task->target.board, trial->index, trial->error_number,
                trial->error.text);
    else if (self->state->failed == MAX_NOTED_FAILURES + 1)
        tr_note(self->options->notes, "%s: more trials fail; %s has their errors",
                task->workload.name, self->logs->trials.text);
}

static tr_status keep_trial(session *self, const tr_trial *trial, tr_error *err) {
    tr_buffer line = {0};
    tr_record_format(self->task, trial, &line);
    tr_status status = tr_buffer_status(&line, err);
    if (!status) status = tr_journal_append(self->logs->trials.text, &line, err);
    if (!status) {
        self->state->measured++;
        const size_t position = tr_legal_position(&self->legal, trial->index);
        count_trial(self, position, trial, line.data, line.size);
        tell_strategy(self, position);
        if (trial->error_number) note_failure(self, trial);
    }
    tr_buffer_free(&line);
    return status;
}

static bool may_start(const session *self, const tr_pool *pool) {
    const tr_tune_state *state = self->state;
    const uint64_t running = tr_pool_running(pool), patience = self->options->early_stopping;
    return !tr_pool_is_full(pool) && state->resumed + state->measured + running < state->planned &&
           (patience == 0 || self->since_best + running < patience);
}

static tr_status start_trials(session *self, tr_pool *pool, tr_error *err) {
    while (may_start(self, pool)) {
        size_t position;
        TR_TRY(self->options->strategy->propose(self->search, &position, err));
        self->state->settled = position == TR_NO_PROPOSAL;
        if (self->state->settled) break;
        if (self->outcomes[position] != UNTRIED) {
            tell_strategy(self, position);
            continue;
        }
        const tr_job job = {.build = self->task->target.build,
                            .workload = self->task->workload,
                            .index = TR_ITEMS(self->legal, uint64_t)[position],
                            .repeats = self->options->repeats};
        TR_TRY(tr_pool_submit(pool, &job, err));
    }
    return TR_OK;
}

static tr_status measure(session *self, tr_pool *pool, tr_error *err) {
    const tr_tune_options *options = self->options;
    for (;;) {
        if (options->interrupted && *options->interrupted)
            return TR_FAIL(err, TR_ERR_INTERRUPTED,
                           "interrupted; the same command goes on from here");
        TR_TRY(start_trials(self, pool, err));
        if (options->progress) options->progress(options->context, self->state);
        if (tr_pool_running(pool) == 0) return TR_OK;
        tr_trial trial;
        bool finished;
        TR_TRY(tr_pool_wait(pool, &trial, &finished, err));
        if (finished) TR_TRY(keep_trial(self, &trial, err));
    }
}

static tr_status search(session *self, tr_pool *pool, tr_error *err) {
    const tr_tune_options *options = self->options;
    TR_TRY(tr_task_list_legal(self->task, &self->legal, err));
    tr_search_input input = tr_task_search_input(self->task, &self->legal);
    input.seed = options->seed;
    input.trials = options->trials;
    self->state->legal = input.count;
    self->outcomes = calloc(input.count, sizeof *self->outcomes);
    if (!self->outcomes) return TR_NO_MEMORY(err);
    TR_TRY(resume(self, err));
    const uint32_t usual = options->strategy->usual_trials;
    const uint64_t limit = options->trials ? options->trials
                           : usual         ? self->state->resumed + usual
                                           : input.count;
    self->state->planned = TR_MIN(limit, input.count);
    TR_TRY(options->strategy->open(&input, &self->search, err));
    const tr_status status = measure(self, pool, err);
    options->strategy->close(self->search);
    return status;
}

static bool has_failed(const void *context, uint64_t index) {
    const session *self = context;
    const size_t position = tr_legal_position(&self->legal, index);
    return position < self->state->legal && self->outcomes[position] == TR_FAILED_COST;
}

tr_status tr_tune(const tr_task *task, tr_pool *pool, const tr_log_pair *logs,
                  const tr_tune_options *options, tr_tune_state *state, tr_error *err) {
    *state = (tr_tune_state){0};
    session self = {.task = task, .logs = logs, .options = options, .state = state};
    tr_status status = search(&self, pool, err);
    if (state->resumed + state->measured && !self.best_line.failed) {
        const tr_winner winner = {&self.best_line,
                                  state->has_best ? tr_trial_seconds(&state->best) : INFINITY,
                                  has_failed, &self};
        const tr_status picked =
            tr_log_pair_pick(logs, task, &winner, options->notes, status ? NULL : err);
        if (!status) status = picked;
    }
    if (!status) status = tr_buffer_status(&self.best_line, err);
    tr_buffer_free(&self.legal);
    tr_buffer_free(&self.best_line);
    free(self.outcomes);
    return status;
}
