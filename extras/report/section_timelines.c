#include <math.h>

#include "base/arith.h"
#include "extras/report/axis.h"
#include "extras/report/sections.h"
#include "extras/report/timeline.h"

enum { LEFT = 64, BIN_WIDTH = 2, WIDTH = BIN_WIDTH * TR_TIMELINE_BINS, LANE = 24, PITCH = 30 };
enum { BOTTOM = PITCH * TR_STAGE_COUNT, OPEN_TIMELINES = 2, LISTED_TIMELINES = 8 };

static const struct {
    const char *name;
    uint32_t colour;
} activities[TR_ACTIVITY_COUNT] = {{"multiply", 0},
                                   {"clear accumulators", 5},
                                   {"shift, bias and clip", 3},
                                   {"load micro-ops and bias", 6},
                                   {"load inputs", 2},
                                   {"load weights", 1},
                                   {"store outputs", 4}};

/* The activities of a stage are stacked in each bin. Equal neighbours are one rectangle. */
static void draw_lane(const tr_timeline *timeline, tr_stage stage, tr_buffer *html) {
    const uint32_t top = stage * PITCH;
    double below[TR_TIMELINE_BINS] = {0}, busy = 0;
    tr_html(html,
            "<text class=\"end\" x=\"%u\" y=\"%u\">%s</text>"
            "<rect class=\"lane\" x=\"%u\" y=\"%u\" width=\"%u\" height=\"%u\"/>",
            LEFT - 8, top + 16, tr_stage_names[stage], LEFT, top, WIDTH, LANE);
    for (tr_activity activity = 0; activity < TR_ACTIVITY_COUNT; activity++) {
        if (tr_activity_stage(activity) != stage) continue;
        double from[TR_TIMELINE_BINS], to[TR_TIMELINE_BINS];
        for (uint32_t bin = 0; bin < TR_TIMELINE_BINS; bin++) {
            from[bin] = round(LANE * below[bin]);
            below[bin] = fmin(1, below[bin] + timeline->busy[activity][bin]);
            to[bin] = round(LANE * below[bin]);
            busy += timeline->busy[activity][bin];
        }
        tr_html(html, "<path class=\"area c%u\" d=\"", activities[activity].colour);
        for (uint32_t bin = 0, start = 0; bin < TR_TIMELINE_BINS; bin++) {
            if (bin + 1 < TR_TIMELINE_BINS && from[bin + 1] == from[bin] && to[bin + 1] == to[bin])
                continue;
            const uint32_t width = (bin + 1 - start) * BIN_WIDTH;
            if (to[bin] > from[bin])
                tr_html(html, "M%u %.0fh%uv%.0fh-%uz", LEFT + start * BIN_WIDTH,
                        top + LANE - to[bin], width, to[bin] - from[bin], width);
            start = bin + 1;
        }
        tr_html(html, "\"><title>%s</title></path>", activities[activity].name);
    }
    tr_html(html, "<text class=\"end\" x=\"%u\" y=\"%u\">%.0f%% busy</text>", LEFT + WIDTH + 68,
            top + 16, 100 * busy / TR_TIMELINE_BINS);
}

static void write_timeline(const tr_timeline *timeline, bool open, tr_buffer *html) {
    tr_html(html, "<details%s><summary><b>%s</b> <span class=\"faint\">%s cycles",
            open ? " open" : "", timeline->title, tr_figure_count(timeline->cycles).text);
    if (timeline->measured > 0 && timeline->measured != timeline->cycles)
        tr_html(html, "; the run itself took %s", tr_figure_count(timeline->measured).text);
    tr_html(html,
            "</span></summary><div class=\"scroll\"><svg class=\"timeline\" viewBox=\"0 0 %u %u\" "
            "role=\"img\" aria-label=\"%s\">",
            LEFT + WIDTH + 72, BOTTOM + 34, timeline->title);
    for (tr_stage stage = 0; stage < TR_STAGE_COUNT; stage++)
        draw_lane(timeline, stage, html);
    tr_plot_axis axis = {.scale = TR_SCALE_WHOLE};
    tr_axis_fit(&axis, 0, timeline->cycles, 12);
    for (size_t i = 0; i < axis.tick_count && axis.ticks[i] <= timeline->cycles; i++) {
        const double x = LEFT + WIDTH * axis.ticks[i] / timeline->cycles;
        tr_html(html, "<path class=\"axis\" d=\"M%.0f %uv5\"/><text x=\"%.0f\" y=\"%u\">%s</text>",
                x, BOTTOM - 6, x, BOTTOM + 11, tr_figure_short(axis.ticks[i]).text);
    }
    tr_html(html, "<text x=\"%u\" y=\"%u\">Cycle</text></svg></div></details>\n", LEFT + WIDTH / 2,
            BOTTOM + 27);
}

void tr_section_timelines(const tr_report_data *data, tr_buffer *html) {
    const size_t count = TR_LENGTH(data->timelines, tr_timeline);
    if (!count) return;
    tr_html(html, "<p>Traces come first, then the timing model's view of the slowest layers. The "
                  "filled height is the share of that moment in which the stage works.</p>"
                  "<div class=\"legend\">");
    for (tr_activity activity = 0; activity < TR_ACTIVITY_COUNT; activity++)
        tr_html_key(html, "patch", activities[activity].colour, activities[activity].name);
    tr_html(html, "</div>\n");
    const size_t shown = TR_MIN(count, TR_MOST_TIMELINES);
    for (size_t i = 0; i < shown; i++) {
        if (i == LISTED_TIMELINES) tr_html(html, "<details><summary>%zu more</summary>", shown - i);
        write_timeline(TR_ITEMS(data->timelines, tr_timeline) + i, i < OPEN_TIMELINES, html);
    }
    if (shown > LISTED_TIMELINES) tr_html(html, "</details>\n");
    tr_html_limit(html, TR_MOST_TIMELINES, count, "timelines");
}
