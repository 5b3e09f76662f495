#include "tuner/record/log_reader.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "base/text.h"
#include "tuner/record/pickle/line.h"

enum { MAX_LINE_BYTES = 16 << 20, MAX_UTF16_BYTES = 1 << 30, MAX_NOTED_LINES = 10 };

typedef struct {
    const tr_log_scan *scan;
    tr_log_line line;
    tr_log_counts counts;
    size_t noted, first_damaged;
    tr_error first_cause;
    bool recognised;
} reader;

/* True also for a record that was cut off. */
static bool starts_like_record(const char *line, size_t length) {
    static const char *const openings[] = {"{\"input\": [", "{\"i\": [\""};
    for (size_t i = 0; length > 1 && i < TR_COUNT(openings); i++)
        if (strncmp(line, openings[i], TR_MIN(length, strlen(openings[i]))) == 0) return true;
    return tr_pickle_line_recognise(line, length);
}

bool tr_log_recognise(const char *text) {
    for (size_t length; *text; text += length + (text[length] != '\0')) {
        length = strcspn(text, "\n");
        if (starts_like_record(text, length)) return true;
        if (text[strspn(text, " \t")] != '{') continue;
        tr_record record;
        const tr_line_kind kind = tr_record_parse(text, length, false, &record, NULL);
        tr_record_free(&record);
        if (kind == TR_LINE_RECORD) return true;
    }
    return false;
}

static void note_damage(reader *self, const tr_error *why) {
    const tr_log_line *line = &self->line;
    self->recognised |= starts_like_record(line->text, line->length);
    if (self->counts.damaged++ == 0) {
        self->first_damaged = line->number;
        self->first_cause = *why;
    }
    /* A file that is no log at all should not flood the screen. */
    if (self->noted >= MAX_NOTED_LINES && !(self->scan->notes_all_damage && self->recognised))
        return;
    self->noted++;
    tr_note(self->scan->notes, "%s:%zu: skipping this line: %s", line->path, line->number,
            why->text);
}

static tr_status take_line(reader *self, const char *text, size_t length, tr_error *err) {
    const tr_log_scan *scan = self->scan;
    tr_log_line *line = &self->line;
    /* Joining files puts a mark on later lines too. */
    const size_t mark = strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    *line = (tr_log_line){line->path, line->number, text + mark, length - mark, NULL};
    tr_line_kind kind = TR_LINE_COMMENT;
    tr_record record = {0};
    tr_error why;
    if (!scan->needle || memmem(text, length, scan->needle, strlen(scan->needle)))
        kind = tr_record_parse(line->text, line->length, scan->spelt, &record, &why);
    if (kind == TR_LINE_DAMAGED) note_damage(self, &why);
    if (kind == TR_LINE_RECORD) {
        line->record = &record;
        self->recognised = true;
        self->counts.records++;
        self->counts.records_0_1 += record.is_0_1;
    }
    const tr_status status = scan->visit ? scan->visit(scan->context, line, err) : TR_OK;
    line->record = NULL;
    tr_record_free(&record);
    return status;
}

/* The LF that ends the first line, or a CR that does so alone, as in Python; NULL if neither. */
static const char *find_line_end(const char *text, size_t size) {
    const char *end = memchr(text, '\n', size);
    const size_t length = end ? (size_t)(end - text) : size;
    const char *alone = memchr(text, '\r', length);
    return alone && alone + strspn(alone, "\r") < text + length ? alone : end;
}

/* Takes the whole lines of `text`, and with `last` what follows them. Sets how many bytes that was.
 */
static tr_status take_lines(reader *self, const tr_buffer *text, bool last, size_t *taken,
                            tr_error *err) {
    for (*taken = 0; *taken < text->size;) {
        const char *start = text->data + *taken, *end = find_line_end(start, text->size - *taken);
        const size_t length = end ? (size_t)(end - start) : text->size - *taken;
        if (length > MAX_LINE_BYTES)
            return TR_FAIL(err, TR_ERR_INPUT,
                           "%s:%zu: the line is longer than the limit of %d bytes", self->line.path,
                           self->line.number + 1, MAX_LINE_BYTES);
        if (!end && !last) break;
        self->line.number++;
        TR_TRY(take_line(self, start, length, err));
        *taken += length + (end != NULL);
    }
    return TR_OK;
}

static tr_status finish(const reader *self, tr_error *err) {
    const char *path = self->line.path;
    const tr_log_counts *counts = &self->counts;
    if (counts->damaged && !self->recognised)
        return TR_FAIL(err, TR_ERR_INPUT, "%s:%zu: not an AutoTVM log: no line is a record; %s",
                       path, self->first_damaged, self->first_cause.text);
    if (counts->damaged > self->noted)
        tr_note(self->scan->notes, "%s: skipping %zu more damaged lines", path,
                counts->damaged - self->noted);
    if (counts->records_0_1)
        tr_note(self->scan->notes,
                "%s: read %zu records in AutoTVM's format 0.1, which TVM skips since 0.7", path,
                counts->records_0_1);
    if (self->scan->counts) *self->scan->counts = *counts;
    return TR_OK;
}

tr_status tr_log_read_text(const char *path, const tr_buffer *text, const tr_log_scan *scan,
                           tr_error *err) {
    reader self = {.scan = scan, .line.path = path};
    size_t taken;
    TR_TRY(take_lines(&self, text, true, &taken, err));
    return finish(&self, err);
}

static tr_status read_blocks(reader *self, FILE *file, tr_buffer *pending, tr_error *err) {
    const char *path = self->line.path;
    for (bool last = false; !last;) {
        char block[1 << 16];
        tr_buffer_append(pending, block, fread(block, 1, sizeof block, file));
        if (ferror(file))
            return TR_FAIL(err, TR_ERR_INPUT, "cannot read %s: %s", path, strerror(errno));
        TR_TRY(tr_buffer_status(pending, err));
        last = feof(file);
        if (self->line.number == 0 && tr_text_is_utf16(pending)) {
            if (pending->size > MAX_UTF16_BYTES)
                return TR_FAIL(err, TR_ERR_INPUT, "%s is over 1 GiB of UTF-16; save it as UTF-8",
                               path);
            if (!last) continue;
            TR_TRY_AT(tr_text_decode(pending, err), err, "%s", path);
        }
        size_t taken;
        TR_TRY(take_lines(self, pending, last, &taken, err));
        if (taken) memmove(pending->data, pending->data + taken, pending->size - taken);
        tr_buffer_truncate(pending, pending->size - taken);
    }
    return finish(self, err);
}

tr_status tr_log_read(const char *path, const tr_log_scan *scan, tr_error *err) {
    FILE *file = fopen(path, "rbe");
    if (!file) return TR_FAIL(err, TR_ERR_INPUT, "cannot read %s: %s", path, strerror(errno));
    reader self = {.scan = scan, .line.path = path};
    tr_buffer pending = {0};
    const tr_status status = read_blocks(&self, file, &pending, err);
    tr_buffer_free(&pending);
    fclose(file);
    return status;
}
