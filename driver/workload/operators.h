/* The operators that there are. */
#pragma once

#include "driver/workload/workload.h"

/** Finds one by our name or by AutoTVM's task name. */
tr_status tr_operator_find(const char *name, const tr_operator **op, tr_error *err);
/** AutoTVM's name for the workload's task. */
const char *tr_workload_task(const tr_workload *workload);
