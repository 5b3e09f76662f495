#include "base/json_bounds.h"

#include <cjson/cJSON.h>
#include <stdbool.h>

tr_status tr_json_check_bounds(const char *text, size_t length, tr_json_bounds most, size_t *line,
                               tr_error *err) {
    size_t commas[CJSON_NESTING_LIMIT + 1], depth = 0, values = 0;
    bool quoted = false;
    *line = 1;
    for (size_t at = 0; at < length; at++) {
        const char mark = text[at];
        *line += mark == '\n';
        quoted ^= mark == '"';
        values += !quoted && (mark == ',' || mark == '[' || mark == '{');
        if (most.values && values > most.values)
            return TR_FAIL(err, TR_ERR_INPUT, "the JSON has more than the limit of %zu values",
                           most.values);
        if (quoted) {
            at += mark == '\\';
        } else if (mark == '[' || mark == '{') {
            if (depth == CJSON_NESTING_LIMIT)
                return TR_FAIL(err, TR_ERR_INPUT,
                               "the JSON is nested deeper than the limit of %d levels",
                               CJSON_NESTING_LIMIT);
            commas[++depth] = 0;
        } else if (mark == ']' || mark == '}') {
            depth -= depth > 0;
        } else if (mark == ',' && depth > 0 && ++commas[depth] == most.items) {
            return TR_FAIL(err, TR_ERR_INPUT, "a list has more than the limit of %zu items",
                           most.items);
        }
    }
    return TR_OK;
}
