#include "tuner/task_log.h"

#include <math.h>
#include <stdlib.h>

#include "driver/workload/keys/keys.h"
#include "tuner/record/log_reader.h"

enum { MAX_NOTED_FAILURES = 10 };

static bool is_fault(const tr_trial *trial) {
    return trial->error_number && !trial->worker_lost && trial->time_limit == 0;
}

static void count_trial(tr_task_log *self, const tr_trial *trial, const char *line, size_t length) {
    tr_tune_state *state = self->state;
    self->costs[tr_legal_position(&self->legal, trial->index)] =
        trial->error_number ? TR_FAILED_COST : tr_trial_seconds(trial);
    self->since_best++;
    if (is_fault(trial) && state->faults++ == 0) state->first_fault = trial->index;
    if (trial->error_number) {
        if (state->best.index != trial->index) return;
        state->has_best = false;
        tr_buffer_truncate(&self->best_line, 0);
        return;
    }
    const double seconds = tr_trial_seconds(trial), best = tr_trial_seconds(&state->best);
    if (!state->has_best || seconds < best) self->since_best = 0;
    /* The lower index wins a tie, so that the order in which workers finish does not matter. */
    if (self->since_best > 0 && (seconds > best || trial->index > state->best.index)) return;
    state->has_best = true;
    state->best = *trial;
    tr_buffer_truncate(&self->best_line, 0);
    tr_buffer_append(&self->best_line, line, length);
}

/* Converts a record to a trial, and returns the place of its config in `costs`. Returns NULL unless
 * the record is from this build and its config is legal. */
static const double *read_trial(const tr_task_log *self, const tr_record *record, tr_trial *trial) {
    tr_config config;
    if (!record || !tr_record_is_current(record, self->task, &config)) return NULL;
    *trial =
        (tr_trial){.index = tr_space_index(&self->task->space, &config),
                   .error_number = record->error_number ? TR_TRIAL_UNKNOWN : TR_TRIAL_OK,
                   .worker_lost = record->worker_lost,
                   .best_of = record->best_of,
                   .time_limit = record->time_limit,
                   .cost_count = 1,
                   .costs = {record->seconds},
                   .report = {.cycles = record->cycles, .stats.gemm_steps = record->gemm_steps}};
    const size_t position = tr_legal_position(&self->legal, trial->index);
    return position < self->state->legal ? &self->costs[position] : NULL;
}

static tr_status resume_trial(void *context, const tr_log_line *line, tr_error *err) {
    (void)err;
    tr_task_log *self = context;
    tr_trial trial;
    const double *known = read_trial(self, line->record, &trial);
    /* A trial that timed out is tried again if the limit is now longer. One that gave up early,
     * because its runs could not fit the limit, is always tried again: the repeats may have
     * changed, and giving up again costs little. */
    if (!known ||
        (trial.time_limit > 0 && (trial.time_limit < self->timeout_seconds || !trial.worker_lost)))
        return TR_OK;
    const bool revokes = self->task->target.host_timed && *known > 0 && is_fault(&trial);
    if (*known != TR_UNTRIED_COST && !revokes) return TR_OK;
    self->state->resumed += !revokes;
    self->state->resumed_failures += trial.error_number != 0;
    count_trial(self, &trial, line->text, line->length);
    return TR_OK;
}

static tr_status scan(const tr_task_log *self, const char *path, tr_log_scan how, tr_error *err) {
    const tr_workload_text workload = tr_workload_format(&self->task->workload);
    how.needle = workload.text;
    return tr_path_exists(path) ? tr_log_read(path, &how, err) : TR_OK;
}

tr_status tr_task_log_open(tr_task_log *log, tr_error *err) {
    const char *path = log->logs->trials.text;
    TR_TRY(tr_task_list_legal(log->task, &log->legal, err));
    size_t count = TR_LENGTH(log->legal, uint64_t);
    while (log->index_limit && count > 0 &&
           TR_ITEMS(log->legal, uint64_t)[count - 1] >= log->index_limit)
        count--;
    if (count == 0) return TR_FAIL(err, TR_ERR_ILLEGAL, "no config of the template is legal");
    tr_buffer_truncate(&log->legal, count * sizeof(uint64_t));
    log->state->legal = count;
    log->costs = calloc(count, sizeof *log->costs);
    if (!log->costs) return TR_NO_MEMORY(err);
    if (tr_path_exists(path)) TR_TRY(tr_journal_append(path, NULL, err));
    TR_TRY(scan(log, path, (tr_log_scan){.visit = resume_trial, .context = log}, err));
    if (log->state->resumed_failures)
        tr_note(log->notes, "%s: %" PRIu64 " of the resumed trials failed; %s has their errors",
                log->task->workload.name, log->state->resumed_failures, path);
    return TR_OK;
}

static void note_failure(tr_task_log *self, const tr_trial *trial) {
    const tr_task *task = self->task;
    if (++self->state->failed <= MAX_NOTED_FAILURES)
        tr_note(self->notes, "%s on %s, index %" PRIu64 ", error %u: %s", task->workload.name,
                task->target.board, trial->index, trial->error_number, trial->error.text);
    else if (self->state->failed == MAX_NOTED_FAILURES + 1)
        tr_note(self->notes, "%s: more trials fail; %s has their errors", task->workload.name,
                self->logs->trials.text);
}

tr_status tr_task_log_write(tr_task_log *log, const tr_trial *trial, tr_error *err) {
    tr_buffer line = {0};
    tr_record_format(log->task, trial, &line);
    tr_status status = tr_buffer_status(&line, err);
    if (!status) status = tr_journal_append(log->logs->trials.text, &line, err);
    if (!status) count_trial(log, trial, line.data, line.size);
    if (!status && trial->error_number) note_failure(log, trial);
    tr_buffer_free(&line);
    return status;
}

tr_status tr_task_log_add(tr_task_log *log, const tr_trial *trial, tr_error *err) {
    TR_TRY(tr_task_log_write(log, trial, err));
    log->state->measured++;
    return TR_OK;
}

void tr_task_log_set_best(tr_task_log *log, const tr_trial *trial) {
    log->state->has_best = true;
    log->state->best = *trial;
    tr_buffer_truncate(&log->best_line, 0);
    tr_record_format(log->task, trial, &log->best_line);
}

typedef struct {
    const tr_task_log *log;
    tr_trial *best;
    bool found;
} best_search;

static tr_status find_best(void *context, const tr_log_line *line, tr_error *err) {
    (void)err;
    best_search *self = context;
    if (self->found) return TR_OK;
    const double *known = read_trial(self->log, line->record, self->best);
    self->found = known && *known != TR_FAILED_COST && !self->best->error_number;
    return TR_OK;
}

tr_status tr_task_log_read_best(const tr_task_log *log, tr_trial *best, bool *found,
                                tr_error *err) {
    best_search search = {log, best, false};
    TR_TRY(scan(log, log->logs->best.text, (tr_log_scan){.visit = find_best, .context = &search},
                err));
    *found = search.found;
    return TR_OK;
}

static bool has_failed(const void *context, uint64_t index) {
    const tr_task_log *self = context;
    const size_t position = tr_legal_position(&self->legal, index);
    return position < self->state->legal && self->costs[position] == TR_FAILED_COST;
}

tr_status tr_task_log_save_best(const tr_task_log *log, tr_error *err) {
    const tr_tune_state *state = log->state;
    TR_TRY(tr_buffer_status(&log->best_line, err));
    if (state->resumed + state->measured == 0) return TR_OK;
    const bool offered = log->best_line.size > 0;
    const tr_new_best new_best = {&log->best_line,
                                  offered ? tr_trial_seconds(&state->best) : INFINITY,
                                  offered && state->best.best_of, has_failed, log};
    return tr_log_pair_save_best(log->logs, log->task, &new_best, log->notes, err);
}

void tr_task_log_free(tr_task_log *log) {
    tr_buffer_free(&log->legal);
    tr_buffer_free(&log->best_line);
    free(log->costs);
}
