/* Finds the config that a log has for a task. */
#pragma once

#include "tuner/record/record.h"

/** How a record differs from the task. Earlier members matter more; the faster one wins a tie. */
typedef struct {
    bool other_geometry; /* Other BATCH, BLOCK or buffer sizes. */
    bool other_hardware; /* Any other machine, and so every record of AutoTVM's own. */
    bool other_mode;
    bool other_workload; /* The shapes are the same, but the epilogue may differ. */
    bool predicted;
    bool other_rtl;
    bool older_build;
} tr_distance;

typedef struct {
    const tr_task *task;
    bool found;
    tr_config config;
    const char *path; /* As given. */
    size_t line;
    char model[160];
    tr_hw_name hw_name; /* Empty if the record has none. */
    tr_distance distance;
    char differences[256]; /* Of the record's hardware; empty if none are known. */
    double seconds;
    /* The rest says why nothing was found. */
    tr_error refusal;      /* Why a record for these shapes was unusable, or how one differs. */
    bool refused;          /* True in the first of those two cases. */
    char other_model[160]; /* The model of a record for these shapes that has other knobs. */
} tr_lookup;

/** Reads the log once for all the lookups. Each starts with only its `task` set, or with the result
 * from an earlier log, which is then replaced only by a closer or faster record. */
tr_status tr_log_look_up(const char *path, tr_lookup *lookups, size_t count, const tr_notes *notes,
                         tr_error *err);
