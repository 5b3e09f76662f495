#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "extras/report/columns.h"
#include "extras/report/sections.h"

enum { MOST_COLUMNS = 24, MOST_CELLS = 2000 };

/* A machine's layers that have a time, each weighted by its repeat count. */
typedef struct {
    const tr_report_column *column;
    double seconds, cycles, operations;
    double fastest, heaviest; /* The least time of one run, and the most of all a layer's runs. */
    size_t timed;
} machine_total;

typedef struct {
    size_t layers;
    size_t rows, columns; /* Those shown. */
    bool has_repeats;
    machine_total machines[MOST_COLUMNS];
    const tr_report_result *cells[MOST_CELLS];
} layer_table;

/* With the same decimals throughout a column, so that the points line up. Only a time that would
 * have more than six digits gets fewer. */
static tr_figure milliseconds(const machine_total *machine, double seconds) {
    const double usual = fmax(1, fmin(6, -1 - floor(log10(machine->fastest))));
    const int decimals = (int)fmax(0, fmin(usual, 2 - floor(log10(seconds))));
    tr_figure figure = {"–"};
    if (isfinite(seconds))
        snprintf(figure.text, sizeof figure.text, "%.*f", decimals, 1e3 * seconds);
    return figure;
}

static void write_cells(const machine_total *machine, const tr_report_result *result, bool fastest,
                        bool names_variant, tr_buffer *html) {
    if (!result || result->failed) {
        tr_html(html,
                result
                    ? "<td colspan=\"3\" class=\"first\"><span class=\"tag bad\">failed</span></td>"
                    : "<td class=\"n first faint\">–</td><td></td><td></td>");
        return;
    }
    tr_html(html, "<td class=\"n first%s\" title=\"", fastest ? " best" : "");
    if (result->cycles > 0) tr_html(html, "%s cycles\n", tr_figure_count(result->cycles).text);
    tr_html(html, "%s\">%s", result->knobs, milliseconds(machine, result->seconds).text);
    if (fabs(result->change) >= 0.0005)
        tr_html(html, "<small title=\"against the baseline\" class=\"%s\">%s%.1f%%</small>",
                result->slower ? "worse" : "", result->change > 0 ? "+" : "−",
                100 * fabs(result->change));
    if (names_variant) tr_html(html, "<small class=\"variant\">%s</small>", result->variant);
    tr_html(html, "</td>");
    tr_html_share(html, result->repeat * result->seconds / machine->seconds,
                  machine->heaviest / machine->seconds, machine->column);
    tr_html(html, "<td class=\"n\">%s</td>", tr_figure_decimal(result->gops).text);
}

/* This and the next functions write the columns from `first` to before `end`. */
static void write_row(const layer_table *table, const tr_report_result *const *cells, size_t first,
                      size_t end, tr_buffer *html) {
    const tr_report_result *any = NULL;
    double least = INFINITY, most = 0;
    bool variants_differ = false;
    for (size_t column = 0; column < table->columns; column++) {
        if (!cells[column]) continue;
        variants_differ |= any && strcmp(any->variant, cells[column]->variant) != 0;
        any = cells[column];
        least = fmin(least, any->seconds);
        most = fmax(most, any->seconds);
    }
    if (!any) return;
    tr_html(html, "<tr><th title=\"%s\">%s", any->shape, any->name);
    if (*any->variant && !variants_differ) tr_html(html, "<small>%s</small>", any->variant);
    tr_html(html, "</th>");
    if (table->has_repeats)
        tr_html(html, "<td class=\"n\">%s</td>", tr_figure_count(any->repeat).text);
    for (size_t column = first; column < end; column++)
        write_cells(&table->machines[column], cells[column],
                    cells[column] && cells[column]->seconds == least && least < most,
                    variants_differ, html);
    tr_html(html, "</tr>\n");
}

/* Only machines that ran every layer are compared. */
static double whole_seconds(const layer_table *table, size_t column) {
    return table->machines[column].timed == table->layers ? table->machines[column].seconds : NAN;
}

static void write_totals(const layer_table *table, size_t first, size_t end, tr_buffer *html) {
    const uint32_t span = table->has_repeats ? 2 : 1;
    bool has_cycles = false;
    tr_html(html, "<tr class=\"total\"><th colspan=\"%u\">Total</th>", span);
    for (const machine_total *each = table->machines + first; each < table->machines + end;
         each++) {
        has_cycles |= each->cycles > 0;
        tr_html(html, "<td class=\"n first\">%s</td>",
                milliseconds(each, each->timed ? each->seconds : NAN).text);
        if (each->timed < table->layers)
            tr_html(html, "<td colspan=\"2\"><small>%zu of %zu layers</small></td>", each->timed,
                    table->layers);
        else
            tr_html(html, "<td class=\"n\">100%%</td><td class=\"n\">%s</td>",
                    tr_figure_decimal(each->operations / each->seconds).text);
    }
    if (has_cycles) {
        tr_html(html, "</tr>\n<tr class=\"after\"><th colspan=\"%u\">Cycles</th>", span);
        for (size_t column = first; column < end; column++) {
            const machine_total *each = &table->machines[column];
            tr_html(html, "<td colspan=\"3\" class=\"n first\">%s</td>",
                    tr_figure_count(each->timed ? each->cycles : NAN).text);
        }
    }
    if (table->columns > 1) {
        tr_html(html, "</tr>\n<tr class=\"after\"><th colspan=\"%u\">Relative speed</th>", span);
        for (size_t column = first; column < end; column++)
            tr_html_speed(html, whole_seconds(table, column), whole_seconds(table, 0), 3);
    }
    tr_html(html, "</tr>\n");
}

static void write_table(const layer_table *table, size_t first, size_t end, tr_buffer *html) {
    tr_html(html,
            "<div class=\"scroll\"><table class=\"machines of%zu\"><thead><tr>"
            "<th rowspan=\"2\">Layer</th>",
            end - first);
    if (table->has_repeats) tr_html(html, "<th rowspan=\"2\" class=\"n\">Repeat</th>");
    for (size_t column = first; column < end; column++)
        tr_html_machine(html, table->machines[column].column, "", 3);
    tr_html(html, "</tr><tr>");
    for (size_t column = first; column < end; column++)
        tr_html(html,
                "<th class=\"n first\">%sms</th><th class=\"n share\">Share</th>"
                "<th class=\"n\">GOPS</th>",
                table->machines[column].column->predicted ? "≈ " : "");
    tr_html(html, "</tr></thead><tbody>\n");
    for (size_t row = 0; row < table->rows; row++)
        write_row(table, table->cells + row * table->columns, first, end, html);
    if (table->layers > 1 || table->columns > 1 || table->has_repeats)
        write_totals(table, first, end, html);
    tr_html_close_table(html);
}

static void add_to_total(machine_total *total, const tr_report_result *result) {
    total->seconds += result->repeat * result->seconds;
    total->cycles += result->repeat * result->cycles;
    total->operations += result->repeat * result->seconds * result->gops;
    total->fastest = fmin(total->fastest, result->seconds);
    total->heaviest = fmax(total->heaviest, result->repeat * result->seconds);
    total->timed++;
}

/* Devices that have no layer in common get separate tables. */
typedef struct {
    size_t columns;
    size_t family[MOST_COLUMNS]; /* The first column of each one's table. */
    bool has_layers[MOST_COLUMNS];
    size_t *row_marks; /* Scratch space, one for each layer. */
} grouping;

static void find_families(const tr_report_data *data, grouping *groups) {
    for (size_t column = 0; column < groups->columns; column++)
        groups->family[column] = column;
    TR_EACH (const tr_report_result, result, data->results) {
        if (result->column >= groups->columns || result->is_network) continue;
        groups->has_layers[result->column] = true;
        size_t *seen_in = &groups->row_marks[result->row];
        if (!*seen_in) *seen_in = result->column + 1;
        const size_t a = groups->family[*seen_in - 1], b = groups->family[result->column];
        for (size_t column = 0; column < groups->columns; column++)
            if (groups->family[column] == TR_MAX(a, b)) groups->family[column] = TR_MIN(a, b);
    }
}

static void write_family(const tr_report_data *data, const grouping *groups, size_t family,
                         size_t most_cells, tr_buffer *html) {
    layer_table table = {0};
    size_t places[MOST_COLUMNS] = {0};
    for (size_t column = family; column < groups->columns; column++) {
        if (groups->family[column] != family || !groups->has_layers[column]) continue;
        places[column] = table.columns;
        table.machines[table.columns++] =
            (machine_total){tr_report_column_at(data, column), .fastest = 1};
    }
    if (!table.columns) return;
    memset(groups->row_marks, 0, data->row_count * sizeof *groups->row_marks);
    TR_EACH (const tr_report_result, result, data->results) {
        if (result->column >= groups->columns || groups->family[result->column] != family) continue;
        if (result->is_network) continue;
        size_t *row = &groups->row_marks[result->row];
        if (!*row) *row = ++table.layers;
        const size_t column = places[result->column];
        if (*row * table.columns <= most_cells)
            table.cells[(*row - 1) * table.columns + column] = result;
        table.has_repeats |= result->repeat != 1;
        if (!result->failed) add_to_total(&table.machines[column], result);
    }
    table.rows = TR_MIN(table.layers, most_cells / table.columns);
    const size_t width = tr_machines_per_table(table.columns);
    for (size_t first = 0; first < table.columns; first += width)
        write_table(&table, first, TR_MIN(first + width, table.columns), html);
    tr_html_limit(html, table.rows, table.layers, "layers");
}

void tr_section_layers(const tr_report_data *data, tr_buffer *html) {
    const size_t columns = TR_LENGTH(data->columns, tr_report_column);
    bool has_layer = false;
    TR_EACH (const tr_report_result, result, data->results)
        has_layer |= !result->is_network;
    if (!has_layer) return;
    grouping groups = {.columns = TR_MIN(columns, MOST_COLUMNS),
                       .row_marks = calloc(data->row_count, sizeof *groups.row_marks)};
    html->failed |= !groups.row_marks;
    if (!groups.row_marks) return;
    find_families(data, &groups);
    bool predicted = false, has_repeats = false;
    TR_EACH (const tr_report_result, result, data->results) {
        predicted |= result->predicted && !result->is_network;
        has_repeats |= result->repeat != 1;
    }
    tr_html(
        html,
        "<p>The time of one run of each layer, and its share of the total. A log gives its best "
        "trial.%s%s%s Point at a layer for its shape, and at a time for its cycles and "
        "knobs.</p>\n",
        has_repeats ? " Shares and totals take each layer as often as its repeat count says." : "",
        columns > 1 ? " A layer's best time is bold." : "",
        predicted ? " ≈ marks times that the timing model predicted." : "");
    for (size_t family = 0; family < groups.columns; family++) {
        size_t members = 0;
        for (size_t column = 0; column < groups.columns; column++)
            members += groups.family[column] == family;
        write_family(data, &groups, family, MOST_CELLS * members / groups.columns, html);
    }
    free(groups.row_marks);
    tr_html(html, "<small>GOPS counts taps on padding, as VTA's scripts do, so it can exceed the "
                  "peak. A percentage under a time is the change against the baseline.</small>\n");
    tr_html_limit(html, groups.columns, columns, "devices");
}
