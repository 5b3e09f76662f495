#include "extras/report/html.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/decimal.h"
#include "base/text.h"

enum { MOST_CHARACTERS = 600 };

static void escape(tr_buffer *html, const char *text) {
    for (uint32_t count = 0; *text && count < MOST_CHARACTERS; count++) {
        const char *start = text;
        const uint32_t character = tr_text_next_character(&text);
        if (character == 0xFFFD || (character < ' ' && character != '\n' && character != '\t'))
            tr_buffer_printf(html, "&#65533;");
        else if (character < 0x7F && strchr("<>&\"'", (int)character))
            tr_buffer_printf(html, "&#%u;", character);
        else
            tr_buffer_append(html, start, (size_t)(text - start));
    }
    if (*text) tr_buffer_printf(html, "…");
}

void tr_html(tr_buffer *html, const char *format, ...) {
    va_list values;
    va_start(values, format);
    for (const char *mark; (mark = strchr(format, '%'));) {
        tr_buffer_append(html, format, (size_t)(mark - format));
        format = mark + 2;
        switch (mark[1]) {
        case 's': escape(html, va_arg(values, const char *)); break;
        case 'u': tr_buffer_printf(html, "%u", va_arg(values, unsigned)); break;
        case 'z':
            tr_buffer_printf(html, "%zu", va_arg(values, size_t));
            format++;
            break;
        case '.':
            tr_buffer_printf(html, "%.*f", mark[2] - '0', va_arg(values, double));
            format += 2;
            break;
        default: tr_buffer_append(html, "%", 1);
        }
    }
    va_end(values);
    tr_buffer_append(html, format, strlen(format));
}

tr_figure tr_figure_count(double count) {
    tr_figure figure = {"–"};
    if (!isfinite(count)) return figure;
    if (count < 0 || count >= 1e18)
        snprintf(figure.text, sizeof figure.text, "%g", count);
    else
        snprintf(figure.text, sizeof figure.text, "%s",
                 tr_format_count((uint64_t)rint(count)).text);
    return figure;
}

tr_figure tr_figure_decimal(double value) {
    if (!(value > 0 && value < 99.95)) return tr_figure_count(value);
    tr_figure figure;
    snprintf(figure.text, sizeof figure.text, "%#.3g", value);
    return figure;
}

tr_figure tr_figure_percent(double share) {
    tr_figure figure = {"–"};
    const int decimals = share >= 0.9995 ? 0 : 1;
    if (fabs(share) < 1e9)
        snprintf(figure.text, sizeof figure.text, "%.*f%%", decimals, 100 * share);
    return figure;
}

static tr_figure in_units(double value, double step, const char *const units[4]) {
    tr_figure figure = {"–"};
    if (!isfinite(value)) return figure;
    size_t unit = 0;
    for (; unit < 3 && value >= step * 0.9999; unit++)
        value /= step;
    snprintf(figure.text, sizeof figure.text, "%.4g%s", value, units[unit]);
    return figure;
}

tr_figure tr_figure_seconds(double seconds) {
    if (seconds == 0) return (tr_figure){"0"};
    return in_units(seconds * 1e9, 1000, (const char *const[]){" ns", " µs", " ms", " s"});
}

tr_figure tr_figure_short(double value) {
    return in_units(value, 1000, (const char *const[]){"", "k", "M", "G"});
}

tr_figure tr_figure_bytes(double bytes) {
    return in_units(bytes, 1024, (const char *const[]){" B", " KiB", " MiB", " GiB"});
}

void tr_html_take(tr_buffer *html, tr_buffer *markup) {
    if (markup->size) tr_buffer_append(html, markup->data, markup->size);
    html->failed |= markup->failed;
    tr_buffer_free(markup);
}

void tr_page_add(tr_page *page, const char *id, const char *title, tr_buffer *body) {
    const bool is_shown = body->size > 0;
    if (is_shown) {
        tr_html(&page->links, "<a href=\"#%s\">%s</a>", id, title);
        tr_html(&page->sections, "<section id=\"%s\"><h2>%s</h2>\n", id, title);
    }
    tr_html_take(&page->sections, body);
    if (is_shown) tr_html(&page->sections, "</section>\n");
}

void tr_html_bar(tr_buffer *html, double share, uint32_t colour) {
    tr_html(html, "<div class=\"bar\"><i class=\"c%u\" style=\"width:%.1f%%\"></i></div>", colour,
            100 * fmin(1, fmax(0, share)));
}

void tr_html_key(tr_buffer *html, const char *shape, uint32_t colour, const char *name) {
    tr_html(html, "<span><i class=\"%s c%u\"></i>%s</span>", shape, colour, name);
}

void tr_html_open_table(tr_buffer *html, const char *headings) {
    tr_html(html, "<div class=\"scroll\"><table><thead><tr>");
    while (*headings) {
        const bool numeric = *headings == '>';
        const size_t length = strcspn(headings, "|");
        tr_buffer_printf(html, "<th%s>%.*s</th>", numeric ? " class=\"n\"" : "",
                         (int)(length - numeric), headings + numeric);
        headings += length + (headings[length] != '\0');
    }
    tr_html(html, "</tr></thead><tbody>\n");
}

void tr_html_close_table(tr_buffer *html) {
    tr_html(html, "</tbody></table></div>\n");
}

void tr_html_limit(tr_buffer *html, size_t shown, size_t total, const char *what) {
    if (shown < total)
        tr_html(html, "<p class=\"note\">Showing %s of %s %s.</p>\n",
                tr_figure_count((double)shown).text, tr_figure_count((double)total).text, what);
}
