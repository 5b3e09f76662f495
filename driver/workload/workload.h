/* A workload is one operator with values for its keys. An operator is a kind of computation. It
 * brings its keys, its tensors, a generator of test data, a reference and a count of its work. */
#pragma once

#include <stdbool.h>

#include "base/json.h"
#include "driver/workload/tensor/tensor.h"

typedef struct tr_operator tr_operator;
typedef struct tr_draft tr_draft;

enum { TR_PARAMETER_BYTES = 112 };

typedef struct {
    char name[128];
    const tr_operator *op;
    /* How often its network or table has it; see tr_workload_repeat. Like the name, it is no part
     * of the computation, so records do not depend on it. */
    uint32_t repeat;
    /* A struct that only the operator and its lowerings know; see TR_PARAMETERS. */
    _Alignas(double) uint8_t parameters[TR_PARAMETER_BYTES];
} tr_workload;

/** `type` is the operator's struct, with `const` if the workload is. */
#define TR_PARAMETERS(type, workload) ((type *)(workload)->parameters)

/** A workload's tensors are an array of this length: the operator's inputs, and then its output.
 * A tensor that the workload lacks has rank 0. */
enum { TR_MAX_TENSORS = 8 };

/** A key whose value the operator reads from text. */
typedef struct {
    const char *name;
    const char *title; /* Its heading in `tilerig workloads`; NULL to leave it out of that table. */
} tr_text_key;

struct tr_operator {
    const char *name;
    const char *task, *grouped_task; /* Its names in logs. The second may be NULL. */

    const char *const *keys;      /* Which of the keys in keys/keys.c it takes. It ends in NULL. */
    const tr_text_key *text_keys; /* Its own keys, ending in a NULL name. May be NULL. */
    const char *help;             /* A line about its keys for `workloads --help`. May be NULL. */
    bool is_extra; /* It comes from extras/, so messages about layers do not list it. */
    /** Sets the parameters, and the name if it is empty. Refuses values that make no sense. */
    tr_status (*read_keys)(const tr_draft *draft, tr_workload *workload, tr_error *err);
    /** Adds every key to `row`. Records are matched by these, so a key that is added later must be
     * left out while it has its default. */
    void (*write_keys)(const tr_workload *workload, cJSON *row);
    /** The ARGS of its AutoTVM records. If NULL, they are VTA's for a layer, and else the keys. */
    cJSON *(*task_args)(const tr_workload *workload);

    uint32_t variant;     /* Tells apart operators that share their functions. */
    uint32_t input_count; /* Also the output's index among the tensors. */
    const char *input_names[TR_MAX_TENSORS];
    /** Sets each tensor's type and shape. They start as {0}. */
    void (*describe)(const tr_workload *workload, tr_tensor *tensors);
    /** Fills the inputs with data on which a wrong result would show. */
    tr_status (*generate)(const tr_workload *workload, uint64_t seed, tr_tensor *tensors,
                          tr_error *err);
    /** Fills the output. It may allocate further tensors after that one, for `compare` to use. */
    tr_status (*reference)(const tr_workload *workload, tr_tensor *tensors, tr_error *err);
    /** As tr_problem_check. NULL if the output is int8 and must equal the reference's. */
    tr_status (*compare)(const tr_workload *workload, const tr_tensor *tensors,
                         const tr_tensor *output, tr_error *err);
    /** Its multiply-adds, or whatever else counts as a unit of its work. */
    uint64_t (*macs)(const tr_workload *workload);
    /** Those that are not spent on padding. NULL if all are useful. */
    uint64_t (*useful_macs)(const tr_workload *workload);
};

/** Sets all TR_MAX_TENSORS tensors, without data. */
static inline void tr_workload_describe(const tr_workload *workload, tr_tensor *tensors) {
    for (uint32_t i = 0; i < TR_MAX_TENSORS; i++)
        tensors[i] = (tr_tensor){0};
    workload->op->describe(workload, tensors);
}

/** The weight of the workload in a total. It is 1 unless `repeat` was set. */
static inline uint32_t tr_workload_repeat(const tr_workload *workload) {
    return workload->repeat ? workload->repeat : 1;
}

static inline uint64_t tr_workload_useful_macs(const tr_workload *workload) {
    const tr_operator *op = workload->op;
    return (op->useful_macs ? op->useful_macs : op->macs)(workload);
}
