/* Parses JSON with cJSON, and finds in the text what cJSON does not keep: the line of a value and
 * the spelling of a number. */
#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "base/text.h"

/* Steps over one character, or over a whole string if one starts at `at`. */
static const char *step(const char *at, const char *end) {
    if (*at++ != '"') return at;
    while (at < end && *at != '"')
        at += *at == '\\' && at + 1 < end ? 2 : 1;
    return at + (at < end);
}

static size_t line_at(const char *text, const char *at) {
    size_t line = 1;
    for (; text < at; text++)
        line += *text == '\n';
    return line;
}

tr_status tr_json_check_bounds(const char *text, size_t length, tr_json_bounds most, size_t *line,
                               tr_error *err) {
    size_t commas[CJSON_NESTING_LIMIT + 1], depth = 0, values = 0;
    for (const char *at = text, *end = text + length; at < end; at = step(at, end)) {
        const bool opens = *at == '[' || *at == '{';
        depth -= depth > 0 && (*at == ']' || *at == '}');
        if (!opens && *at != ',') continue;
        if (most.values && ++values > most.values) {
            tr_error_set(err, "the JSON has more than the limit of %zu values", most.values);
        } else if (opens && depth == CJSON_NESTING_LIMIT) {
            tr_error_set(err, "the JSON is nested deeper than the limit of %zu levels", depth);
        } else if (!opens && depth > 0 && ++commas[depth] == most.items) {
            tr_error_set(err, "a list has more than the limit of %zu items", most.items);
        } else {
            if (opens) commas[++depth] = 0;
            continue;
        }
        *line = line_at(text, at);
        return TR_ERR_INPUT;
    }
    return TR_OK;
}

/* Finds a comma after the last item of a list, or returns NULL. cJSON stops at or just past the
 * bracket that follows such a comma. */
static const char *find_last_comma(const char *text, const char *stop) {
    const char *comma = memrchr(text, ',', (size_t)(stop - text));
    const char *next = comma ? comma + 1 + strspn(comma + 1, " \t\n") : "";
    return *next == '}' || *next == ']' ? comma : NULL;
}

tr_status tr_json_file_parse(tr_json_file *file, tr_error *err) {
    const char *text = tr_buffer_text(&file->text), *end = text;
    size_t line;
    TR_TRY_AT(tr_json_check_bounds(text, file->text.size,
                                   (tr_json_bounds){.items = file->most_items}, &line, err),
              err, "%s:%zu", file->path, line);
    file->root = cJSON_ParseWithOpts(text, &end, true);
    if (file->root) return TR_OK;
    const char *comma = find_last_comma(text, end);
    if (comma)
        return TR_FAIL(err, TR_ERR_INPUT, "%s:%zu: JSON allows no comma after the last item",
                       file->path, line_at(text, comma));
    if (!*end)
        return TR_FAIL(err, TR_ERR_INPUT, "%s:%zu: the JSON ends too early", file->path,
                       line_at(text, end));
    const size_t shown = strcspn(end, "\n");
    return TR_FAIL(err, TR_ERR_INPUT, "%s:%zu: not valid JSON near \"%.*s\"", file->path,
                   line_at(text, end), shown < 24 ? (int)shown : 24, end);
}

tr_status tr_json_file_read(tr_json_file *file, const char *path, uint64_t limit, tr_error *err) {
    file->path = path;
    TR_TRY(tr_text_read(path, limit, &file->text, err));
    return tr_json_file_parse(file, err);
}

/* Counts the values that come before `wanted` in the text. */
static bool count_before(const cJSON *item, const cJSON *wanted, size_t *count) {
    if (item == wanted) return true;
    ++*count;
    for (const cJSON *child = item->child; child; child = child->next)
        if (count_before(child, wanted, count)) return true;
    return false;
}

/* cJSON keeps no positions. But in valid JSON each value except the root starts right after a
 * comma or an opening bracket, so counting those finds it. */
static const char *find_value(const char *at, const char *end, size_t values_before) {
    static const char space[] = " \t\n";
    for (at += strspn(at, space); at < end && values_before > 0;) {
        const char mark = *at;
        at = step(at, end);
        at += strspn(at, space);
        if (strchr(",[{", mark) && *at != ']' && *at != '}') values_before--;
    }
    return at;
}

tr_status tr_json_file_locate(const tr_json_file *file, const cJSON *item, tr_status status,
                              tr_error *err) {
    if (status == TR_OK || !file) return status;
    if (!file->text.size) { /* The tree was built, not parsed, so it has no lines. */
        tr_error_locate(err, status, "%s", file->path);
        return status;
    }
    size_t before = 0;
    if (!count_before(file->root, item, &before)) before = 0;
    const char *text = tr_buffer_text(&file->text);
    const char *value = find_value(text, text + file->text.size, before);
    tr_error_locate(err, status, "%s:%zu", file->path, line_at(text, value));
    return status;
}

void tr_json_file_free(tr_json_file *file) {
    cJSON_Delete(file->root);
    tr_buffer_free(&file->text);
    free(file->own_path);
    file->root = NULL;
    file->own_path = NULL;
}

/* Moves `*at` to the next number outside strings, and returns its length; 0 if there is none. */
static size_t find_number(const char **at, const char *end) {
    while (*at < end && !isdigit((uint8_t) * *at) && **at != '-' && **at != 'N' && **at != 'I')
        *at = step(*at, end);
    const char *next = *at;
    while (next < end && (isalnum((uint8_t)*next) || *next == '.' || *next == '+' || *next == '-'))
        next++;
    return (size_t)(next - *at);
}

static bool spell_numbers(cJSON *item, const char **at, const char *end) {
    for (cJSON *child = item->child; child; child = child->next)
        if (!spell_numbers(child, at, end)) return false;
    if (!cJSON_IsNumber(item)) return true;
    const size_t length = find_number(at, end);
    *at += length;
    return length && tr_json_spell(item, *at - length, length);
}

static cJSON *parse_whole(const char *line, size_t length) {
    const char *end = line;
    cJSON *root = cJSON_ParseWithLengthOpts(line, length, &end, false);
    while (root && end < line + length && isspace((uint8_t)*end))
        end++;
    if (end == line + length) return root;
    cJSON_Delete(root);
    return NULL;
}

/* cJSON refuses Python's NaN and Infinity, so it parses a copy with zeros in their place. */
static cJSON *parse_with_words(const char *line, size_t length) {
    static const char *const words[] = {"NaN", "Infinity", "-Infinity"};
    tr_buffer copy = {0};
    tr_buffer_append(&copy, line, length);
    const char *at = line;
    for (size_t size; !copy.failed && (size = find_number(&at, line + length)); at += size)
        for (size_t i = 0; i < TR_COUNT(words); i++)
            if (size == strlen(words[i]) && memcmp(at, words[i], size) == 0)
                memcpy(copy.data + (at - line), "0        ", size);
    cJSON *root = copy.failed ? NULL : parse_whole(copy.data, length);
    tr_buffer_free(&copy);
    return root;
}

cJSON *tr_json_line_parse(const char *line, size_t length, bool keep_spelling) {
    cJSON *root = parse_whole(line, length);
    if (root && !keep_spelling) return root;
    if (!root) root = parse_with_words(line, length);
    if (root && spell_numbers(root, &line, line + length)) return root;
    cJSON_Delete(root);
    return NULL;
}

bool tr_json_is_float(const cJSON *number) {
    const char *text = number->valuestring;
    return text ? text[strspn(text, "-0123456789")] != '\0'
                : number->valuedouble != floor(number->valuedouble);
}
