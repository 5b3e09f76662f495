#include "cli/common/table.h"

#include <fcntl.h>
#include <string.h>
#include <unistd.h>

#include "base/arith.h"
#include "base/csv.h"
#include "base/decimal.h"
#include "base/file.h"
#include "base/text.h"
#include "cli/common/console.h"
#include "cli/common/output.h"

enum { MAX_COLUMNS = 2 * CLI_MAX_DEVICES + 2 };

const cJSON *cli_row_value(const cJSON *row, const char *key) {
    const char *dot = strchr(key, '.');
    if (!dot || tr_json_get(row, key)) return tr_json_get(row, key);
    char outer[32];
    snprintf(outer, sizeof outer, "%.*s", (int)(dot - key), key);
    return tr_json_get(tr_json_get(row, outer), dot + 1);
}

/* A list's items are separated by spaces. An object becomes "a=1,b=2", as --knobs takes it. */
static void format_plain(tr_buffer *text, const cJSON *value) {
    if (!value || cJSON_IsNull(value)) return;
    if (cJSON_IsString(value)) {
        tr_buffer_printf(text, "%s", value->valuestring);
    } else if (cJSON_IsArray(value) || cJSON_IsObject(value)) {
        for (const cJSON *item = value->child; item; item = item->next) {
            if (item != value->child) tr_buffer_printf(text, item->string ? "," : " ");
            if (item->string) tr_buffer_printf(text, "%s=", item->string);
            format_plain(text, item);
        }
    } else {
        tr_json_format(text, value);
    }
}

static void print_line(tr_buffer *line) {
    cli_show_status("");
    puts(tr_buffer_text(line));
    cli_results_flush();
    tr_buffer_free(line);
}

static bool comes_again(const cli_report *report, size_t column) {
    for (size_t i = column + 1; report->columns[column].heading && i < report->column_count; i++)
        if (!report->columns[i].heading &&
            strcmp(report->columns[i].key, report->columns[column].key) == 0)
            return true;
    return false;
}

/* Formats a line of CSV, or the header if `row` is NULL. */
static tr_buffer format_csv(const cli_report *report, const cJSON *row) {
    tr_buffer line = {0};
    for (size_t i = 0; i < report->column_count; i++) {
        if (comes_again(report, i) || report->columns[i].cell == CELL_SHARE) continue;
        const char *key = report->columns[i].key, *dot = strchr(key, '.');
        const cJSON *value = cli_row_value(row, key);
        tr_buffer cell = {0};
        if (row)
            format_plain(&cell, value);
        else
            tr_buffer_printf(&cell, "%s", dot ? dot + 1 : key);
        if (i > 0) tr_buffer_printf(&line, ",");
        if (cJSON_IsNumber(value))
            tr_buffer_append(&line, cell.data, cell.size);
        else
            tr_csv_append_text(&line, tr_buffer_text(&cell));
        tr_buffer_free(&cell);
    }
    return line;
}

static void print_csv(const cli_report *report, const cJSON *row) {
    tr_buffer line = format_csv(report, row);
    print_line(&line);
}

tr_status cli_report_append(const cli_report *report, const cJSON *row, tr_error *err) {
    tr_buffer line = format_csv(report, row);
    tr_buffer_printf(&line, "\n");
    tr_status status = tr_buffer_status(&line, err);
    if (!status) status = tr_file_append(report->fd, report->path, line.data, line.size, err);
    tr_buffer_free(&line);
    return status;
}

tr_status cli_report_create(cli_report *report, const char *path, tr_error *err) {
    tr_replacement header;
    TR_TRY(tr_replacement_open(path, &header, err));
    const cli_report first = {NULL, report->columns, report->column_count, .path = path, header.fd};
    TR_TRY(tr_replacement_close(&header, cli_report_append(&first, NULL, err), err));
    report->fd = open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    if (report->fd < 0) return TR_FILE_FAIL(err, TR_ERR_SYSTEM, "write", path);
    report->path = path;
    return TR_OK;
}

void cli_report_add(cli_report *report, cJSON *row) {
    if (report->args->text[OPT_JSON]) {
        tr_buffer line = {0};
        tr_json_format(&line, row);
        print_line(&line);
    } else if (report->args->text[OPT_CSV]) {
        if (!report->has_rows) print_csv(report, NULL);
        print_csv(report, row);
    } else {
        if (!report->rows) report->rows = cJSON_CreateArray();
        if (cJSON_AddItemToArray(report->rows, row)) row = NULL;
    }
    report->has_rows = true;
    cJSON_Delete(row);
}

/* Formats a cell, or the heading if `row` is NULL. Returns the width in characters. */
static size_t format_cell(tr_buffer *text, const cli_column *column, const cJSON *row) {
    const cJSON *value = cli_row_value(row, column->key);
    const double number = cJSON_GetNumberValue(value);
    tr_buffer_truncate(text, 0);
    if (!row)
        tr_buffer_printf(text, "%s", column->heading);
    else if (cJSON_IsBool(value))
        tr_buffer_printf(text, "%s", cJSON_IsTrue(value) ? "yes" : "no");
    else if (!cJSON_IsNumber(value) || column->cell == CELL_TEXT)
        format_plain(text, value);
    else if (column->cell == CELL_COUNT && number < 0x1p64)
        tr_buffer_printf(text, "%s", tr_format_count((uint64_t)number).text);
    else if (column->cell == CELL_MILLISECONDS)
        tr_buffer_printf(text, "%.4f", number * 1000);
    else if (column->cell == CELL_SCIENTIFIC || column->cell == CELL_COUNT)
        tr_buffer_printf(text, "%.1e", number);
    else if (column->cell == CELL_PERCENT || column->cell == CELL_SHARE)
        tr_buffer_printf(text, "%.1f%%", number * 100);
    else
        tr_buffer_printf(text, "%.*f", column->cell == CELL_FINE ? 4 : 2, number);
    size_t width = 0;
    for (const char *at = tr_buffer_text(text); *at; tr_text_next_character(&at))
        width++;
    return width;
}

static void print_table_row(const cli_report *report, const size_t *widths, const cJSON *row) {
    tr_buffer line = {0}, cell = {0};
    size_t gap = 0;
    for (size_t i = 0; i < report->column_count; i++) {
        if (widths[i] == 0) continue;
        const size_t spare = widths[i] - format_cell(&cell, &report->columns[i], row);
        const size_t before = report->columns[i].cell == CELL_TEXT ? 0 : spare;
        gap += before;
        if (cell.size) {
            tr_buffer_printf(&line, "%*s%s", (int)gap, "", cell.data);
            gap = 0;
        }
        gap += spare - before + 2;
    }
    tr_buffer_free(&cell);
    print_line(&line);
}

void cli_report_finish(cli_report *report) {
    if (report->path) close(report->fd);
    report->path = NULL;
    if (!report->rows) return;
    size_t widths[MAX_COLUMNS] = {0}; /* A column with nothing in it is left out. */
    tr_buffer cell = {0};
    for (size_t i = 0; i < report->column_count; i++) {
        const cli_column *column = &report->columns[i];
        for (const cJSON *row = report->rows->child; row && column->heading; row = row->next) {
            const size_t width = format_cell(&cell, column, row);
            widths[i] = TR_MAX(widths[i], width);
        }
        const size_t heading_width = widths[i] ? format_cell(&cell, column, NULL) : 0;
        widths[i] = TR_MAX(widths[i], heading_width);
    }
    tr_buffer_free(&cell);
    print_table_row(report, widths, NULL);
    for (const cJSON *row = report->rows->child; row; row = row->next)
        print_table_row(report, widths, row);
    cJSON_Delete(report->rows);
    report->rows = NULL;
}
