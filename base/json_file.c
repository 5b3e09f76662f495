/* Parsing a file, and finding the line of a value in it. */
#include <string.h>

#include "base/json.h"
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
