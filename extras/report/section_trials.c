#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/arith.h"
#include "extras/report/machines.h"
#include "extras/report/plot.h"
#include "extras/report/sections.h"

enum { OPEN_CURVES = 12, MOST_CURVES = 120, MOST_CAUSES = 50, CLOUD_RANGE = 3 };

static void write_curve(const tr_curve *curve, tr_buffer *html) {
    const tr_logged_trial *trials = TR_ITEMS(curve->trials, tr_logged_trial);
    const size_t count = TR_LENGTH(curve->trials, tr_logged_trial);
    tr_plot plot = {.x = {.title = "Trial", TR_SCALE_WHOLE, tr_figure_short},
                    .y = {.title = curve->best.predicted ? "Predicted time" : "Time",
                          TR_SCALE_DECADES,
                          tr_figure_seconds}};
    /* Far slower trials would flatten the curve. */
    const tr_logged_trial *first = trials;
    while (isnan(first->seconds))
        first++;
    const double ceiling = fmax(first->seconds, CLOUD_RANGE * curve->best.seconds);
    tr_plot_series(&plot, "", TR_MARK_CLOUD, TR_GREY);
    for (size_t i = 0; i < count; i++)
        if (trials[i].seconds <= ceiling) tr_plot_point(&plot, (double)i + 1, trials[i].seconds);
    tr_plot_series(&plot, "", TR_MARK_STEPS, 0);
    double best = INFINITY;
    size_t found = 0;
    for (size_t i = 0; i < count; i++) {
        if (!(trials[i].seconds < best)) continue;
        best = trials[i].seconds;
        found = i + 1;
        tr_plot_point(&plot, (double)found, best);
    }
    tr_plot_point(&plot, (double)count, best);
    tr_plot_series(&plot, "", TR_MARK_DOTS, 0);
    tr_plot_point(&plot, (double)found, best);
    tr_buffer subtitle = {0};
    tr_append_machine(&subtitle, &curve->best);
    tr_buffer_printf(&subtitle, "%s%s\n%s at trial %s of %s; %s failed",
                     curve->best.predicted   ? " (predicted)"
                     : curve->best.simulated ? " (simulated)"
                                             : "",
                     curve->stale ? ", an older build" : "", tr_figure_seconds(best).text,
                     tr_figure_count((double)found).text, tr_figure_count((double)count).text,
                     curve->failed ? tr_figure_count((double)curve->failed).text : "none");
    tr_plot_write(&plot, curve->best.name, tr_buffer_text(&subtitle), html);
    html->failed |= subtitle.failed;
    tr_buffer_free(&subtitle);
}

static bool is_worth_plotting(const tr_curve *curve) {
    return TR_LENGTH(curve->trials, tr_logged_trial) > 1 && !curve->best.failed;
}

void tr_section_curves(const tr_report_data *data, tr_buffer *html) {
    size_t count = 0, shown = 0;
    TR_EACH (const tr_curve, curve, data->curves)
        count += is_worth_plotting(curve);
    if (!count && data->trial_count > data->failed_trials)
        tr_html(html, "<p class=\"note\">These logs have one record for each layer. The trials of "
                      "<code>tune</code> are in the <code>.trials</code> file beside its log.</p>");
    if (!count) return;
    tr_html(html, "<p>Trials in the order in which they ran, on a logarithmic scale. Very slow "
                  "ones lie above the plot.</p><div class=\"legend\">");
    tr_html_key(html, "stroke", 0, "best so far");
    tr_html_key(html, "spot", TR_GREY, "one trial (a sample, if there are many)");
    tr_html(html, "</div><div class=\"plots\">\n");
    TR_EACH (const tr_curve, curve, data->curves) {
        if (!is_worth_plotting(curve) || shown == MOST_CURVES) continue;
        if (shown++ == OPEN_CURVES)
            tr_html(html, "</div><details><summary>%zu more</summary><div class=\"plots\">\n",
                    TR_MIN(count, MOST_CURVES) - OPEN_CURVES);
        write_curve(curve, html);
    }
    tr_html(html, shown > OPEN_CURVES ? "</div></details>\n" : "</div>\n");
    tr_html_limit(html, shown, count, "curves");
}

static const char *name_error(uint64_t number) {
    static const char *const names[] = {
        "",           "Illegal config", "Build failed",    "Build failed on the device",
        "Run failed", "Wrong result",   "Build timed out", "Run timed out"};
    return number < TR_COUNT(names) ? names[number] : "Unknown error";
}

static int commonest_first(const void *left, const void *right) {
    const tr_failure_cause *a = left, *b = right;
    return (a->count < b->count) - (a->count > b->count);
}

static void write_causes(const tr_report_data *data, tr_failure_cause *causes, size_t count,
                         tr_buffer *html) {
    qsort(causes, count, sizeof *causes, commonest_first);
    tr_html_open_table(html, "Cause|Device|>Trials|>Share||Example");
    for (const tr_failure_cause *cause = causes; cause < causes + TR_MIN(count, MOST_CAUSES);
         cause++) {
        tr_buffer machine = {0};
        tr_append_machine(&machine, &TR_ITEMS(data->curves, tr_curve)[cause->curve].best);
        tr_html(html,
                "<tr><th>%s<small>error %zu</small></th><td>%s</td><td class=\"n\">%s</td>"
                "<td class=\"n\">%.1f%%</td><td class=\"wide\">",
                name_error(cause->error_number), (size_t)cause->error_number,
                tr_buffer_text(&machine), tr_figure_count((double)cause->count).text,
                100 * (double)cause->count / (double)data->trial_count);
        tr_html_bar(html, (double)cause->count / (double)causes->count, 1);
        tr_html(html, "</td><td class=\"%s\">%s</td></tr>\n", *cause->example ? "message" : "faint",
                *cause->example ? cause->example : "the log keeps no message");
        html->failed |= machine.failed;
        tr_buffer_free(&machine);
    }
    if (count > 1)
        tr_html(html,
                "<tr class=\"total\"><th colspan=\"2\">Total</th><td class=\"n\">%s</td>"
                "<td class=\"n\">%s</td><td colspan=\"2\"></td></tr>\n",
                tr_figure_count((double)data->failed_trials).text,
                tr_figure_percent((double)data->failed_trials / (double)data->trial_count).text);
    tr_html_close_table(html);
    tr_html_limit(html, MOST_CAUSES, count, "causes");
}

void tr_section_failures(const tr_report_data *data, tr_buffer *html) {
    if (!data->failed_trials) return;
    tr_html(html, "<p>%s of %s trials failed.</p>\n",
            tr_figure_count((double)data->failed_trials).text,
            tr_figure_count((double)data->trial_count).text);
    tr_buffer sorted = {0};
    tr_buffer_append(&sorted, data->causes.values.data, data->causes.values.size);
    html->failed |= sorted.failed;
    if (sorted.size)
        write_causes(data, TR_ITEMS(sorted, tr_failure_cause), TR_LENGTH(sorted, tr_failure_cause),
                     html);
    tr_buffer_free(&sorted);
}
