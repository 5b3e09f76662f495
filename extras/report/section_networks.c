/* A page for each network: one inference on each machine, then its operators and its layers. */
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/arith.h"
#include "extras/report/columns.h"
#include "extras/report/network_page.h"
#include "extras/report/sections.h"
#include "tuner/results/rows.h"

enum { MOST_NETWORKS = 50, MOST_MACHINES = 24, MOST_LAYERS = 200, MOST_CELLS = 4000 };

static const struct fact {
    const char *title, *key;
    tr_figure (*format)(double value);
    bool hides_zeros; /* The row is left out if it is 0 on every machine. */
} facts[] = {{"Cycles", "cycles", tr_figure_count, false},
             {"GOPS", "gops", tr_figure_decimal, false},
             {"Utilisation", "lanes", tr_figure_percent, false},
             {"Launches", "launches", tr_figure_count, false},
             {"Layers rescaled by host", "host_rescales", tr_figure_count, true},
             {"Host's time", "host_seconds", tr_figure_seconds, false},
             {"Bytes over the link", "link_bytes", tr_figure_bytes, true},
             {"Link's time", "link_seconds", tr_figure_seconds, true},
             {"Time with host and link", "total_seconds", tr_figure_seconds, false}};

static void write_fact(const struct fact *fact, const tr_network_view *runs, size_t count,
                       tr_buffer *html) {
    bool is_known = false;
    for (size_t i = 0; i < count; i++) {
        const double value = tr_row_number(runs[i].total, fact->key);
        is_known |= !isnan(value) && !(fact->hides_zeros && value == 0);
    }
    if (!is_known) return;
    tr_html(html, "<tr><th>%s</th>", fact->title);
    for (size_t i = 0; i < count; i++)
        tr_html(html, "<td class=\"first\">%s</td>",
                fact->format(tr_row_number(runs[i].total, fact->key)).text);
    tr_html(html, "</tr>\n");
}

/* It is a list in JSON, and one text in CSV. */
static void write_host_ops(const cJSON *ops, tr_buffer *html) {
    const size_t before = html->size;
    if (cJSON_IsString(ops)) tr_html(html, "%s", ops->valuestring);
    for (const cJSON *op = cJSON_IsArray(ops) ? ops->child : NULL; op; op = op->next)
        if (cJSON_IsString(op)) tr_html(html, "%s%s", op->valuestring, op->next ? ", " : "");
    if (html->size == before) tr_html(html, "–");
}

/* `base` is the run that speeds are relative to, or NULL. */
static void write_facts(const tr_network_view *runs, size_t count, const tr_network_view *base,
                        tr_buffer *html) {
    tr_html(html, "<div class=\"scroll\"><table class=\"facts of%zu\"><thead><tr><th></th>", count);
    for (size_t i = 0; i < count; i++)
        tr_html_machine(html, runs[i].column, runs[i].result->run_config, 1);
    tr_html(html, "</tr></thead><tbody>\n<tr><th class=\"best\">Time</th>");
    for (size_t i = 0; i < count; i++) {
        const tr_report_result *result = runs[i].result;
        if (result->failed)
            tr_html(html, "<td class=\"first\"><span class=\"tag bad\">failed</span></td>");
        else
            tr_html(html, "<td class=\"first best\">%s%s</td>", result->predicted ? "≈ " : "",
                    tr_figure_seconds(result->seconds).text);
    }
    if (base) tr_html(html, "</tr>\n<tr><th>Relative speed</th>");
    for (size_t i = 0; base && i < count; i++)
        tr_html_speed(html, runs[i].result->seconds, base->result->seconds, 1);
    tr_html(html, "</tr>\n");
    for (size_t i = 0; i < TR_COUNT(facts); i++)
        write_fact(&facts[i], runs, count, html);
    const double base_seconds = base ? tr_row_number(base->total, "total_seconds") : NAN;
    if (!isnan(base_seconds)) {
        tr_html(html, "<tr><th>Speed with host and link</th>");
        for (size_t i = 0; i < count; i++)
            tr_html_speed(html, tr_row_number(runs[i].total, "total_seconds"), base_seconds, 1);
        tr_html(html, "</tr>\n");
    }
    tr_html(html, "<tr><th>The host computes</th>");
    for (size_t i = 0; i < count; i++) {
        tr_html(html, "<td class=\"first\">");
        write_host_ops(tr_json_get(runs[i].total, "host_ops"), html);
        tr_html(html, "</td>");
    }
    tr_html(html, "</tr>\n");
    tr_html_close_table(html);
}

typedef struct {
    tr_network_view runs[MOST_MACHINES];
    size_t count, left_out;
} network;

/* `*cells_left` limits the layers of all pages together. */
static void write_network(const network *self, size_t *cells_left, tr_buffer *html) {
    const size_t count = self->count, width = tr_machines_per_table(count);
    bool has_layers = false, predicted = false, rescales = false;
    for (size_t i = 0; i < count; i++) {
        has_layers |= self->runs[i].layers->child != NULL;
        predicted |= self->runs[i].result->predicted;
        rescales |= tr_row_number(self->runs[i].total, "host_rescales") > 0;
    }
    tr_html(html,
            "<p>Each figure is for one inference, which has %s MACs. Utilisation is the share "
            "of the multipliers that do useful work.%s</p>\n",
            tr_figure_count(tr_row_number(self->runs->total, "macs")).text,
            predicted ? " ≈ marks what the timing model predicted." : "");
    for (size_t first = 0; first < count; first += width)
        write_facts(self->runs + first, TR_MIN(width, count - first), count > 1 ? self->runs : NULL,
                    html);
    tr_html_limit(html, count, count + self->left_out, "machines");
    if (!has_layers) return;
    tr_html(html, "<h3>By operator</h3>\n");
    for (size_t first = 0; first < count; first += width)
        tr_write_network_operators(self->runs + first, TR_MIN(width, count - first), html);
    tr_html(html, "<h3>Layers, in the order in which they run</h3>\n");
    const size_t most = TR_MIN(MOST_LAYERS, *cells_left / count);
    for (size_t first = 0; first < count; first += width) {
        const size_t shown = TR_MIN(width, count - first);
        *cells_left -= shown * tr_write_network_layers(self->runs + first, shown, most, html);
    }
    tr_html(html,
            "<small>A layer runs on the device unless its cell says “host”.%s Point at an "
            "operator for its shape, and at its cycles for its knobs.</small>\n",
            rescales ? " † marks sums that the host rescales." : "");
}

/* A run that was read twice has one place in the table of results, and is shown once. */
static void add_run(network *self, const tr_network_view *run) {
    for (tr_network_view *held = self->runs; held < self->runs + self->count; held++) {
        if (held->column != run->column || held->result->row != run->result->row) continue;
        if (!held->layers->child) *held = *run;
        return;
    }
    if (self->count < MOST_MACHINES)
        self->runs[self->count++] = *run;
    else
        self->left_out++;
}

/* Two models may have one name, but hardly the same work as well. */
static void group_runs(const tr_report_data *data, tr_map *networks, tr_buffer *html) {
    TR_EACH (const tr_report_network, each, data->networks) {
        const tr_report_result *result = TR_ITEMS(data->unplaced, tr_report_result) + each->result;
        const double macs = tr_row_number(each->total, "macs");
        const uint64_t key[] = {(uintptr_t)result->name,
                                macs >= 0 && macs < 1e19 ? (uint64_t)macs : 0};
        if (tr_map_count(networks) == MOST_NETWORKS && !tr_map_has(networks, key, sizeof key)) {
            if (!html->size)
                tr_html(html, "<p class=\"note\">Only the first %u networks are shown.</p>\n",
                        (unsigned)MOST_NETWORKS);
            continue;
        }
        network *group = tr_map_put(networks, key, sizeof key, sizeof *group);
        html->failed |= !group;
        if (!group) return;
        add_run(group, &(tr_network_view){each->total, each->layers, result,
                                          tr_report_column_at(data, result->column)});
    }
}

void tr_add_network_pages(const tr_report_data *data, tr_page *page) {
    tr_map networks = {0};
    tr_buffer note = {0};
    group_runs(data, &networks, &note);
    size_t number = 0, cells_left = MOST_CELLS;
    TR_EACH (const network, each, networks.values) {
        char id[32];
        tr_buffer title = {0}, body = {0};
        snprintf(id, sizeof id, "network-%zu", ++number);
        tr_buffer_printf(&title, "Network %s", each->runs->result->name);
        write_network(each, &cells_left, &body);
        body.failed |= title.failed;
        tr_page_add(page, id, tr_buffer_text(&title), &body);
        tr_buffer_free(&title);
    }
    tr_html_take(&page->sections, &note);
    tr_map_free(&networks);
}
