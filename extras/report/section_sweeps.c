#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/arith.h"
#include "base/file.h"
#include "extras/report/groups.h"
#include "extras/report/plot.h"
#include "extras/report/sections.h"
#include "tuner/results/rows.h"

enum { MOST_PLOTS = 60, MOST_LINES = 16, MOST_VALUES = 64, MOST_MODULES = 500 };

static bool is_predicted(const tr_group *rows) {
    return tr_row_says(tr_group_first(rows)->row, "predicted", true) ||
           strcmp(tr_group_text(rows, "device"), "sim") == 0;
}

static void write_plots(const tr_buffer *rows, const char *const *keys, const char *size,
                        void (*write)(tr_group *rows, tr_buffer *html), tr_buffer *html) {
    tr_buffer plots = tr_groups_make(rows, keys, html);
    const size_t count = TR_LENGTH(plots, tr_group);
    tr_html(html, "<div class=\"plots %s\">\n", size);
    for (size_t i = 0; i < TR_MIN(count, MOST_PLOTS); i++)
        write(TR_ITEMS(plots, tr_group) + i, html);
    tr_html(html, "</div>\n");
    tr_html_limit(html, MOST_PLOTS, count, "sweeps");
    tr_groups_free(&plots);
}

static tr_figure format_size(double size) {
    tr_figure figure = tr_figure_count(size);
    if (size >= 1024 && fmod(size, 1024) == 0) {
        const bool mebi = fmod(size, 1 << 20) == 0;
        snprintf(figure.text, sizeof figure.text, "%g%s", size / (mebi ? 1 << 20 : 1024),
                 mebi ? "Mi" : "Ki");
    }
    return figure;
}

static void write_vector_add(tr_group *rows, tr_buffer *html) {
    tr_plot plot = {.x = {.title = "Inner loop, elements", TR_SCALE_OCTAVES, format_size},
                    .y = {.title = "GFLOP/s", TR_SCALE_LINEAR, tr_figure_short},
                    .large = true};
    tr_group_sort(rows, "k");
    tr_buffer lines = tr_groups_make(rows, TR_BY("k", ""), html);
    const size_t count = TR_LENGTH(lines, tr_group);
    char text[256];
    for (uint32_t i = 0; i < TR_MIN(count, MOST_LINES); i++) {
        tr_group *line = TR_ITEMS(lines, tr_group) + i;
        const double k = tr_row_number(tr_group_first(line)->row, "k");
        const bool repeated = i && k == tr_row_number(tr_group_first(line - 1)->row, "k");
        snprintf(text, sizeof text, "K = %s%s%.160s", format_size(k).text, repeated ? ", " : "",
                 repeated ? tr_group_first(line)->path : "");
        tr_plot_series(&plot, text, TR_MARK_LINE, i % TR_COLOUR_COUNT);
        tr_group_sort(line, "inner");
        TR_EACH (const tr_study_row, each, *line)
            tr_plot_point(&plot, tr_row_number(each->row, "inner"),
                          tr_row_number(each->row, "flops"));
    }
    snprintf(text, sizeof text, "vectorize %s%s%s",
             tr_figure_count(tr_row_number(tr_group_first(rows)->row, "vectorize")).text,
             is_predicted(rows) ? "; predicted" : "",
             count > MOST_LINES ? "; the longer vectors are left out" : "");
    tr_plot_write(&plot, tr_group_text(rows, "device"), text, html);
    tr_groups_free(&lines);
}

void tr_section_vector_add(const tr_report_data *data, tr_buffer *html) {
    const tr_buffer *rows = &data->studies[TR_STUDY_VECTOR_ADD];
    if (!rows->size) return;
    tr_html(html, "<p>The rate of adding two vectors of K elements. Higher is better.</p>");
    write_plots(rows, TR_BY("device", "vectorize"), "large", write_vector_add, html);
}

static double time_of(const cJSON *row) {
    return tr_row_says(row, "correct", false) ? NAN : tr_row_number(row, "seconds");
}

/* Draws bars and not a curve, because many knobs' values are choices with no order. */
static void write_knob(tr_group *rows, tr_buffer *html) {
    double least = INFINITY, most = 0;
    tr_group_sort(rows, "value");
    TR_EACH (const tr_study_row, each, *rows) {
        least = fmin(least, time_of(each->row));
        most = fmax(most, time_of(each->row));
    }
    tr_html(html, "<figure><figcaption><b>%s</b><small>%s on %s%s</small></figcaption><table>",
            tr_group_text(rows, "knob"), tr_group_text(rows, "workload"),
            tr_group_text(rows, "device"), is_predicted(rows) ? " (predicted)" : "");
    const size_t count = TR_LENGTH(*rows, tr_study_row);
    for (size_t i = 0; i < TR_MIN(count, MOST_VALUES); i++) {
        const cJSON *row = tr_group_first(rows)[i].row;
        const double seconds = time_of(row);
        const bool illegal = tr_row_says(row, "legal", false);
        tr_html(html, "<tr><td class=\"n\">%s</td>",
                tr_figure_count(tr_row_number(row, "value")).text);
        if (isnan(seconds)) {
            tr_html(html, "<td colspan=\"2\" class=\"%s\" title=\"%s\">%s</td></tr>\n",
                    illegal ? "faint" : "worse", tr_json_get_text(row, "error"),
                    illegal ? "illegal" : "failed");
            continue;
        }
        tr_html(html, "<td>");
        tr_html_bar(html, seconds / most, seconds == least ? 0 : TR_GREY);
        tr_html(html, "</td><td class=\"n%s\">%s</td></tr>\n", seconds == least ? " best" : "",
                tr_figure_seconds(seconds).text);
    }
    tr_html(html, "</table>");
    tr_html_limit(html, MOST_VALUES, count, "values");
    tr_html(html, "</figure>\n");
}

void tr_section_knobs(const tr_report_data *data, tr_buffer *html) {
    const tr_buffer *rows = &data->studies[TR_STUDY_KNOBS];
    if (!rows->size) return;
    tr_html(html, "<p>The time for each value of one knob, while the others stay. Point at an "
                  "illegal value for the reason.</p>");
    write_plots(rows, TR_BY("workload", "device", "knob", ""), "", write_knob, html);
}

static double sum_column(const tr_group *rows, const char *key) {
    double sum = 0;
    TR_EACH (const tr_study_row, each, *rows)
        sum += fmax(0, tr_row_number(each->row, key));
    return sum;
}

static void write_number(double number, tr_buffer *html) {
    tr_html(html, "<td class=\"n\">%s</td>",
            (number == floor(number) ? tr_figure_count : tr_figure_decimal)(number).text);
}

/* Amounts add up, but an index or the use of a buffer does not. */
static void write_module_total(const tr_group *rows, bool has_shares, tr_buffer *html) {
    static const char *const amounts[] = {"_count", "_bytes", "_cycles", "_seconds", "slices"};
    const cJSON *columns = tr_group_first(rows)->row;
    tr_html(html, "<tr class=\"total\">");
    for (const cJSON *column = columns->child; column; column = column->next) {
        if (column->child) continue;
        bool adds_up = false;
        for (size_t i = 0; i < TR_COUNT(amounts); i++)
            adds_up |= tr_path_has_suffix(column->string, amounts[i]);
        if (adds_up)
            write_number(sum_column(rows, column->string), html);
        else
            tr_html(html, "<th>%s</th>", strcmp(column->string, "module") == 0 ? "Total" : "");
    }
    tr_html(html, has_shares ? "<td class=\"n\">100%%</td></tr>\n" : "</tr>\n");
}

static void write_module(const cJSON *row, const cJSON *columns, double all_cycles,
                         tr_buffer *html) {
    tr_html(html, "<tr>");
    for (const cJSON *column = columns->child; column; column = column->next) {
        if (column->child) continue;
        const double number = tr_row_number(row, column->string);
        if (isnan(number))
            tr_html(html, "<td class=\"brief\" title=\"%s\">%s</td>",
                    tr_json_get_text(row, column->string),
                    cJSON_IsBool(tr_json_get(row, column->string))
                        ? (tr_row_says(row, column->string, true) ? "true" : "false")
                        : tr_json_get_text(row, column->string));
        else
            write_number(number, html);
    }
    if (all_cycles > 0)
        tr_html(html, "<td class=\"n\">%s</td>",
                tr_figure_percent(tr_row_number(row, "model_cycles") / all_cycles).text);
    tr_html(html, "</tr>\n");
}

void tr_section_modules(const tr_report_data *data, tr_buffer *html) {
    const tr_group *rows = &data->studies[TR_STUDY_MODULES];
    const size_t count = TR_LENGTH(*rows, tr_study_row);
    if (!count) return;
    const cJSON *columns = tr_group_first(rows)->row;
    tr_html(html, "<div class=\"scroll\"><table><thead><tr>");
    for (const cJSON *column = columns->child; column; column = column->next)
        if (!column->child)
            tr_html(html, "<th class=\"%s\">%s</th>",
                    isnan(tr_row_number(columns, column->string)) ? "" : "n", column->string);
    const double cycles = sum_column(rows, "model_cycles");
    if (cycles > 0) tr_html(html, "<th class=\"n\">share of the cycles</th>");
    tr_html(html, "</tr></thead><tbody>\n");
    for (size_t i = 0; i < TR_MIN(count, MOST_MODULES); i++)
        write_module(tr_group_first(rows)[i].row, columns, cycles, html);
    if (count > 1) write_module_total(rows, cycles > 0, html);
    tr_html_close_table(html);
    tr_html_limit(html, MOST_MODULES, count, "modules");
}
