#include "cli/common/totals.h"

#include <math.h>

#include "base/decimal.h"
#include "base/map.h"

/* A sum is NaN once a row has lacked its key. */
typedef struct {
    const cJSON *first;
    double layers, measure, sums[CLI_MAX_TOTALLED], rates[CLI_MAX_TOTALLED];
    bool is_measured; /* Whether any row has the measure's key, even if with null. */
    bool is_incomplete;
} group;

/* A row that was read from CSV has its numbers as text. */
static double number_at(const cJSON *row, const char *key) {
    const cJSON *value = cli_row_value(row, key);
    return cJSON_IsString(value) ? tr_decimal_read(value->valuestring)
                                 : cJSON_GetNumberValue(value);
}

static double repeat_of(const cJSON *row) {
    return fmax(number_at(row, "repeat"), 1);
}

static group *group_of(const cli_totals *totals, const cJSON *row, tr_map *groups) {
    tr_buffer key = {0};
    tr_buffer_append(&key, "", 1);
    for (size_t i = 0; i < CLI_MAX_TOTALLED && totals->groups[i]; i++)
        tr_buffer_printf(&key, "%s\n", tr_json_get_text(row, totals->groups[i]));
    group *found = key.failed ? NULL : tr_map_put(groups, key.data, key.size, sizeof *found);
    tr_buffer_free(&key);
    return found;
}

static void count_row(const cli_totals *totals, const cJSON *row, group *sum) {
    const double repeat = repeat_of(row), measure = repeat * number_at(row, totals->measure);
    if (!sum->first) sum->first = row;
    sum->layers += repeat;
    sum->is_measured |= cli_row_value(row, totals->measure) != NULL;
    sum->is_incomplete |= isnan(measure);
    if (isnan(measure)) return;
    sum->measure += measure;
    for (size_t i = 0; i < CLI_MAX_TOTALLED; i++) {
        if (totals->sums[i]) sum->sums[i] += repeat * number_at(row, totals->sums[i]);
        if (totals->rates[i]) sum->rates[i] += measure * number_at(row, totals->rates[i]);
    }
}

static void add_if_known(cJSON *row, const char *key, double value) {
    if (key && isfinite(value)) cJSON_AddNumberToObject(row, key, value);
}

static cJSON *make_total(const cli_totals *totals, const group *sum) {
    cJSON *row = cJSON_CreateObject();
    cJSON_AddStringToObject(row, totals->name, "total");
    for (size_t i = 0; i < CLI_MAX_TOTALLED && totals->groups[i]; i++)
        cJSON_AddStringToObject(row, totals->groups[i],
                                tr_json_get_text(sum->first, totals->groups[i]));
    if (sum->is_incomplete) {
        cJSON_AddStringToObject(row, totals->measure, "incomplete");
        return row;
    }
    cJSON_AddNumberToObject(row, totals->measure, sum->measure);
    for (size_t i = 0; i < CLI_MAX_TOTALLED; i++) {
        add_if_known(row, totals->sums[i], sum->sums[i]);
        add_if_known(row, totals->rates[i], sum->rates[i] / sum->measure);
    }
    if (totals->complete) totals->complete(row);
    return row;
}

void cli_report_add_totals(cli_report *report, const cli_totals *totals) {
    tr_map groups = {0};
    bool has_repeats = false;
    cJSON *row;
    cJSON_ArrayForEach(row, report->rows) {
        group *sum = group_of(totals, row, &groups);
        if (sum) count_row(totals, row, sum);
        has_repeats |= repeat_of(row) > 1;
    }
    cJSON_ArrayForEach(row, report->rows) {
        const group *sum = group_of(totals, row, &groups);
        if (sum && sum->layers > 1)
            add_if_known(row, "share",
                         repeat_of(row) * number_at(row, totals->measure) / sum->measure);
        if (has_repeats && !tr_json_get(row, "repeat")) tr_json_add_count(row, "repeat", 1);
    }
    TR_EACH (const group, sum, groups.values)
        if (sum->layers > 1 && sum->is_measured)
            cJSON_AddItemToArray(report->rows, make_total(totals, sum));
    tr_map_free(&groups);
}
