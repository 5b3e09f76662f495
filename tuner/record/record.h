/* One line of a log: an AutoTVM 0.2 record, with what AutoTVM has no place for under "tilerig". */
#pragma once

#include "base/hash.h"
#include "tuner/measure/trial.h"

/** `root` is JSON of format 0.2 whatever the line's form, and the other members point into it.
 * Those from `workload` on are empty unless tilerig wrote the record. */
typedef struct {
    bool is_0_1, pickled; /* The line's form. */
    cJSON *root;
    const char *target, *task, *code_hash;
    const cJSON *args, *config, *entity, *result;
    uint64_t error_number;
    double seconds; /* The mean of its costs. */

    const char *workload, *name, *fingerprint, *build;
    const char *hw_name;    /* Empty in an older record too. */
    const char *rtl;        /* Empty if the device has no RTL, or the record does not say which. */
    const char *tvm_device; /* With --tvm-compatible, the device that measured it; else empty. */
    bool portable, predicted, worker_lost;
    double time_limit;
    uint64_t cycles, gemm_steps, best_of;
} tr_record;

typedef enum {
    TR_LINE_RECORD,
    TR_LINE_COMMENT, /* Or blank. */
    TR_LINE_DAMAGED,
} tr_line_kind;

/** Sets `why` for a damaged line. With `keep_spelling`, which is slower, numbers later print as
 * they stood in the line. Call tr_record_free whatever it returns. */
tr_line_kind tr_record_parse(const char *line, size_t length, bool keep_spelling, tr_record *record,
                             tr_error *why);
void tr_record_free(tr_record *record);
/** "0.2", "0.1", "pickle" or "pickle 0.1". */
const char *tr_record_form(const tr_record *record);
/** Appends the trial's line, without a line end. */
void tr_record_format(const tr_task *task, const tr_trial *trial, tr_buffer *line);

/** The workload of a record whose task is VTA's. */
tr_status tr_record_workload(const tr_record *record, tr_workload *workload, tr_error *err);
/** Applies the record's knobs by name; those that it lacks take their first choice. */
tr_status tr_record_config(const tr_record *record, const tr_space *space, tr_config *config,
                           tr_error *err);
/** The value of -model in its target, or "unknown". */
void tr_record_model(const tr_record *record, char *model, size_t size);
/** Whether tilerig wrote it, as JSON of format 0.2, for this task's target and mode. */
bool tr_record_is_for(const tr_record *record, const tr_task *task);
/** Whether it is also for this workload and this RTL. */
bool tr_record_competes(const tr_record *record, const tr_task *task);
/** Whether it is also from this build, so that it need not be measured again. Sets `config`. */
bool tr_record_is_current(const tr_record *record, const tr_task *task, tr_config *config);
