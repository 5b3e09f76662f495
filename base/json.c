#include "base/json.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/json_bounds.h"
#include "base/text.h"

static size_t line_at(const char *text, const char *at) {
    size_t line = 1;
    for (; text < at; text++)
        line += *text == '\n';
    return line;
}

/* cJSON stops at or just past the bracket that follows such a comma. NULL if there is none. */
static const char *find_last_comma(const char *text, const char *stop) {
    const char *comma = memrchr(text, ',', (size_t)(stop - text));
    const char *next = comma ? comma + 1 + strspn(comma + 1, " \t\n") : "";
    return *next == '}' || *next == ']' ? comma : NULL;
}

tr_status tr_json_file_parse(tr_json_file *file, tr_error *err) {
    const char *text = tr_buffer_text(&file->text), *end = text;
    size_t line;
    TR_TRY_AT(tr_json_check_bounds(text, file->text.size,
                                   file->most_items ? file->most_items : SIZE_MAX, &line, err),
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
static const char *find_value(const char *at, size_t values_before) {
    static const char space[] = " \t\n";
    for (at += strspn(at, space); *at && values_before > 0;) {
        const char mark = *at++;
        if (mark == '"') {
            while (*at != '"')
                at += *at == '\\' ? 2 : 1;
            at++;
        }
        at += strspn(at, space);
        if (strchr(",[{", mark) && *at != ']' && *at != '}') values_before--;
    }
    return at;
}

tr_status tr_json_file_locate(const tr_json_file *file, const cJSON *item, tr_status status,
                              tr_error *err) {
    if (status == TR_OK || !file) return status;
    size_t before = 0;
    if (!count_before(file->root, item, &before)) before = 0;
    const char *text = tr_buffer_text(&file->text);
    tr_error_locate(err, status, "%s:%zu", file->path, line_at(text, find_value(text, before)));
    return status;
}

void tr_json_file_free(tr_json_file *file) {
    cJSON_Delete(file->root);
    tr_buffer_free(&file->text);
    file->root = NULL;
}

const cJSON *tr_json_get(const cJSON *object, const char *key) {
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

const char *tr_json_get_text(const cJSON *object, const char *key) {
    const char *text = cJSON_GetStringValue(tr_json_get(object, key));
    return text ? text : "";
}

double tr_json_get_number(const cJSON *object, const char *key) {
    const cJSON *item = tr_json_get(object, key);
    return item && cJSON_IsNumber(item) ? item->valuedouble : 0;
}

uint64_t tr_json_get_count(const cJSON *object, const char *key) {
    const double number = tr_json_get_number(object, key);
    return number >= 0 && number <= 0x1p53 ? (uint64_t)number : 0;
}

bool tr_json_is_repeated(const cJSON *object, const cJSON *member) {
    for (const cJSON *other = object->child; other != member; other = other->next)
        if (tr_text_same_name(other->string, member->string)) return true;
    return false;
}

static bool is_whole(double value) {
    return fabs(value) <= 0x1p53 && value == floor(value);
}

enum { NUMBER_TEXT = 32 };

/* The fewest digits that read back exactly; an exponent only where Python uses one. */
static void format_float(char text[NUMBER_TEXT], double value) {
    if (!isfinite(value) || is_whole(value)) {
        snprintf(text, NUMBER_TEXT, isfinite(value) ? "%.1f" : "null", value);
        return;
    }
    for (int digits = 1; digits <= 17; digits++) {
        snprintf(text, NUMBER_TEXT, "%.*g", digits, value);
        if (strtod(text, NULL) == value) return;
    }
}

static void format_number(char text[NUMBER_TEXT], double value) {
    if (is_whole(value))
        snprintf(text, NUMBER_TEXT, "%.0f", value);
    else
        format_float(text, value);
}

void tr_json_scalar_text(tr_buffer *out, const cJSON *item) {
    if (cJSON_IsString(item))
        tr_buffer_printf(out, "%s", item->valuestring);
    else if (cJSON_IsBool(item))
        tr_buffer_printf(out, "%d", cJSON_IsTrue(item));
    else
        tr_json_format(out, item);
}

tr_status tr_json_integer(const cJSON *item, const char *what, int64_t low, int64_t high,
                          int64_t *value, tr_error *err) {
    if (!item) return TR_FAIL(err, TR_ERR_INPUT, "%s is missing", what);
    tr_buffer text = {0};
    tr_json_scalar_text(&text, item);
    const tr_status status = tr_text_integer(tr_buffer_text(&text), what, low, high, value, err);
    tr_buffer_free(&text);
    return status;
}

void tr_json_add_count(cJSON *object, const char *key, uint64_t count) {
    cJSON_AddNumberToObject(object, key, (double)count);
}

cJSON *tr_json_float(double value) {
    char text[NUMBER_TEXT];
    format_float(text, value);
    return cJSON_CreateRaw(text);
}

bool tr_json_spell(cJSON *number, const char *text, size_t length) {
    char *copy = number ? cJSON_malloc(length + 1) : NULL;
    if (!copy) return false;
    memcpy(copy, text, length);
    copy[length] = '\0';
    number->valuestring = copy; /* cJSON copies and frees it, whatever the item's type. */
    number->valuedouble = strtod(copy, NULL);
    return true;
}

static void format_string(tr_buffer *out, const char *text) {
    tr_buffer_append(out, "\"", 1);
    while (*text) {
        const uint32_t code = tr_text_next_character(&text);
        if (code == '"' || code == '\\')
            tr_buffer_printf(out, "\\%c", (char)code);
        else if (code == '\n')
            tr_buffer_append(out, "\\n", 2);
        else if (code >= 0x10000)
            tr_buffer_printf(out, "\\u%04x\\u%04x", 0xD7C0 + (code >> 10), 0xDC00 + (code & 0x3FF));
        else if (code < ' ' || code > '~')
            tr_buffer_printf(out, "\\u%04x", code);
        else
            tr_buffer_append(out, text - 1, 1);
    }
    tr_buffer_append(out, "\"", 1);
}

static void format_members(tr_buffer *out, const cJSON *item) {
    const bool named = cJSON_IsObject(item);
    tr_buffer_append(out, named ? "{" : "[", 1);
    for (const cJSON *child = item->child; child; child = child->next) {
        if (child != item->child) tr_buffer_append(out, ", ", 2);
        if (named) {
            format_string(out, child->string);
            tr_buffer_append(out, ": ", 2);
        }
        tr_json_format(out, child);
    }
    tr_buffer_append(out, named ? "}" : "]", 1);
}

void tr_json_format(tr_buffer *out, const cJSON *item) {
    char number[NUMBER_TEXT];
    if (!item) {
        out->failed = true; /* cJSON could not allocate it. */
    } else if (cJSON_IsObject(item) || cJSON_IsArray(item)) {
        format_members(out, item);
    } else if (cJSON_IsString(item)) {
        format_string(out, item->valuestring);
    } else if (item->valuestring) { /* Raw, or a number with its spelling. */
        tr_buffer_printf(out, "%s", item->valuestring);
    } else if (cJSON_IsNumber(item)) {
        format_number(number, item->valuedouble);
        tr_buffer_printf(out, "%s", number);
    } else if (cJSON_IsBool(item)) {
        tr_buffer_printf(out, "%s", cJSON_IsTrue(item) ? "true" : "false");
    } else {
        tr_buffer_printf(out, "null");
    }
}

static void format_at_depth(tr_buffer *out, const cJSON *item, int depth) {
    if (!item || !item->child) {
        tr_json_format(out, item);
        return;
    }
    tr_buffer_printf(out, cJSON_IsObject(item) ? "{" : "[");
    for (const cJSON *child = item->child; child; child = child->next) {
        tr_buffer_printf(out, "%s\n%*s", child == item->child ? "" : ",", 2 * depth + 2, "");
        if (cJSON_IsObject(item)) format_string(out, child->string);
        if (cJSON_IsObject(item)) tr_buffer_printf(out, ": ");
        format_at_depth(out, child, depth + 1);
    }
    tr_buffer_printf(out, "\n%*s%c", 2 * depth, "", cJSON_IsObject(item) ? '}' : ']');
}

void tr_json_format_indented(tr_buffer *out, const cJSON *item) {
    format_at_depth(out, item, 0);
}

void tr_json_sort(cJSON *array, int (*compare)(const void *, const void *)) {
    const int count = cJSON_GetArraySize(array);
    if (count < 2) return;
    cJSON halves[2] = {{.type = cJSON_Array}, {.type = cJSON_Array}};
    for (int i = 0; i < count; i++)
        cJSON_AddItemToArray(&halves[i >= count / 2], cJSON_DetachItemFromArray(array, 0));
    tr_json_sort(&halves[0], compare);
    tr_json_sort(&halves[1], compare);
    for (int i = 0; i < count; i++) {
        const bool second = !halves[0].child ||
                            (halves[1].child && compare(&halves[1].child, &halves[0].child) < 0);
        cJSON_AddItemToArray(array, cJSON_DetachItemFromArray(&halves[second], 0));
    }
}

int tr_json_compare_texts(const cJSON *a, const cJSON *b, const char *const *keys, size_t count) {
    int sign = 0;
    for (size_t i = 0; sign == 0 && i < count; i++)
        sign = strcmp(tr_json_get_text(a, keys[i]), tr_json_get_text(b, keys[i]));
    return sign;
}
