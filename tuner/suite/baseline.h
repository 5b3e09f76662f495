/* Earlier results to compare a run with: the JSON or CSV output of `run`, or one of our logs. */
#pragma once

#include "base/buffer.h"

typedef struct {
    char workload[128], device[32]; /* The device may be "". */
    uint64_t cycles;                /* 0 if none were counted. */
    double seconds;
    bool taken;
} tr_baseline_row;

/** Start from {0}. */
typedef struct {
    tr_buffer rows;
} tr_baseline;

/** Rows of failed runs are left out. Errors start with "PATH:LINE: ". */
tr_status tr_baseline_read(const char *path, tr_baseline *baseline, tr_error *err);
/** The row for a workload's name, preferring this device's; NULL if there is none. Rows with the
 * same name and device are handed out in turn. */
const tr_baseline_row *tr_baseline_take(tr_baseline *baseline, const char *workload,
                                        const char *device);
/** How much slower a run is than the row, in percent: by cycles if both have them. */
double tr_baseline_slowdown(const tr_baseline_row *row, uint64_t cycles, double seconds);
void tr_baseline_free(tr_baseline *baseline);
