#include "base/json_line.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

typedef struct {
    const char *at, *end;
    size_t length; /* Of the number that starts there. */
} cursor;

static bool continues_number(char character) {
    return isalnum((uint8_t)character) || character == '.' || character == '+' || character == '-';
}

/* Moves to the next number outside strings; false if there is none. */
static bool next_number(cursor *self) {
    bool quoted = false, escaped = false;
    for (self->at += self->length, self->length = 0; self->at < self->end; self->at++) {
        const char mark = *self->at;
        if (!quoted && (isdigit((uint8_t)mark) || mark == '-' || mark == 'N' || mark == 'I')) break;
        quoted ^= mark == '"' && !escaped;
        escaped = quoted && mark == '\\' && !escaped;
    }
    while (self->at + self->length < self->end && continues_number(self->at[self->length]))
        self->length++;
    return self->length > 0;
}

static bool is_word(const cursor *self, const char *word) {
    return self->length == strlen(word) && memcmp(self->at, word, self->length) == 0;
}

static bool spell_numbers(cJSON *item, cursor *numbers) {
    if (cJSON_IsNumber(item))
        return next_number(numbers) && tr_json_spell(item, numbers->at, numbers->length);
    for (cJSON *child = item->child; child; child = child->next)
        if (!spell_numbers(child, numbers)) return false;
    return true;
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

/* cJSON refuses Python's three words, so it is shown a zero in their place. */
static cJSON *parse_with_words(const char *line, size_t length) {
    tr_buffer copy = {0};
    tr_buffer_append(&copy, line, length);
    bool replaced = false;
    for (cursor word = {line, line + length, 0}; !copy.failed && next_number(&word);) {
        if (!is_word(&word, "NaN") && !is_word(&word, "Infinity") && !is_word(&word, "-Infinity"))
            continue;
        memset(copy.data + (word.at - line), ' ', word.length);
        copy.data[word.at - line] = '0';
        replaced = true;
    }
    cJSON *root = replaced ? parse_whole(copy.data, length) : NULL;
    tr_buffer_free(&copy);
    return root;
}

cJSON *tr_json_line_parse(const char *line, size_t length, bool spelt) {
    cJSON *root = parse_whole(line, length);
    if (root && !spelt) return root;
    if (!root) root = parse_with_words(line, length);
    if (root && spell_numbers(root, &(cursor){line, line + length, 0})) return root;
    cJSON_Delete(root);
    return NULL;
}

bool tr_json_is_float(const cJSON *number) {
    const char *text = number->valuestring;
    return text ? text[strspn(text, "-0123456789")] != '\0'
                : number->valuedouble != floor(number->valuedouble);
}

static bool make_numbers_raw(cJSON *item) {
    for (cJSON *child = item->child; child; child = child->next)
        if (!make_numbers_raw(child)) return false;
    if (!cJSON_IsNumber(item)) return true;
    cJSON_free(item->valuestring); /* Its spelling may be a word that only Python reads. */
    item->valuestring = NULL;
    tr_buffer text = {0};
    tr_json_format(&text, item);
    const bool spelt = !text.failed && tr_json_spell(item, text.data, text.size);
    item->type = (item->type & cJSON_StringIsConst) | cJSON_Raw;
    tr_buffer_free(&text);
    return spelt;
}

char *tr_json_line_print(const cJSON *item) {
    cJSON *copy = cJSON_Duplicate(item, true);
    char *line = copy && make_numbers_raw(copy) ? cJSON_PrintUnformatted(copy) : NULL;
    cJSON_Delete(copy);
    return line;
}
