/* Workloads as keys and values: the columns of a table, and the inline form "dense:batch=4,...". */
#pragma once

#include "base/json.h"
#include "driver/workload/keys/sizes.h"
#include "driver/workload/workload.h"

enum { TR_MAX_KEYS = 68, TR_MAX_TEXT_KEYS = 12 };

/** A workload whose keys are still being given. Start from {0}. */
struct tr_draft {
    tr_workload workload;
    bool given[TR_MAX_KEYS];
    int64_t values[TR_MAX_KEYS];
    /* The rest is private to the files behind this header. */
    struct {
        const char *key;
        char value[64];
    } texts[TR_MAX_TEXT_KEYS];
    size_t text_count;
    tr_sizes windows[4]; /* Kernel, stride, dilation and output padding, as first given. */
    tr_sizes pads;       /* Top, left, bottom and right, as first given. */
    tr_sizes shapes[3];  /* Of the input, the output and the weights. */
    uint32_t origins;    /* The tr_origin bits of all the names that the row uses. */
    bool is_depthwise, is_topology;
    const char *left_blank; /* A key that a convolution needs, and whose value was "n/a". */
};

/** `key` is ours or another framework's, in any letter case. A key may be given again with the
 * same value. */
tr_status tr_draft_set(tr_draft *draft, const char *key, const char *value, tr_error *err);
/** The same for a member of a JSON object. An array is a pair or a shape; null sets nothing. */
tr_status tr_draft_set_member(tr_draft *draft, const cJSON *member, tr_error *err);
/** For an operator's `read_keys`: the value of one of its `keys`, or `absent` if it was not given.
 */
int32_t tr_draft_number(const tr_draft *draft, const char *key, int32_t absent);
/** The same for one of its `text_keys`, with NULL if it was not given. */
const char *tr_draft_text(const tr_draft *draft, const char *key);
/** Fills in the defaults and refuses a shape that makes no sense or is too large. */
tr_status tr_draft_finish(const tr_draft *draft, tr_workload *workload, tr_error *err);

tr_status tr_workload_parse(const char *text, tr_workload *workload, tr_error *err);
/** Refuses a name that is too long, or is not one line of UTF-8. */
tr_status tr_workload_set_name(tr_workload *workload, const char *name, tr_error *err);

typedef struct {
    char text[512];
} tr_workload_text;

/** The inline form with every key but the name and `repeat`. Equal text means the same computation.
 */
tr_workload_text tr_workload_format(const tr_workload *workload);
/** All of its keys as an object: a row of a table. */
cJSON *tr_workload_to_json(const tr_workload *workload);
/** Adds "repeat" to a row, unless it is 1. */
void tr_workload_add_repeat(const tr_workload *workload, cJSON *row);
/** A tensor as AutoTVM's ARGS have it: ["TENSOR", shape, type]. */
cJSON *tr_tensor_task_arg(tr_dtype dtype, const uint32_t *shape, size_t rank);
