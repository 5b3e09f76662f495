/* The models among the operands of `tune`: their layers, and what tuning those gained. */
#pragma once

#include "base/map.h"
#include "cli/common/setup.h"
#include "tuner/tune.h"

/** Start from {0}. */
typedef struct {
    tr_buffer models; /* Private. */
    tr_map shapes;    /* Gives a size_t for each distinct layer: its place among the workloads. */
} cli_tuned_models;

/** Reads a model, and appends the layers that no earlier model has to `workloads`. */
tr_status cli_tuned_models_add(cli_tuned_models *self, const char *path, tr_buffer *workloads,
                               tr_error *err);
/** The name of the first model; NULL without one. */
const char *cli_tuned_models_name(const cli_tuned_models *self);
bool cli_tuned_models_have(const cli_tuned_models *self, const tr_workload *workload);
/** Counts a finished task for each model that has its layer. */
void cli_tuned_models_count(cli_tuned_models *self, const tr_tuned_task *tuned);
/** Says what each model gained on each device. Call it after the tasks' rows are printed. */
void cli_tuned_models_print(const cli_tuned_models *self, const cli_args *args,
                            const cli_setup *setup);
void cli_tuned_models_free(cli_tuned_models *self);
