/* A network's layers and operators, with the machines side by side. */
#include <math.h>
#include <string.h>

#include "base/arith.h"
#include "extras/report/columns.h"
#include "extras/report/network_page.h"
#include "tuner/results/rows.h"

enum { MOST_OPERATORS = 64, MOST_MACHINES_WITH_DETAILS = 4 };

/* One layer on one machine, or the sum of several. */
typedef struct {
    double cycles, seconds, share, host_seconds;
    double busy_cycles; /* Its cycles times the share of the multipliers that do useful work. */
    size_t layers, on_host, rescaled, failed;
} cost;

static double number_or_zero(const cJSON *row, const char *key) {
    const double number = tr_row_number(row, key);
    return isfinite(number) ? number : 0;
}

static void add_layer(cost *sum, const cJSON *layer) {
    sum->cycles += number_or_zero(layer, "cycles");
    sum->seconds += number_or_zero(layer, "seconds");
    sum->share += number_or_zero(layer, "time_share");
    sum->host_seconds += number_or_zero(layer, "host_seconds");
    sum->busy_cycles += number_or_zero(layer, "cycles") * number_or_zero(layer, "lanes");
    sum->layers++;
    sum->on_host += strcmp(tr_json_get_text(layer, "placed"), "host") == 0;
    sum->rescaled += tr_json_get(layer, "rescaled_by") != NULL;
    sum->failed += tr_row_says(layer, "correct", false);
}

static bool counts_cycles(const tr_network_view *run) {
    return !isnan(run->result->cycles);
}

/* Among many machines, a column has no room for more than six digits. */
static bool counts_thousands(const tr_network_view *run, size_t machines) {
    return machines > MOST_MACHINES_WITH_DETAILS && run->result->cycles >= 1e6;
}

static tr_figure amount(const tr_network_view *run, size_t machines, const cost *own) {
    if (!counts_cycles(run)) return tr_figure_seconds(own->seconds);
    return counts_thousands(run, machines) ? tr_figure_decimal(own->cycles / 1000)
                                           : tr_figure_count(own->cycles);
}

static void write_cost(const tr_network_view *run, size_t machines, const cost *own,
                       double largest_share, const char *knobs, tr_buffer *html) {
    const bool is_on_host = own->layers && own->on_host == own->layers;
    if (own->failed) {
        tr_html(
            html,
            "<td colspan=\"3\" class=\"first host\"><span class=\"tag bad\">failed</span></td>");
    } else if (!own->layers || run->result->failed) {
        tr_html(html, "<td colspan=\"3\" class=\"first host\">–</td>");
    } else if (is_on_host && counts_cycles(run)) {
        tr_html(html, "<td colspan=\"3\" class=\"first host\">host, %s</td>",
                tr_figure_seconds(own->host_seconds).text);
    } else {
        tr_html(html, "<td class=\"n first\" title=\"%s\">%s%s</td>", knobs,
                own->rescaled ? "† " : "", amount(run, machines, own).text);
        tr_html_share(html, own->share, largest_share, run->column);
        if (own->busy_cycles > 0)
            tr_html(html, "<td class=\"n\">%.0f%%</td>", 100 * own->busy_cycles / own->cycles);
        else
            tr_html(html, "<td class=\"n faint\">%s</td>", is_on_host ? "host" : "–");
    }
}

/* `headings` is the markup of the columns before the machines'. */
static void open_table(const tr_network_view *runs, size_t count, const char *headings,
                       tr_buffer *html) {
    tr_html(html, "<div class=\"scroll\"><table class=\"machines network of%zu\"><thead><tr>",
            count);
    tr_buffer_printf(html, "%s", headings);
    for (size_t i = 0; i < count; i++)
        tr_html_machine(html, runs[i].column, runs[i].result->run_config, 3);
    tr_html(html, "</tr><tr>");
    for (size_t i = 0; i < count; i++)
        tr_html(html,
                "<th class=\"n first\">%s%s</th><th class=\"n share\">Share</th>"
                "<th class=\"n\" title=\"utilisation\">Util.</th>",
                runs[i].column->predicted ? "≈ " : "",
                counts_thousands(&runs[i], count) ? "kcycles"
                : counts_cycles(&runs[i])         ? "Cycles"
                                                  : "Time");
    tr_html(html, "</tr></thead><tbody>\n");
}

/* Ends the row of totals, and the table. */
static void close_table(const tr_network_view *runs, size_t count, tr_buffer *html) {
    for (size_t i = 0; i < count; i++) {
        cost sum = {0};
        for (const cJSON *layer = runs[i].layers->child; layer; layer = layer->next)
            add_layer(&sum, layer);
        sum.rescaled = 0;
        write_cost(&runs[i], count, &sum, NAN, "", html);
    }
    tr_html(html, "</tr>\n");
    tr_html_close_table(html);
}

typedef struct {
    const char *name;
    size_t layers;
    cost costs[TR_MACHINES_ABREAST];
} operator_row;

/* Returns how many rows it filled. Operators past the limit count only in the totals. */
static size_t sum_operators(const tr_network_view *runs, size_t count, operator_row *rows) {
    size_t row_count = 0;
    for (size_t i = 0; i < count; i++) {
        for (const cJSON *layer = runs[i].layers->child; layer; layer = layer->next) {
            const char *op = tr_json_get_text(layer, "op");
            size_t row = 0;
            while (row < row_count && strcmp(rows[row].name, op) != 0)
                row++;
            if (row == MOST_OPERATORS) continue;
            if (row == row_count) rows[row_count++] = (operator_row){.name = op};
            add_layer(&rows[row].costs[i], layer);
            rows[row].layers = TR_MAX(rows[row].layers, rows[row].costs[i].layers);
        }
    }
    return row_count;
}

void tr_write_network_operators(const tr_network_view *runs, size_t count, tr_buffer *html) {
    operator_row rows[MOST_OPERATORS];
    const size_t row_count = sum_operators(runs, count, rows);
    if (!row_count) return;
    double largest[TR_MACHINES_ABREAST] = {0};
    for (size_t row = 0; row < row_count; row++)
        for (size_t i = 0; i < count; i++)
            largest[i] = fmax(largest[i], rows[row].costs[i].share);
    open_table(runs, count,
               "<th rowspan=\"2\">Operator</th><th rowspan=\"2\" class=\"n\">Layers</th>", html);
    size_t layers = 0;
    for (size_t row = 0; row < row_count; row++) {
        tr_html(html, "<tr><th class=\"operator\">%s</th><td class=\"n\">%zu</td>", rows[row].name,
                rows[row].layers);
        for (size_t i = 0; i < count; i++)
            write_cost(&runs[i], count, &rows[row].costs[i], largest[i], "", html);
        tr_html(html, "</tr>\n");
        layers += rows[row].layers;
    }
    tr_html(html, "<tr class=\"total\"><th>Total</th><td class=\"n\">%zu</td>", layers);
    close_table(runs, count, html);
}

static const cJSON *find_layer(const cJSON *layers, const char *name) {
    const cJSON *layer = layers->child;
    while (layer && strcmp(tr_json_get_text(layer, "workload"), name) != 0)
        layer = layer->next;
    return layer;
}

/* A layer's name starts with its network's, which the page has already said. */
static const char *short_name(const char *name, const char *network) {
    const size_t length = strlen(network);
    return strncmp(name, network, length) == 0 && name[length] == '.' ? name + length + 1 : name;
}

static void write_layer(const tr_network_view *runs, size_t count, const cJSON *layer,
                        const double *largest, tr_buffer *html) {
    const char *name = tr_json_get_text(layer, "workload");
    const cJSON *own[TR_MACHINES_ABREAST];
    cost costs[TR_MACHINES_ABREAST] = {0}, all = {0};
    for (size_t i = 0; i < count; i++) {
        if (!(own[i] = find_layer(runs[i].layers, name))) continue;
        add_layer(&costs[i], own[i]);
        add_layer(&all, own[i]);
    }
    const tr_figure macs = tr_figure_count(tr_row_number(layer, "macs"));
    tr_html(html,
            "<tr><th title=\"%s\">%s</th><td class=\"operator\" title=\"%s MACs\n%s\">%s</td>",
            name, short_name(name, runs->result->name), macs.text, tr_json_get_text(layer, "shape"),
            tr_json_get_text(layer, "op"));
    if (count <= MOST_MACHINES_WITH_DETAILS)
        tr_html(html, "<td>%s</td><td class=\"n\">%s</td>",
                all.on_host == 0            ? "device"
                : all.on_host == all.layers ? "host"
                                            : "either",
                macs.text);
    for (size_t i = 0; i < count; i++)
        write_cost(&runs[i], count, &costs[i], largest[i], tr_json_get_text(own[i], "config"),
                   html);
    tr_html(html, "</tr>\n");
}

#define NAME_HEADINGS "<th rowspan=\"2\">Layer</th><th rowspan=\"2\">Operator</th>"
#define DETAIL_HEADINGS "<th rowspan=\"2\">Placed</th><th rowspan=\"2\" class=\"n\">MACs</th>"

size_t tr_write_network_layers(const tr_network_view *runs, size_t count, size_t most,
                               tr_buffer *html) {
    const cJSON *longest = runs->layers;
    double largest[TR_MACHINES_ABREAST] = {0};
    for (size_t i = 0; i < count; i++) {
        if (cJSON_GetArraySize(runs[i].layers) > cJSON_GetArraySize(longest))
            longest = runs[i].layers;
        for (const cJSON *layer = runs[i].layers->child; layer; layer = layer->next)
            largest[i] = fmax(largest[i], number_or_zero(layer, "time_share"));
    }
    if (!longest->child) return 0;
    const bool has_details = count <= MOST_MACHINES_WITH_DETAILS;
    open_table(runs, count, has_details ? NAME_HEADINGS DETAIL_HEADINGS : NAME_HEADINGS, html);
    size_t layers = 0;
    for (const cJSON *layer = longest->child; layer; layer = layer->next)
        if (layers++ < most) write_layer(runs, count, layer, largest, html);
    tr_html(html, "<tr class=\"total\"><th colspan=\"%u\">Total</th>", has_details ? 3U : 2U);
    if (has_details)
        tr_html(html, "<td class=\"n\">%s</td>",
                tr_figure_count(tr_row_number(runs->total, "macs")).text);
    close_table(runs, count, html);
    tr_html_limit(html, most, layers, "layers");
    return TR_MIN(layers, most);
}
