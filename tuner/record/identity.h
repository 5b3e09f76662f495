/* Keys that are equal when two records say the same, however their JSON is spelt. */
#pragma once

#include "tuner/record/record.h"

/** Both append. True and 1, or 1.0 and 1, are one value, as in Python. */
void tr_identity_add_value(tr_buffer *key, const cJSON *value);
void tr_identity_add_text(tr_buffer *key, const char *text);
/** Appends AutoTVM's workload: the task and its arguments. */
void tr_identity_add_task(tr_buffer *key, const tr_record *record);
/** Appends that workload for people to read, after the name that one of ours has. */
void tr_identity_describe(const tr_record *record, tr_buffer *text);
