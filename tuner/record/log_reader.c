#include "tuner/record/log_reader.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "base/text.h"

enum { MAX_LINE_BYTES = 16 << 20, MAX_UTF16_BYTES = 1 << 30, MAX_NOTED_LINES = 10 };

typedef struct {
    const tr_log_scan *scan;
    tr_log_line line;
    size_t old_records, damaged, first_damaged;
    bool recognised;
} reader;

/* True also for a record that was cut off. */
static bool starts_like_record(const char *line, size_t length) {
    static const char opening[] = "{\"input\": [";
    return length > 1 && strncmp(line, opening, TR_MIN(length, strlen(opening))) == 0;
}

bool tr_log_recognise(const char *text) {
    for (size_t length; *text; text += length + (text[length] != '\0')) {
        length = strcspn(text, "\n");
        if (text[strspn(text, " \t")] != '{') continue;
        tr_record record;
        const tr_line_kind kind = tr_record_parse(text, length, &record, NULL);
        tr_record_free(&record);
        if (kind != TR_LINE_DAMAGED || starts_like_record(text, length)) return true;
    }
    return false;
}

static tr_status take_line(reader *self, const char *text, size_t length, tr_error *err) {
    const tr_log_scan *scan = self->scan;
    self->line.text = text;
    self->line.length = length;
    const size_t mark = self->line.number == 1 && strncmp(text, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0;
    tr_record record = {0};
    tr_error why;
    tr_line_kind kind = TR_LINE_COMMENT;
    if (!scan->needle || memmem(text, length, scan->needle, strlen(scan->needle)))
        kind = tr_record_parse(text + mark, length - mark, &record, &why);
    self->old_records += kind == TR_LINE_VERSION_0_1;
    self->recognised |=
        kind == TR_LINE_RECORD || kind == TR_LINE_VERSION_0_1 || starts_like_record(text, length);
    if (kind == TR_LINE_DAMAGED) {
        if (self->damaged++ == 0) self->first_damaged = self->line.number;
        if (self->damaged <= MAX_NOTED_LINES)
            tr_note(scan->notes, "%s:%zu: skipping this line: %s", self->line.path,
                    self->line.number, why.text);
    }
    self->line.record = kind == TR_LINE_RECORD ? &record : NULL;
    const tr_status status = scan->visit ? scan->visit(scan->context, &self->line, err) : TR_OK;
    self->line.record = NULL;
    tr_record_free(&record);
    return status;
}

/* Takes the whole lines of `text`, and with `last` what follows them. Sets how many bytes that was.
 */
static tr_status take_lines(reader *self, const tr_buffer *text, bool last, size_t *taken,
                            tr_error *err) {
    for (*taken = 0; *taken < text->size;) {
        const char *start = text->data + *taken, *end = memchr(start, '\n', text->size - *taken);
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
    if (self->damaged && !self->recognised)
        return TR_FAIL(err, TR_ERR_INPUT, "%s:%zu: not an AutoTVM log: no line is a record", path,
                       self->first_damaged);
    if (self->damaged > MAX_NOTED_LINES)
        tr_note(self->scan->notes, "%s: skipping %zu more damaged lines", path,
                self->damaged - MAX_NOTED_LINES);
    if (self->old_records)
        tr_note(self->scan->notes, "%s: skipping %zu records in AutoTVM's format 0.1", path,
                self->old_records);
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
