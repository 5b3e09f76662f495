/* Earlier results to compare a run with: the JSON or CSV output of `run`, or one of our logs. */
#pragma once

#include "base/hash.h"
#include "base/json.h"
#include "base/map.h"

/** What a baseline does not say is "" or 0. */
typedef struct tr_baseline_row {
    char workload[128], device[32];
    tr_hash_digits fingerprint;
    uint64_t shape;      /* A hash of the workload's inline form. */
    uint64_t run_config; /* A hash of its name in a plan. */
    double macs;
    enum { TR_MODE_UNSAID, TR_MODE_FULL, TR_MODE_PORTABLE } mode;
    uint64_t cycles;
    double seconds;
    bool logged, taken;
    struct tr_baseline_row *next[2]; /* Of its workload; and of its run config too. */
} tr_baseline_row;

/** What a row is known not to share with another. Earlier members weigh more. */
typedef struct {
    bool run_config, shape, hardware, mode, device;
} tr_baseline_mismatch;

/** Start from {0}. */
typedef struct {
    tr_buffer rows;
    tr_map chains;
    tr_buffer firsts; /* Each chain's first row. */
} tr_baseline;

/** Rows of failed runs are left out. Errors start with "PATH:LINE: ". */
tr_status tr_baseline_read(const char *path, tr_baseline *baseline, tr_error *err);
/** tr_json_settle_keys for a row of `run`. */
tr_status tr_baseline_settle_keys(cJSON *first, tr_error *err);
/** One row of `run`, from JSON or CSV. One that failed has no cycles or seconds. */
tr_status tr_baseline_read_row(const cJSON *object, tr_baseline_row *row, tr_error *err);
bool tr_baseline_names(const tr_baseline *baseline, const char *workload);
/** Of the rows with the wanted one's workload and back end, the nearest; NULL if there is
 * none. Among equals, a log gives its fastest record, and other files give their rows in turn. */
const tr_baseline_row *tr_baseline_take(tr_baseline *baseline, const tr_baseline_row *wanted);
tr_baseline_mismatch tr_baseline_compare(const tr_baseline_row *row, const tr_baseline_row *wanted);
/** How much slower a run is than the row, in percent: by cycles if both have them. */
double tr_baseline_slowdown(const tr_baseline_row *row, uint64_t cycles, double seconds);
void tr_baseline_free(tr_baseline *baseline);
