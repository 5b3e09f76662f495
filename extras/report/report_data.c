#include "extras/report/report_data.h"

#include <stdlib.h>
#include <string.h>

const char *tr_report_intern(tr_report_data *data, const char *text) {
    char **slot = tr_map_put(&data->strings, text, strlen(text) + 1, sizeof *slot);
    if (slot && !*slot) *slot = strdup(text);
    if (slot && *slot) return *slot;
    data->out_of_memory = true;
    return "";
}

const char *tr_report_intern_buffer(tr_report_data *data, tr_buffer *text) {
    const char *kept = tr_report_intern(data, tr_buffer_text(text));
    data->out_of_memory |= text->failed;
    tr_buffer_free(text);
    return kept;
}

bool tr_has_roof(const tr_report_result *result) {
    const tr_breakdown *breakdown = &result->breakdown;
    return breakdown->cycles > 0 &&
           breakdown->multipliers * breakdown->bound.bytes_per_cycle * breakdown->hertz > 0;
}

const tr_report_column *tr_report_column_at(const tr_report_data *data, size_t column) {
    return TR_ITEMS(data->columns, tr_report_column) + column;
}

void tr_report_data_free(tr_report_data *data) {
    TR_EACH (tr_curve, curve, data->curves)
        tr_buffer_free(&curve->trials);
    TR_EACH (char *, string, data->strings.values)
        free(*string);
    for (tr_study_kind kind = 0; kind < TR_STUDY_COUNT; kind++) {
        TR_EACH (tr_study_row, each, data->studies[kind])
            cJSON_Delete(each->row);
        tr_buffer_free(&data->studies[kind]);
    }
    TR_EACH (tr_report_network, network, data->networks) {
        cJSON_Delete(network->total);
        cJSON_Delete(network->layers);
    }
    cJSON_Delete(data->loose_layers);
    tr_buffer *const buffers[] = {&data->networks, &data->inputs,    &data->results, &data->columns,
                                  &data->curves,   &data->timelines, &data->unplaced};
    tr_map *const maps[] = {&data->strings, &data->curve_numbers, &data->setups, &data->causes,
                            &data->seen_trials};
    for (size_t i = 0; i < TR_COUNT(buffers); i++)
        tr_buffer_free(buffers[i]);
    for (size_t i = 0; i < TR_COUNT(maps); i++)
        tr_map_free(maps[i]);
}
