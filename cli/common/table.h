/* Rows of results: on standard output as a table, JSON lines or CSV, or in a CSV file. */
#pragma once

#include "base/json.h"
#include "cli/common/args.h"

typedef enum {
    CELL_TEXT,
    CELL_COUNT,
    CELL_MILLISECONDS,
    CELL_DECIMAL,
    CELL_FINE,
    CELL_SCIENTIFIC,
    CELL_PERCENT,
    CELL_SHARE /* A percentage that is known only at the end, and so is left out of CSV. */
} cli_cell;

/** A key that comes again without a heading has that later place in CSV. So a new column can stand
 * where it reads best in a table, and leave the older columns of a CSV file where they are. */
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
    const char *path; /* NULL for standard output. */
    int fd;
} cli_report;

#define CLI_REPORT(args, columns) ((cli_report){args, columns, TR_COUNT(columns), .rows = NULL})

/** Whether the results are for people, and neither --json nor --csv. */
static inline bool cli_prints_table(const cli_args *args) {
    return !args->text[OPT_JSON] && !args->text[OPT_CSV];
}

/** The value under a column's key, or NULL. */
const cJSON *cli_row_value(const cJSON *row, const char *key);

/** Prints the row, or keeps it for the table. The caller must not use or free it afterwards. */
void cli_report_add(cli_report *report, cJSON *row);
/** Prints the table or closes the file. Accepts {0}. */
void cli_report_finish(cli_report *report);

/** Makes the report a new CSV file that has only its header. `path` must outlive the report. */
tr_status cli_report_create(cli_report *report, const char *path, tr_error *err);
/** Writes the row at once, so that an interruption loses nothing. */
tr_status cli_report_append(const cli_report *report, const cJSON *row, tr_error *err);
