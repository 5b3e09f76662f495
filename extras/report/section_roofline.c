#include <math.h>
#include <stdio.h>

#include "extras/report/plot.h"
#include "extras/report/sections.h"

enum { MOST_ROOFS = 12, MOST_LABELS = 30, MOST_NOTES = 12 };

/* Where reads and writes have a bus each, the busier one is the limit. */
static double intensity(const tr_breakdown *breakdown) {
    const double read = breakdown->read_bytes, written = breakdown->written_bytes;
    return 2 * breakdown->useful_macs /
           (breakdown->bound.shared ? read + written : fmax(read, written));
}

static void write_roof(const tr_report_data *data, const tr_report_result *first, tr_buffer *html) {
    const double peak = 2e-9 * first->breakdown.multipliers * first->breakdown.hertz,
                 bandwidth = 1e-9 * first->breakdown.bound.bytes_per_cycle * first->breakdown.hertz,
                 ridge = peak / bandwidth;
    double least = ridge / 2, most = ridge * 2;
    size_t count = 0;
    TR_EACH (const tr_report_result, result, data->results) {
        if (result->column != first->column || !tr_has_roof(result)) continue;
        least = fmin(least, intensity(&result->breakdown) / 1.3);
        most = fmax(most, intensity(&result->breakdown) * 1.3);
        count++;
    }
    tr_plot plot = {.x = {.title = "Operations per byte moved", TR_SCALE_DECADES, tr_figure_short},
                    .y = {.title = "Useful GOPS", TR_SCALE_DECADES, tr_figure_short},
                    .large = true};
    char text[256];
    snprintf(text, sizeof text, "limit: %s GB/s, then %s GOPS", tr_figure_short(bandwidth).text,
             tr_figure_short(peak).text);
    tr_plot_series(&plot, text, TR_MARK_ROOF, TR_GREY);
    tr_plot_point(&plot, least, least * bandwidth);
    tr_plot_point(&plot, ridge, peak);
    tr_plot_point(&plot, most, peak);
    tr_plot_series(&plot, "a layer", TR_MARK_DOTS,
                   tr_report_column_at(data, first->column)->colour);
    TR_EACH (const tr_report_result, result, data->results)
        if (result->column == first->column && tr_has_roof(result))
            tr_plot_named_point(&plot, intensity(&result->breakdown),
                                2e-9 * result->breakdown.useful_macs / result->seconds,
                                result->name, count <= MOST_LABELS);
    snprintf(text, sizeof text, "%s multipliers and a %.0f-bit bus at %.0f MHz%s",
             tr_figure_count(first->breakdown.multipliers).text, 8 * first->breakdown.bus_bytes,
             first->breakdown.hertz / 1e6,
             first->breakdown.bound.shared ? ", which reads and writes share" : "");
    tr_plot_write(&plot, tr_report_column_at(data, first->column)->title, text, html);
}

/* Says why results are missing from the plots, in one note for each reason. */
static void write_omissions(const tr_report_data *data, tr_buffer *html) {
    struct {
        const tr_report_result *first;
        size_t count;
        bool has_other_columns;
    } notes[MOST_NOTES] = {0};
    TR_EACH (const tr_report_result, result, data->results) {
        for (size_t i = 0; result->unexplained && i < MOST_NOTES; i++) {
            if (!notes[i].first) notes[i].first = result;
            const tr_report_result *first = notes[i].first;
            if (first->unexplained != result->unexplained ||
                tr_has_roof(first) != tr_has_roof(result))
                continue;
            notes[i].count++;
            notes[i].has_other_columns |= first->column != result->column;
            break;
        }
    }
    for (size_t i = 0; i < MOST_NOTES && notes[i].first; i++)
        tr_html(html, "<p class=\"note\">No %s for %zu result%s on %s%s: %s.</p>\n",
                tr_has_roof(notes[i].first) ? "recompiled timeline" : "roofline or timeline",
                notes[i].count, tr_plural(notes[i].count),
                tr_report_column_at(data, notes[i].first->column)->title,
                notes[i].has_other_columns ? " and others" : "", notes[i].first->unexplained);
}

void tr_section_roofline(const tr_report_data *data, tr_buffer *html) {
    size_t drawn[MOST_ROOFS], count = 0;
    TR_EACH (const tr_report_result, result, data->results) {
        bool wanted = tr_has_roof(result) && count < MOST_ROOFS;
        for (size_t i = 0; i < count; i++)
            wanted = wanted && drawn[i] != result->column;
        if (!wanted) continue;
        if (!count)
            tr_html(html,
                    "<p>A layer under the slope is limited by the memory, and one under the flat "
                    "part by the multipliers. Work on padding does not count. Bytes are those "
                    "of both directions where the memory is shared, and otherwise of the busier "
                    "one.</p><div class=\"plots large\">");
        drawn[count++] = result->column;
        write_roof(data, result, html);
    }
    if (count) tr_html(html, "</div>\n");
    tr_write_bounds(data, html);
    write_omissions(data, html);
}
