#include "extras/report/columns.h"

#include <math.h>

#include "base/text.h"

size_t tr_machines_per_table(size_t count) {
    const size_t tables = (count + TR_MACHINES_ABREAST - 1) / TR_MACHINES_ABREAST;
    return tables ? (count + tables - 1) / tables : 1;
}

/* A name such as "LOG_BLOCK=5,CLOCK_MHZ=200" may wrap after its commas. */
static void write_breakable(tr_buffer *html, const char *name) {
    tr_buffer copy = {0};
    tr_buffer_printf(&copy, "%s", name);
    for (char *rest = copy.data, *part; (part = tr_text_split(&rest, ','));) {
        tr_html(html, "%s", part);
        if (rest) tr_html(html, ",<wbr>");
    }
    html->failed |= copy.failed;
    tr_buffer_free(&copy);
}

void tr_html_machine(tr_buffer *html, const tr_report_column *column, const char *variant,
                     uint32_t span) {
    tr_html(html, "<th colspan=\"%u\" class=\"first device\" title=\"%s\">", span,
            column->hardware);
    write_breakable(html, column->heading);
    tr_html(html, "<small>%s%s%s</small></th>", column->detail,
            *column->detail && *variant ? ", " : "", variant);
}

void tr_html_share(tr_buffer *html, double share, double largest, const tr_report_column *column) {
    tr_html(html, "<td class=\"n share\">%s", tr_figure_percent(share).text);
    if (share > 0 && isfinite(largest)) tr_html_bar(html, share / largest, column->colour);
    tr_html(html, "</td>");
}

void tr_html_speed(tr_buffer *html, double seconds, double other_seconds, uint32_t span) {
    const double speed = other_seconds / seconds;
    const bool is_known = speed > 0 && isfinite(speed);
    tr_html(html, "<td colspan=\"%u\" class=\"n first\">%s%s</td>", span,
            tr_figure_decimal(is_known ? speed : NAN).text, is_known ? "×" : "");
}
