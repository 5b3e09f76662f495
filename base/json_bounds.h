/* Limits on JSON text that are checked before it is parsed, as its tree is many times larger. */
#pragma once

#include <stddef.h>

#include "base/error.h"

/** Refuses deeper nesting than cJSON reads, and a list or object of more than `most_items`. The
 * text need not be valid. `line` is where that showed, from 1. */
tr_status tr_json_check_bounds(const char *text, size_t length, size_t most_items, size_t *line,
                               tr_error *err);
