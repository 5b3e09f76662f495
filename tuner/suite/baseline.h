/* Earlier results to compare a run with: the JSON or CSV output of `run`, or one of our logs. */
#pragma once

#include "base/hash.h"
#include "driver/backend/backend.h"

/** What a baseline does not say is "" or 0. */
typedef struct {
    char workload[128], device[32];
    tr_hash_digits fingerprint;
    uint64_t shape; /* A hash of the workload's inline form. */
    double macs;
    enum { TR_MODE_UNSAID, TR_MODE_FULL, TR_MODE_PORTABLE } mode;
    uint64_t cycles;
    double seconds;
    bool logged, taken;
} tr_baseline_row;

/** What a row is known not to share with a task. Earlier members weigh more. */
typedef struct {
    bool shape, hardware, mode, device;
} tr_baseline_mismatch;

/** Start from {0}. */
typedef struct {
    tr_buffer rows;
} tr_baseline;

/** Rows of failed runs are left out. Errors start with "PATH:LINE: ". */
tr_status tr_baseline_read(const char *path, tr_baseline *baseline, tr_error *err);
bool tr_baseline_names(const tr_baseline *baseline, const char *workload);
/** Of the rows with the workload's name and back end, the nearest to the task; NULL if there is
 * none. Among equals, a log gives its fastest record, and other files give their rows in turn. */
const tr_baseline_row *tr_baseline_take(tr_baseline *baseline, const tr_task *task);
tr_baseline_mismatch tr_baseline_compare(const tr_baseline_row *row, const tr_task *task);
/** How much slower a run is than the row, in percent: by cycles if both have them. */
double tr_baseline_slowdown(const tr_baseline_row *row, uint64_t cycles, double seconds);
void tr_baseline_free(tr_baseline *baseline);
