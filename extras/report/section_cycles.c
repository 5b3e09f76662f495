/* The tables of each layer's bound and of its cycles by cause, machine by machine. */
#include <math.h>

#include "extras/report/sections.h"

enum { MOST_COLUMNS = 24, MOST_ROWS = 400 };

/* What one row shows: a layer, a network, or the weighted sum of a machine's layers. */
typedef struct {
    const char *name, *variant, *bound_by;
    double cycles, least_cycles, by_cause[TR_CAUSE_COUNT];
    double share; /* Of the machine's total. */
} figures;

typedef struct {
    const char *introduction, *headings; /* The headings follow those of the name and the share. */
    bool has_legend;
    /** False if the result has no row in this table. */
    bool (*read)(const tr_report_result *result, figures *row);
    void (*write_cells)(const figures *row, tr_buffer *html);
} table_kind;

static const uint32_t cause_colours[TR_CAUSE_COUNT] = {0, 5, 3, TR_GREY, 6, 1, 4, 7};

static bool read_bound(const tr_report_result *result, figures *row) {
    const tr_bound *bound = &result->breakdown.bound;
    *row = (figures){result->name, result->variant, tr_limit_names[bound->bound_by].words,
                     result->cycles > 0 ? result->cycles : result->breakdown.cycles,
                     .least_cycles = bound->least_cycles};
    return tr_has_roof(result) && bound->least_cycles > 0;
}

static void write_bound(const figures *row, tr_buffer *html) {
    tr_html(html, "<td>%s</td><td class=\"n\">%s</td><td class=\"n\">%.1f%%</td>", row->bound_by,
            tr_figure_count(row->least_cycles).text, 100 * row->least_cycles / row->cycles);
}

static bool read_causes(const tr_report_result *result, figures *row) {
    *row = (figures){result->name, result->variant, "", .cycles = result->breakdown.cycles};
    for (tr_cause cause = 0; cause < TR_CAUSE_COUNT; cause++)
        row->by_cause[cause] = result->breakdown.by_cause[cause];
    return row->cycles > 0;
}

static void write_causes(const figures *row, tr_buffer *html) {
    tr_html(html, "<td class=\"n\">%.1f%%</td><td class=\"widest\"><div class=\"bar stack\">",
            100 * row->by_cause[TR_CAUSE_MULTIPLYING] / row->cycles);
    for (tr_cause cause = 0; cause < TR_CAUSE_COUNT; cause++) {
        const double percent = 100 * row->by_cause[cause] / row->cycles;
        if (percent >= 0.05)
            tr_html(html, "<i class=\"c%u\" style=\"width:%.2f%%\" title=\"%s: %.1f%%\"></i>",
                    cause_colours[cause], percent, tr_cause_names[cause].words, percent);
    }
    tr_html(html, "</div></td>");
}

typedef struct {
    figures total; /* Of its layers; a network is a total itself. */
    size_t layers, rows;
} machine;

static void add_up(const tr_report_data *data, const table_kind *kind, machine *machines) {
    TR_EACH (const tr_report_result, result, data->results) {
        figures row;
        if (result->column >= MOST_COLUMNS || !kind->read(result, &row)) continue;
        machine *own = &machines[result->column];
        own->rows++;
        if (result->is_network) continue;
        const bool same_bound = own->layers++ == 0 || own->total.bound_by == row.bound_by;
        own->total.bound_by = same_bound ? row.bound_by : "several";
        own->total.cycles += result->repeat * row.cycles;
        own->total.least_cycles += result->repeat * row.least_cycles;
        for (tr_cause cause = 0; cause < TR_CAUSE_COUNT; cause++)
            own->total.by_cause[cause] += result->repeat * row.by_cause[cause];
    }
}

static void open_table(const table_kind *kind, const char *first_headings, tr_buffer *html) {
    tr_buffer headings = {0};
    tr_buffer_printf(&headings, "%s|%s", first_headings, kind->headings);
    tr_html_open_table(html, tr_buffer_text(&headings));
    html->failed |= headings.failed;
    tr_buffer_free(&headings);
}

static void write_row(const table_kind *kind, const figures *row, const char *style,
                      tr_buffer *html) {
    tr_html(html,
            "<tr class=\"%s\"><th>%s<small>%s</small></th><td class=\"n\">%s</td>"
            "<td class=\"n\">%s</td>",
            style, row->name, row->variant, tr_figure_count(row->cycles).text,
            tr_figure_percent(row->share).text);
    kind->write_cells(row, html);
    tr_html(html, "</tr>\n");
}

static void write_machine(const tr_report_data *data, const table_kind *kind, size_t column,
                          const machine *own, size_t most_rows, tr_buffer *html) {
    size_t count = 0;
    open_table(kind, "Layer|>Cycles|>Share", html);
    TR_EACH (const tr_report_result, result, data->results) {
        figures row;
        if (result->column != column || !kind->read(result, &row) || count++ >= most_rows) continue;
        row.share = result->is_network ? NAN : result->repeat * row.cycles / own->total.cycles;
        write_row(kind, &row, "", html);
    }
    figures total = own->total;
    total.name = own->layers < own->rows ? "Total of the layers" : "Total";
    total.variant = "";
    total.share = 1;
    if (own->layers > 1) write_row(kind, &total, "total", html);
    tr_html_close_table(html);
    tr_html_limit(html, most_rows, count, "results");
}

static void write_overview(const tr_report_data *data, const table_kind *kind,
                           const machine *machines, tr_buffer *html) {
    open_table(kind, "Total on|>Layers|>Cycles", html);
    for (size_t column = 0; column < MOST_COLUMNS; column++) {
        if (!machines[column].layers) continue;
        tr_html(html, "<tr><th>%s</th><td class=\"n\">%zu</td><td class=\"n\">%s</td>",
                tr_report_column_at(data, column)->title, machines[column].layers,
                tr_figure_count(machines[column].total.cycles).text);
        kind->write_cells(&machines[column].total, html);
        tr_html(html, "</tr>\n");
    }
    tr_html_close_table(html);
}

/* With several machines, their totals come first and their layers are folded away. */
static void write_tables(const tr_report_data *data, const table_kind *kind, tr_buffer *html) {
    machine machines[MOST_COLUMNS] = {0};
    add_up(data, kind, machines);
    size_t count = 0, with_layers = 0;
    for (size_t column = 0; column < MOST_COLUMNS; column++) {
        count += machines[column].rows > 0;
        with_layers += machines[column].layers > 0;
    }
    if (!count) return;
    tr_html(html, "<p>%s</p>\n", kind->introduction);
    if (kind->has_legend) {
        tr_html(html, "<div class=\"legend\">");
        for (tr_cause cause = 0; cause < TR_CAUSE_COUNT; cause++)
            tr_html_key(html, "patch", cause_colours[cause], tr_cause_names[cause].words);
        tr_html(html, "</div>");
    }
    if (with_layers > 1) write_overview(data, kind, machines, html);
    for (size_t column = 0; column < MOST_COLUMNS; column++) {
        if (!machines[column].rows) continue;
        tr_html(html, "<details%s><summary>Each result on %s</summary>",
                with_layers > 1 ? "" : " open", tr_report_column_at(data, column)->title);
        write_machine(data, kind, column, &machines[column], MOST_ROWS / count, html);
        tr_html(html, "</details>\n");
    }
}

void tr_write_bounds(const tr_report_data *data, tr_buffer *html) {
    static const table_kind bounds = {"The bound is the fewest cycles that a layer's stream could "
                                      "take if each byte moved only once.",
                                      "Bound by|>Least cycles|>Reached", false, read_bound,
                                      write_bound};
    write_tables(data, &bounds, html);
}

void tr_section_cycles(const tr_report_data *data, tr_buffer *html) {
    static const table_kind causes = {
        "What the compute stage does in each cycle. It comes from --explain where the results have "
        "that, and otherwise from the timing model.",
        ">Multiplying|Cycles by cause", true, read_causes, write_causes};
    write_tables(data, &causes, html);
}
