/* The tables of a network's page. */
#pragma once

#include "extras/report/report_data.h"

/** One network on one machine. */
typedef struct {
    const cJSON *total, *layers;
    const tr_report_result *result;
    const tr_report_column *column;
} tr_network_view;

/** Each writes one table, with a column for each run. There are at most TR_MACHINES_ABREAST. */
void tr_write_network_operators(const tr_network_view *runs, size_t count, tr_buffer *html);
/** Shows at most `most` layers, and returns how many it showed. */
size_t tr_write_network_layers(const tr_network_view *runs, size_t count, size_t most,
                               tr_buffer *html);
