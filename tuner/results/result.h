/* The result of one layer or network on one device. `run` fills it from a trial, and baselines and
 * `merge` read it from stored rows or from a log's records. */
#pragma once

#include "base/hash.h"
#include "base/json.h"
#include "tuner/measure/trial.h"
#include "tuner/record/record.h"

/** What became of comparing a result with a baseline. All zero if there was no baseline. */
typedef struct {
    bool made, slower;
    double change;            /* 0.02 means 2% slower. */
    uint64_t baseline_cycles; /* 0 if the baseline has only seconds. */
    const char *not_compared; /* Why it could not be made, or NULL. */
} tr_comparison;

/** What is not known is "" or 0. The pointers are borrowed from the trial or row that it was made
 * from, and are never NULL unless they say so. */
typedef struct {
    char workload[128];
    uint64_t shape; /* A hash of the workload's inline form. */
    double macs;

    char device[32];     /* In lower case. */
    const char *backend; /* "cpu", "cuda" or "opencl"; NULL for an accelerator. */
    bool on_board;       /* The device is a real accelerator, not a simulator. */
    tr_hash_digits fingerprint;
    enum { TR_MODE_UNKNOWN, TR_MODE_FULL, TR_MODE_PORTABLE } mode;
    const char *device_name; /* For messages: the suite's name for the device, or else its own. */
    const char *hw;          /* For messages: the name of the hardware that --hw chose. */
    const char *run_config, *flags; /* Only in a plan. */

    /* In rising order of severity. Only a correct result has cycles or seconds. */
    enum { TR_RESULT_CORRECT, TR_RESULT_FAULT, TR_RESULT_WRONG } outcome;
    const char *error;
    uint64_t cycles;
    double seconds;
    bool logged;          /* It is a log's record, and so stands for every layer of its shape. */
    tr_comparison stored; /* The comparison that a stored row carries. */
} tr_result;

/** Has only the workload's name and shape. */
tr_result tr_result_of_workload(const tr_workload *workload);
tr_result tr_result_of_trial(const tr_task *task, const tr_trial *trial);
/** Has only the network's name and multiply-adds, which stand for its shape. */
tr_result tr_result_of_network(const char *name, uint64_t macs);
/** Sets the device, the outcome and the time. */
void tr_result_set_trial(tr_result *result, const tr_target *target, const tr_trial *trial);
/** The record must be a success. */
tr_result tr_result_of_record(const tr_record *record);
/** Corrects the spelling of a typed row's keys, as tr_json_normalize_keys does. */
tr_status tr_result_normalize_keys(const cJSON *row, tr_error *err);
/** The name of the row's layer or network; "" if it has none. */
const char *tr_result_row_name(const cJSON *row);
/** Whether the row is of a layer inside a network. Such a row is no result of its own. */
bool tr_result_row_is_part(const cJSON *row);
/** Reads one row of `run`, from JSON or CSV. */
tr_status tr_result_read(const cJSON *row, tr_result *result, tr_error *err);
/** Sets `device`, `backend`, `on_board` and `device_name`. */
void tr_result_set_device(tr_result *result, const char *device);
/** The name of its run config, or else of its workload. */
const char *tr_result_label(const tr_result *result);
/** How much slower `now` is than `before`, in percent: by cycles if both have them. */
double tr_result_slowdown(const tr_result *now, const tr_result *before);
