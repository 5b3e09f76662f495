/* What `run --explain` prints, and `run --trace` writes. */
#pragma once

#include "cli/layer/reporter.h"
#include "tuner/explain/subject.h"

typedef struct {
    tr_subject subject;
    const char *title;
    uint64_t measured;    /* The device's own count of cycles, or 0. */
    uint64_t useful_macs; /* From tr_workload_useful_macs. */
    bool without_trace;
} cli_explained_run;

/** Adds what the two options ask for, if they are given. `row` takes the explanation for --json. */
tr_status cli_explain_run(cli_reporter *reporter, const cli_explained_run *run, cJSON *row,
                          tr_error *err);
