/* The trials of one task: those in the log files, those measured since, and the best of them. */
#pragma once

#include "tuner/record/log_pair.h"
#include "tuner/search/strategy.h"

typedef struct {
    uint64_t legal, trial_limit;
    uint64_t resumed, measured;
    uint64_t failed; /* Of those measured. */
    uint64_t resumed_failures;
    uint64_t faults;      /* Failures, resumed or new, that the device or the compiler caused. */
    uint64_t first_fault; /* The index of the first of those. */
    bool strategy_done;   /* The strategy wanted no more trials. */
    bool has_best;
    tr_trial best;
    double default_seconds; /* If it was asked for: the time of the default config, or 0. */
} tr_tune_state;

/** Set the members before `legal`, and the rest to zero. */
typedef struct {
    const tr_task *task;
    const tr_log_pair *logs;
    const tr_notes *notes; /* Told of failed trials. */
    double timeout_seconds;
    uint64_t index_limit; /* As in tr_tune_options. */
    tr_tune_state *state;

    tr_buffer legal;
    double *costs; /* By position in `legal`: seconds, TR_FAILED_COST or TR_UNTRIED_COST. */
    tr_buffer best_line;
    uint64_t since_best;
} tr_task_log;

/** Lists the legal configs and reads their trials. Call tr_task_log_free whatever it returns. */
tr_status tr_task_log_open(tr_task_log *log, tr_error *err);
/** Appends a new trial to the file and counts it. */
tr_status tr_task_log_add(tr_task_log *log, const tr_trial *trial, tr_error *err);
/** Appends a trial without counting it, as when a config that had worked fails its remeasuring. */
tr_status tr_task_log_write(tr_task_log *log, const tr_trial *trial, tr_error *err);
/** Makes `trial` the best, whatever its time. */
void tr_task_log_set_best(tr_task_log *log, const tr_trial *trial);
/** Reads the task's record from the log of best configs. It is not found if it is from another
 * build, or if its config has failed since. */
tr_status tr_task_log_read_best(const tr_task_log *log, tr_trial *best, bool *found, tr_error *err);
/** Merges the best trial into the log of best configs. */
tr_status tr_task_log_save_best(const tr_task_log *log, tr_error *err);
void tr_task_log_free(tr_task_log *log);

/** Reads training data for a cost model: appends a tr_past_trial for each of the latest few
 * thousand trials on the task's target that are of other workloads or of older builds. */
tr_status tr_history_read(const char *path, const tr_task *task, tr_buffer *past, tr_error *err);
