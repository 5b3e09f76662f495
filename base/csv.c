#include "base/csv.h"

#include <csv.h>
#include <string.h>

#include "base/text.h"

typedef struct {
    tr_buffer texts; /* The row's cells, each ended by a NUL. */
    tr_buffer cells;
    size_t row_line, columns;
    bool in_row;
    tr_csv_visitor *visit;
    void *context;
    tr_status status;
    tr_error *err;
} reader;

static void end_cell(void *text, size_t size, void *context) {
    reader *self = context;
    if (++self->columns > TR_CSV_MAX_COLUMNS) return;
    tr_buffer_append(&self->texts, text, size);
    tr_buffer_extend(&self->texts, 1);
}

static void end_row(int terminator, void *context) {
    (void)terminator;
    reader *self = context;
    bool blank = true;
    tr_buffer_truncate(&self->cells, 0);
    for (size_t at = 0; at < self->texts.size && !self->texts.failed;) {
        char *cell = self->texts.data + at;
        at += strlen(cell) + 1;
        cell = tr_text_trim(cell);
        blank = blank && !*cell;
        tr_buffer_append(&self->cells, &cell, sizeof cell);
    }
    const tr_csv_row row = {self->row_line, TR_LENGTH(self->cells, char *),
                            TR_ITEMS(self->cells, char *)};
    if (self->texts.failed || self->cells.failed)
        self->status = TR_NO_MEMORY(self->err);
    else if (self->columns > TR_CSV_MAX_COLUMNS)
        self->status = TR_FAIL(self->err, TR_ERR_INPUT,
                               "the row has more than the limit of %d columns", TR_CSV_MAX_COLUMNS);
    else if (!blank)
        self->status = self->visit(self->context, &row, self->err);
    tr_buffer_truncate(&self->texts, 0);
    self->columns = 0;
    self->in_row = false;
}

/* libcsv would otherwise trim a tab that is the delimiter. */
static int is_blank(unsigned char character) {
    return character == ' ';
}

tr_status tr_csv_parse(const char *text, const char *path, size_t first_line, char delimiter,
                       tr_csv_visitor *visit, void *context, tr_error *err) {
    struct csv_parser parser;
    if (csv_init(&parser, CSV_REPALL_NL) != 0) return TR_NO_MEMORY(err);
    csv_set_delim(&parser, (unsigned char)delimiter);
    csv_set_space_func(&parser, is_blank);
    reader self = {.visit = visit, .context = context, .err = err};
    /* A line at a time, to know the line numbers. */
    for (size_t line = first_line; *text && !self.status; line++) {
        const size_t length = strcspn(text, "\n");
        if (!self.in_row) self.row_line = line;
        self.in_row = true;
        if (length > TR_CSV_MAX_LINE_BYTES)
            self.status =
                TR_FAIL(err, TR_ERR_INPUT, "the line is longer than the limit of %d bytes",
                        TR_CSV_MAX_LINE_BYTES);
        else if (csv_parse(&parser, text, length, end_cell, end_row, &self) != length ||
                 csv_parse(&parser, "\n", 1, end_cell, end_row, &self) != 1)
            self.status = TR_FAIL(err, TR_ERR_INPUT, "%s", csv_strerror(csv_error(&parser)));
        text += length + (text[length] != '\0');
    }
    if (!self.status && self.in_row)
        self.status = TR_FAIL(err, TR_ERR_INPUT, "a quotation mark is never closed");
    tr_error_locate(err, self.status, "%s:%zu", path, self.row_line);
    csv_free(&parser);
    tr_buffer_free(&self.texts);
    tr_buffer_free(&self.cells);
    return self.status;
}

static bool looks_like_formula(const char *text) {
    return *text && strchr("=+-@\t\r", *text);
}

void tr_csv_append_text(tr_buffer *out, const char *text) {
    tr_buffer cell = {0};
    tr_buffer_printf(&cell, "%s%s", looks_like_formula(text) ? "'" : "", text);
    if (cell.failed) {
        out->failed = true;
    } else if (!strpbrk(text, ",\"\n\r")) {
        tr_buffer_append(out, cell.data, cell.size);
    } else {
        const size_t size = csv_write(NULL, 0, cell.data, cell.size);
        char *quoted = tr_buffer_extend(out, size);
        if (quoted) csv_write(quoted, size, cell.data, cell.size);
    }
    tr_buffer_free(&cell);
}

const char *tr_csv_plain_text(const char *cell) {
    return cell + (*cell == '\'' && looks_like_formula(cell + 1));
}
