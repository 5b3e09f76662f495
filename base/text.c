#include "base/text.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unicode/utf8.h>

#include "base/arith.h"
#include "base/decimal.h"

char *tr_text_split(char **cursor, char separator) {
    const char separators[] = {separator, '\0'};
    return strsep(cursor, separators);
}

static size_t space_at(const char *text) {
    if (isspace((uint8_t)*text)) return 1;
    return strncmp(text, "\xC2\xA0", 2) == 0 ? 2 : 0;
}

char *tr_text_trim(char *text) {
    while (space_at(text))
        text += space_at(text);
    char *end = text;
    for (char *at = text; *at;) {
        const size_t space = space_at(at);
        at += space ? space : 1;
        if (!space) end = at;
    }
    *end = '\0';
    return text;
}

enum { MAX_NAME = 64 };

static bool is_joiner(char character) {
    return character == '_' || character == '-' || character == ' ';
}

/* Copies the name in lower case without '_', '-' and ' '. Returns 0 if it is too long. */
static size_t fold_name(const char *name, char folded[MAX_NAME]) {
    size_t length = 0;
    for (; *name; name++) {
        if (length == MAX_NAME) return 0;
        if (!is_joiner(*name)) folded[length++] = (char)tolower((uint8_t)*name);
    }
    return length;
}

bool tr_text_same_name(const char *a, const char *b) {
    for (bool has_letters = false;; a++, b++, has_letters = true) {
        while (is_joiner(*a))
            a++;
        while (is_joiner(*b))
            b++;
        if (tolower((uint8_t)*a) != tolower((uint8_t)*b)) return false;
        if (!*a) return has_letters;
    }
}

/* Swapping two neighbouring letters counts as one edit. */
static size_t edit_distance(const char *x, size_t rows, const char *y, size_t columns) {
    size_t edits[MAX_NAME + 1][MAX_NAME + 1];
    for (size_t i = 0; i <= rows; i++) {
        for (size_t j = 0; j <= columns; j++) {
            size_t best = i + j;
            if (i > 0 && j > 0) {
                best = TR_MIN(edits[i - 1][j], edits[i][j - 1]) + 1;
                best = TR_MIN(best, edits[i - 1][j - 1] + (x[i - 1] != y[j - 1]));
            }
            if (i > 1 && j > 1 && x[i - 1] == y[j - 2] && x[i - 2] == y[j - 1])
                best = TR_MIN(best, edits[i - 2][j - 2] + 1);
            edits[i][j] = best;
        }
    }
    return edits[rows][columns];
}

size_t tr_text_name_distance(const char *typed, const char *name) {
    char x[MAX_NAME], y[MAX_NAME];
    const size_t rows = fold_name(typed, x), columns = fold_name(name, y);
    if (rows <= 2 || rows > columns + 2 || columns > rows + 2) return SIZE_MAX;
    const size_t edits = edit_distance(x, rows, y, columns);
    return edits <= (columns > 8 ? 2U : 1U) ? edits : SIZE_MAX;
}

bool tr_text_near_name(const char *typed, const char *name) {
    return tr_text_name_distance(typed, name) != SIZE_MAX;
}

/* Accepts 64.0, 64,0 and 6.4E+01. On entry, `number` is the value of the digits before `rest`. */
static bool read_whole(const char *text, const char *rest, int64_t *number) {
    if (tr_decimal_is_ambiguous(text) || strcmp(rest, ",") == 0) return false;
    if (strchr(".,", *rest) && !rest[1 + strspn(rest + 1, "0")]) return true;
    const double real = strpbrk(rest, "eE") ? tr_decimal_read(text) : NAN;
    if (!(fabs(real) >= 1 && fabs(real) < 0x1p53) || real != floor(real))
        return real == 0 && *number == 0;
    *number = (int64_t)real;
    return true;
}

tr_status tr_text_integer(const char *text, const char *what, int64_t low, int64_t high,
                          int64_t *value, tr_error *err) {
    const bool hexadecimal = text[0] == '0' && tolower((uint8_t)text[1]) == 'x';
    char *end;
    errno = 0;
    int64_t number = strtoll(text, &end, hexadecimal ? 16 : 10);
    const bool overflowed = errno == ERANGE;
    if (end == text || (*end && (hexadecimal || !read_whole(text, end, &number))))
        return TR_FAIL(err, TR_ERR_INPUT,
                       "%s must be a whole number in plain digits, not \"%.40s\"%s", what, text,
                       tr_decimal_advice(text));
    if (overflowed || number < low || number > high)
        return TR_FAIL(err, TR_ERR_INPUT, "%s must be from %" PRId64 " to %" PRId64 ", not %.40s",
                       what, low, high, text);
    *value = number;
    return TR_OK;
}

uint32_t tr_text_next_character(const char **cursor) {
    int32_t length = 0;
    UChar32 code;
    U8_NEXT((const uint8_t *)*cursor, length, -1, code);
    *cursor += code < 0 ? 1 : length;
    return code < 0 ? 0xFFFD : (uint32_t)code;
}

tr_status tr_text_seconds(const char *text, const char *what, double *seconds, tr_error *err) {
    char *end;
    *seconds = strtod(text, &end);
    if (!*end && *seconds > 0 && *seconds <= 1e9) return TR_OK;
    return TR_FAIL(err, TR_ERR_INPUT, "%s must be a number of seconds above 0, not \"%.40s\"", what,
                   text);
}

void tr_text_add_shell_word(tr_buffer *command, const char *word) {
    bool plain = *word != '\0';
    for (const char *at = word; *at; at++)
        plain = plain && (isalnum((unsigned char)*at) || strchr("+-./:_", *at));
    tr_buffer_printf(command, plain ? " " : " '");
    for (const char *at = word; *at; at++)
        tr_buffer_printf(command, *at == '\'' ? "%c\\''" : "%c", *at);
    if (!plain) tr_buffer_printf(command, "'");
}

void tr_text_add_shell_option(tr_buffer *command, const char *option, const char *value) {
    if (!value) return;
    tr_text_add_shell_word(command, option);
    tr_text_add_shell_word(command, value);
}
