/* The operators that there are. */
#pragma once

#include "driver/workload/workload.h"

/** Finds one by our name or by AutoTVM's task name. */
tr_status tr_operator_find(const char *name, const tr_operator **op, tr_error *err);
/** AutoTVM's name for the workload's task. */
const char *tr_workload_task(const tr_workload *workload);
/** The multiply-adds that link an input to an output: no padding, and no cropped outputs. */
uint64_t tr_workload_useful_macs(const tr_workload *workload);
