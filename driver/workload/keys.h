/* Workloads as keys and values: the columns of a table, and the inline form "dense:batch=4,...". */
#pragma once

#include "base/json.h"
#include "driver/workload/workload.h"

enum { TR_MAX_KEYS = 40 };

/** A workload whose keys are still being given. Start from {0}. */
typedef struct {
    tr_workload workload;
    bool given[TR_MAX_KEYS];
    int64_t values[TR_MAX_KEYS];
} tr_draft;

/** The key that `typed` spells, in any letter case; NULL if none. */
const char *tr_key_find(const char *typed);
/** A key that `typed` might be a misspelling of; NULL if none. */
const char *tr_key_suggest(const char *typed);

tr_status tr_draft_set(tr_draft *draft, const char *key, const char *value, tr_error *err);
/** Lets a key be set again. */
void tr_draft_forget(tr_draft *draft, const char *key);
/** Fills in the defaults and refuses a shape that makes no sense or is too large. */
tr_status tr_draft_finish(const tr_draft *draft, tr_workload *workload, tr_error *err);

tr_status tr_workload_parse(const char *text, tr_workload *workload, tr_error *err);
/** Refuses a name that is too long, or is not one line of UTF-8. */
tr_status tr_workload_set_name(tr_workload *workload, const char *name, tr_error *err);

typedef struct {
    char text[512];
} tr_workload_text;

/** The inline form with every key but the name. Equal text means the same computation. */
tr_workload_text tr_workload_format(const tr_workload *workload);
/** The same keys and the name as an object: a row of a table. */
cJSON *tr_workload_to_json(const tr_workload *workload);
