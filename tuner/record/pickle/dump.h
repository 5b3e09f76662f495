/* Writes JSON as a pickle of protocol 2, which every Python that ran TVM reads. */
#pragma once

#include "base/json.h"

/** The reverse of tr_pickle_load. Arrays become tuples, except for the outermost if `as_list`, and
 * those in the state of a config or a knob. */
void tr_pickle_dump(const cJSON *value, bool as_list, tr_buffer *pickle);
