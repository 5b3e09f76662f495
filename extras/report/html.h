/* Markup and numbers for the page. */
#pragma once

#include "base/buffer.h"

/** Like printf, but every %s is escaped, so it stays text in HTML, in SVG and in a quoted
 * attribute; a very long one is cut. Also knows %zu, %u, %.Nf and %%. */
void tr_html(tr_buffer *html, const char *format, ...) TR_PRINTF(2);

typedef struct {
    char text[48];
} tr_figure;

/* Each gives a dash for what is not finite. */
/** "1,234,567". */
tr_figure tr_figure_count(double count);
/** Three significant digits, or all before the point. */
tr_figure tr_figure_decimal(double value);
/** "12.5%" for 0.125. */
tr_figure tr_figure_percent(double share);
/** "1.25 ms". */
tr_figure tr_figure_seconds(double seconds);
/** "1.5M". */
tr_figure tr_figure_short(double value);
/** "48 KiB". */
tr_figure tr_figure_bytes(double bytes);

static inline const char *tr_plural(size_t count) {
    return count == 1 ? "" : "s";
}

enum { TR_COLOUR_COUNT = 8, TR_GREY = TR_COLOUR_COUNT };

/** Appends markup that is escaped already, and frees it. */
void tr_html_take(tr_buffer *html, tr_buffer *markup);

/** The sections so far, and the links to them. Start from {0}. */
typedef struct {
    tr_buffer links, sections;
} tr_page;

/** Adds a section and its link unless `body` is empty. Frees `body`. */
void tr_page_add(tr_page *page, const char *id, const char *title, tr_buffer *body);

/** `share` is from 0 to 1. */
void tr_html_bar(tr_buffer *html, double share, uint32_t colour);
void tr_html_key(tr_buffer *html, const char *shape, uint32_t colour, const char *name);
/** `headings` are joined by '|'. One that starts with '>' is over numbers. */
void tr_html_open_table(tr_buffer *html, const char *headings);
void tr_html_close_table(tr_buffer *html);
/** Says so if fewer than `total` were shown. */
void tr_html_limit(tr_buffer *html, size_t shown, size_t total, const char *what);
