#include <math.h>
#include <stdlib.h>

#include "base/arith.h"
#include "tuner/report/sections.h"

enum { MOST_PROBLEMS = 200, MOST_COLUMNS = 24, MOST_CELLS = 2000 };

static void write_problem(const tr_findings *findings, const tr_result *result, tr_buffer *html) {
    tr_html(html,
            "<tr><td><span class=\"tag %s\">%s</span></td><th>%s<small>%s</small></th><td>%s</td>",
            result->failed ? "bad" : "warn", result->failed ? "failed" : "slower", result->name,
            result->run_config, tr_findings_column(findings, result->column)->title);
    if (result->failed)
        tr_html(html, "<td class=\"message\">%s</td></tr>\n", result->error);
    else
        tr_html(html, "<td><b>+%s%%</b> on the baseline: %s, up from %s</td></tr>\n",
                tr_figure_decimal(100 * result->change).text,
                tr_figure_seconds(result->seconds).text,
                tr_figure_seconds(result->seconds / (1 + result->change)).text);
}

static int worst_first(const void *left, const void *right) {
    const tr_result *a = *(const tr_result *const *)left, *b = *(const tr_result *const *)right;
    if (a->failed != b->failed) return a->failed ? -1 : 1;
    if (a->change > b->change || a->change < b->change) return a->change > b->change ? -1 : 1;
    return (a > b) - (a < b);
}

void tr_section_attention(const tr_findings *findings, tr_buffer *html) {
    tr_buffer problems = {0};
    TR_EACH (const tr_result, result, findings->results) {
        if (result->failed || result->slower)
            tr_buffer_append(&problems, &result, sizeof(tr_result *));
    }
    html->failed |= problems.failed;
    const size_t count = TR_LENGTH(problems, tr_result *);
    if (count) {
        qsort(problems.data, count, sizeof(tr_result *), worst_first);
        tr_html_open_table(html, "Verdict|Layer|Device|What happened");
        for (size_t i = 0; i < TR_MIN(count, MOST_PROBLEMS); i++)
            write_problem(findings, TR_ITEMS(problems, const tr_result *)[i], html);
        tr_html_close_table(html);
        tr_html_limit(html, MOST_PROBLEMS, count, "results");
    }
    tr_buffer_free(&problems);
}

typedef struct {
    size_t rows, columns; /* Those shown. */
    const tr_result *cells[MOST_CELLS];
    double slowest[MOST_COLUMNS], total[MOST_COLUMNS];
    size_t timed[MOST_COLUMNS];
} layer_table;

static void write_cell(const layer_table *table, const tr_result *result, bool fastest,
                       tr_buffer *html) {
    if (!result || result->failed) {
        tr_html(html, result ? "<td class=\"n first\"><span class=\"tag bad\">failed</span></td>"
                             : "<td class=\"n first faint\">–</td>");
        tr_html(html, "<td></td><td></td>");
        return;
    }
    tr_html(html, "<td class=\"n first%s\" title=\"", fastest ? " best" : "");
    if (result->cycles > 0) tr_html(html, "%s cycles\n", tr_figure_count(result->cycles).text);
    tr_html(html, "%s\">%s%s</td><td class=\"wide\">", result->knobs, result->predicted ? "≈ " : "",
            tr_figure_seconds(result->seconds).text);
    tr_html_bar(html, result->seconds / table->slowest[result->column],
                (uint32_t)(result->column % TR_COLOUR_COUNT));
    if (fabs(result->change) >= 0.0005)
        tr_html(html, "<small class=\"%s\">%s%.1f%% on the baseline</small>",
                result->slower ? "worse" : "", result->change > 0 ? "+" : "−",
                100 * fabs(result->change));
    if (*result->run_config) tr_html(html, "<small>%s</small>", result->run_config);
    tr_html(html, "</td><td class=\"n\">%s</td>", tr_figure_decimal(result->gops).text);
}

static void write_row(const layer_table *table, const tr_result *const *cells, tr_buffer *html) {
    const tr_result *any = NULL;
    double least = INFINITY, most = 0;
    for (size_t column = 0; column < table->columns; column++) {
        if (!cells[column]) continue;
        any = cells[column];
        least = fmin(least, any->seconds);
        most = fmax(most, any->seconds);
    }
    if (!any) return;
    tr_html(html, "<tr><th title=\"%s\">%s</th>", any->shape, any->name);
    for (size_t column = 0; column < table->columns; column++)
        write_cell(table, cells[column],
                   cells[column] && cells[column]->seconds == least && least < most, html);
    tr_html(html, "</tr>\n");
}

static void write_totals(const tr_findings *findings, const layer_table *table, tr_buffer *html) {
    tr_html(html, "<tr class=\"total\"><th>Total</th>");
    for (size_t column = 0; column < table->columns; column++) {
        const size_t timed = table->timed[column];
        tr_html(html, "<td class=\"n first\">%s%s</td><td colspan=\"2\"><small>",
                timed && tr_findings_column(findings, column)->predicted ? "≈ " : "",
                tr_figure_seconds(timed ? table->total[column] : NAN).text);
        if (timed < findings->row_count)
            tr_html(html, "%zu of %zu layers", timed, findings->row_count);
        else if (column && table->timed[0] == timed)
            tr_html(html, "%s× the speed of %s",
                    tr_figure_decimal(table->total[0] / table->total[column]).text,
                    tr_findings_column(findings, 0)->title);
        tr_html(html, "</small></td>");
    }
    tr_html(html, "</tr>\n");
}

void tr_section_layers(const tr_findings *findings, tr_buffer *html) {
    const size_t columns = TR_LENGTH(findings->columns, tr_result_column);
    if (!columns) return;
    layer_table table = {.columns = TR_MIN(columns, MOST_COLUMNS)};
    table.rows = TR_MIN(findings->row_count, MOST_CELLS / table.columns);
    bool predicted = false;
    TR_EACH (const tr_result, result, findings->results) {
        if (result->column >= table.columns) continue;
        if (result->row < table.rows)
            table.cells[result->row * table.columns + result->column] = result;
        if (result->failed) continue;
        table.slowest[result->column] = fmax(table.slowest[result->column], result->seconds);
        table.total[result->column] += result->seconds;
        table.timed[result->column]++;
        predicted |= result->predicted;
    }
    tr_html(
        html,
        "<p>Time per run; of a log, its best trial. Each device's bars have their own scale.%s%s "
        "Point at a layer for its shape, and at a time for its cycles and knobs.</p>\n"
        "<div class=\"scroll\"><table><thead><tr><th rowspan=\"2\">Layer</th>",
        columns > 1 ? " A layer's best time is bold." : "",
        predicted ? " ≈ marks a time that the timing model predicted." : "");
    for (size_t column = 0; column < table.columns; column++)
        tr_html(html, "<th colspan=\"3\" class=\"first device\">%s</th>",
                tr_findings_column(findings, column)->title);
    tr_html(html, "</tr><tr>");
    for (size_t column = 0; column < table.columns; column++)
        tr_html(html, "<th class=\"n first\">Time</th><th></th><th class=\"n\">GOPS</th>");
    tr_html(html, "</tr></thead><tbody>\n");
    for (size_t row = 0; row < table.rows; row++)
        write_row(&table, table.cells + row * table.columns, html);
    if (findings->row_count > 1) write_totals(findings, &table, html);
    tr_html_close_table(html);
    tr_html_limit(html, table.rows, findings->row_count, "layers");
    tr_html_limit(html, table.columns, columns, "devices");
}
