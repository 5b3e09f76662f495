/* Results on standard output: rows that print as a table, as JSON lines or as CSV. */
#pragma once

#include "base/json.h"
#include "cli/args.h"

typedef enum { CELL_TEXT, CELL_COUNT, CELL_MILLISECONDS, CELL_DECIMAL, CELL_PERCENT } cli_cell;

typedef struct {
    const char *key;     /* In the row, or as "outer.inner" in an object of the row. */
    const char *heading; /* NULL: in CSV only. */
    cli_cell cell;
} cli_column;

typedef struct {
    const cli_args *args;
    const cli_column *columns;
    size_t column_count;
    cJSON *rows; /* Kept for a table, which prints at the end to get its widths. */
    bool has_rows;
} cli_report;

#define CLI_REPORT(args, columns) ((cli_report){args, columns, TR_COUNT(columns), NULL, false})

/** Takes over `row`. */
void cli_report_add(cli_report *report, cJSON *row);
void cli_report_finish(cli_report *report);

typedef struct {
    char text[32];
} cli_count_text;

/** "1,234,567". */
cli_count_text cli_format_count(uint64_t count);
