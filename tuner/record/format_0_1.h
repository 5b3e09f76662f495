/* AutoTVM's format 0.1, as a change of one JSON tree into another. */
#pragma once

#include "base/json.h"

/** Gives the 0.2 form of a 0.1 record: the task's later name and arguments where they are known,
 * and otherwise its operator's. A part that `old` lacks is null. */
cJSON *tr_record_from_0_1(const cJSON *old);
/** The way back, for a sound 0.2 record. */
cJSON *tr_record_to_0_1(const cJSON *record);
/** Whether `task` is an operator of format 0.1, which later releases of TVM do not look up. */
bool tr_task_is_operator_0_1(const char *task, const cJSON *args);
