/* One line of a log: an AutoTVM 0.2 record, with what AutoTVM has no place for under "tilerig". */
#pragma once

#include "base/hash.h"
#include "tuner/measure/trial.h"

/** The strings and JSON items point into `root`. Those from `workload` on are empty unless it is
 * ours. */
typedef struct {
    cJSON *root;
    const char *target, *task, *code_hash;
    const cJSON *args, *entity;
    uint64_t error_number;
    double seconds; /* The mean of its costs. */

    const char *workload, *name, *fingerprint;
    bool portable, predicted, worker_lost;
    double time_limit;
    uint64_t cycles, gemm_steps, best_of;
} tr_record;

typedef enum {
    TR_LINE_RECORD,
    TR_LINE_COMMENT, /* Or blank. */
    TR_LINE_VERSION_0_1,
    TR_LINE_DAMAGED,
} tr_line_kind;

/** For a damaged line `why` gets the cause. Call tr_record_free whatever it returns. */
tr_line_kind tr_record_parse(const char *line, size_t length, tr_record *record, tr_error *why);
void tr_record_free(tr_record *record);
/** Appends the trial's line, without a line end. */
void tr_record_format(const tr_task *task, const tr_trial *trial, tr_buffer *line);

/** Applies the record's knobs by name; those that it lacks take their first choice. */
tr_status tr_record_config(const tr_record *record, const tr_space *space, tr_config *config,
                           tr_error *err);
/** The value of -model in its target, or "unknown". */
void tr_record_model(const tr_record *record, char *model, size_t size);
/** Whether it is ours, and for this target and mode. */
bool tr_record_is_for(const tr_record *record, const tr_target *target);
/** Whether it is also for this workload. */
bool tr_record_competes(const tr_record *record, const tr_task *task);
/** Whether it also comes from this build, so that measuring `config` again would tell nothing new.
 */
bool tr_record_is_current(const tr_record *record, const tr_task *task, tr_config *config);
