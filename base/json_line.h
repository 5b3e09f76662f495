/* A line of JSON as Python writes it: NaN and Infinity are numbers, and 1.0 is not 1. */
#pragma once

#include "base/json.h"

/** NULL unless the line is one JSON value. If `spelt`, its numbers print as they stood there. */
cJSON *tr_json_line_parse(const char *line, size_t length, bool spelt);
/** Whether Python would take the number for a float. */
bool tr_json_is_float(const cJSON *number);
/** One line for another process; free it with cJSON_free. Unlike cJSON's own printer it never
 * rounds a number, and unlike tr_json_format it keeps bytes that are not UTF-8, which a path may
 * hold. */
char *tr_json_line_print(const cJSON *item);
