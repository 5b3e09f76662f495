/* Delimited text, read and quoted by libcsv. */
#pragma once

#include "base/buffer.h"

#define TR_CSV_DELIMITERS ",;\t|"

/* As many columns as a spreadsheet has. */
enum { TR_CSV_MAX_COLUMNS = 16384, TR_CSV_MAX_LINE_BYTES = 1 << 20 };

typedef struct {
    size_t line; /* Where the row starts, from 1. */
    size_t count;
    char **cells; /* Trimmed; valid during the call. */
} tr_csv_row;

typedef tr_status tr_csv_visitor(void *context, const tr_csv_row *row, tr_error *err);

/** Calls `visit` for each row of `text` that has a non-empty cell. `first_line` is the number of
 * the text's first line. Errors start with "PATH:LINE: ". */
tr_status tr_csv_parse(const char *text, const char *path, size_t first_line, char delimiter,
                       tr_csv_visitor *visit, void *context, tr_error *err);

/** Appends one cell, quoted if need be. Text that a spreadsheet would run as a formula gets a
 * leading apostrophe. */
void tr_csv_append_text(tr_buffer *out, const char *text);
/** Skips the apostrophe that tr_csv_append_text added, if any. */
const char *tr_csv_plain_text(const char *cell);
