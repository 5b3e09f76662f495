/* Printing as Python does. */
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/json.h"
#include "base/text.h"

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
