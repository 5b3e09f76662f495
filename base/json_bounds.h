/* Limits on JSON text that are checked before it is parsed, as its tree is many times larger. */
#pragma once

#include <stddef.h>

#include "base/error.h"

/** 0 for any number. */
typedef struct {
    size_t items;  /* In one list or object. */
    size_t values; /* In all of them. */
} tr_json_bounds;

/** Refuses more than that, and deeper nesting than cJSON reads. The text need not be valid. `line`
 * is where that showed, from 1. */
tr_status tr_json_check_bounds(const char *text, size_t length, tr_json_bounds most, size_t *line,
                               tr_error *err);
