/* The parts that all tables with a column for each machine have in common. */
#pragma once

#include "extras/report/html.h"
#include "extras/report/report_data.h"

/** So many machines fit side by side in a window of 1,300 pixels. */
enum { TR_MACHINES_ABREAST = 6 };

/** How many of `count` machines each table gets, so that the tables are about equally wide. */
size_t tr_machines_per_table(size_t count);
/** The heading over a machine's `span` columns. `variant` may be "". */
void tr_html_machine(tr_buffer *html, const tr_report_column *column, const char *variant,
                     uint32_t span);
/** A cell with a percentage over a bar, which is full at `largest`. */
void tr_html_share(tr_buffer *html, double share, double largest, const tr_report_column *column);
/** A cell with a machine's speed as a multiple of another's. */
void tr_html_speed(tr_buffer *html, double seconds, double other_seconds, uint32_t span);
