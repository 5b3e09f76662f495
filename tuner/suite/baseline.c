#include "tuner/suite/baseline.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/csv.h"
#include "base/json.h"
#include "base/text.h"
#include "tuner/record/log_reader.h"

enum { MAX_FILE_BYTES = 256 << 20 };

typedef enum { WORKLOAD, DEVICE, CYCLES, SECONDS, CORRECT, KEY_COUNT } key_id;
static const char *const keys[KEY_COUNT] = {"workload", "device", "cycles", "seconds", "correct"};

static tr_status read_time(const char *text, const char *what, double *value, tr_error *err) {
    char *end;
    *value = strtod(text, &end);
    if (!*text || (!*end && *value > 0 && isfinite(*value))) return TR_OK;
    return TR_FAIL(err, TR_ERR_INPUT, "%s must be a number above 0, not \"%.40s\"", what, text);
}

/* A value that is missing is "". */
static tr_status add_row(tr_baseline *baseline, const char *const values[KEY_COUNT],
                         tr_error *err) {
    if (tr_text_same_name(values[CORRECT], "false") || strcmp(values[CORRECT], "0") == 0)
        return TR_OK;
    if (!*values[WORKLOAD] || (!*values[CYCLES] && !*values[SECONDS]))
        return TR_FAIL(err, TR_ERR_INPUT,
                       "a baseline's row needs a workload, and cycles or seconds");
    tr_baseline_row row = {0};
    int64_t cycles = 0;
    if (*values[CYCLES])
        TR_TRY(tr_text_integer(values[CYCLES], keys[CYCLES], 1, INT64_MAX, &cycles, err));
    TR_TRY(read_time(values[SECONDS], keys[SECONDS], &row.seconds, err));
    row.cycles = (uint64_t)cycles;
    snprintf(row.workload, sizeof row.workload, "%s", values[WORKLOAD]);
    snprintf(row.device, sizeof row.device, "%s", values[DEVICE]);
    tr_buffer_append(&baseline->rows, &row, sizeof row);
    return tr_buffer_status(&baseline->rows, err);
}

static tr_status add_object(tr_baseline *baseline, const cJSON *object, tr_error *err) {
    const cJSON *best = tr_json_get(object, "best"); /* A line of `tune`. */
    if (cJSON_IsNull(best)) return TR_OK;
    tr_buffer texts[KEY_COUNT] = {0};
    const char *values[KEY_COUNT];
    for (key_id key = 0; key < KEY_COUNT; key++) {
        const cJSON *value = tr_json_get(best ? best : object, keys[key]);
        if (value && !cJSON_IsNull(value)) tr_json_scalar_text(&texts[key], value);
        values[key] = tr_buffer_text(&texts[key]);
    }
    const tr_status status = add_row(baseline, values, err);
    for (key_id key = 0; key < KEY_COUNT; key++)
        tr_buffer_free(&texts[key]);
    return status;
}

/* Objects or arrays of them, one after another, on one line each or pretty-printed. */
static tr_status read_json(tr_baseline *baseline, const char *text, const char *path,
                           tr_error *err) {
    size_t line = 1;
    for (const char *counted = text, *end; *(text += strspn(text, " \t\n")); text = end) {
        cJSON *value = cJSON_ParseWithOpts(text, &end, false);
        tr_status status = value ? TR_OK : TR_FAIL(err, TR_ERR_INPUT, "not valid JSON");
        for (; counted < (value ? text : end); counted++)
            line += *counted == '\n';
        for (const cJSON *row = value && cJSON_IsArray(value) ? value->child : value;
             row && !status; row = row->next)
            status = add_object(baseline, row, err);
        cJSON_Delete(value);
        TR_TRY_AT(status, err, "%s:%zu", path, line);
    }
    return TR_OK;
}

typedef struct {
    tr_baseline *baseline;
    size_t columns[KEY_COUNT]; /* Each key's column plus one; 0 if it has none. */
} csv_reader;

static tr_status read_csv_row(void *context, const tr_csv_row *row, tr_error *err) {
    csv_reader *self = context;
    const char *values[KEY_COUNT];
    for (key_id key = 0; key < KEY_COUNT; key++)
        values[key] = self->columns[key] - 1 < row->count
                          ? tr_csv_plain_text(row->cells[self->columns[key] - 1])
                          : "";
    if (self->columns[WORKLOAD] && !tr_text_same_name(values[WORKLOAD], keys[WORKLOAD]))
        return add_row(self->baseline, values, err);
    memset(self->columns, 0, sizeof self->columns);
    for (size_t i = 0; i < row->count; i++)
        for (key_id key = 0; key < KEY_COUNT; key++)
            if (tr_text_same_name(row->cells[i], keys[key])) self->columns[key] = i + 1;
    return TR_OK;
}

static tr_status read_csv(tr_baseline *baseline, const char *text, const char *path,
                          tr_error *err) {
    for (const char *delimiter = ",;\t"; *delimiter && baseline->rows.size == 0; delimiter++) {
        csv_reader reader = {.baseline = baseline};
        const tr_status status =
            tr_csv_parse(text, path, 1, *delimiter, read_csv_row, &reader, err);
        if (reader.columns[WORKLOAD]) return status;
    }
    return TR_OK;
}

static tr_status read_record(void *context, const tr_log_line *line, tr_error *err) {
    const tr_record *record = line->record;
    if (!record || record->error_number || !*record->name) return TR_OK;
    tr_baseline *baseline = context;
    tr_baseline_row row = {.cycles = record->cycles, .seconds = record->seconds};
    char model[160];
    tr_record_model(record, model, sizeof model);
    snprintf(row.workload, sizeof row.workload, "%s", record->name);
    sscanf(model, "tilerig-%31[^_]", row.device);
    tr_buffer_append(&baseline->rows, &row, sizeof row);
    return tr_buffer_status(&baseline->rows, err);
}

static tr_status read_any(tr_baseline *baseline, const tr_buffer *file, const char *path,
                          tr_error *err) {
    const char *text = tr_buffer_text(file), first = text[strspn(text, " \t\n")];
    if (tr_log_recognise(text))
        return tr_log_read_text(path, file,
                                &(tr_log_scan){.visit = read_record, .context = baseline}, err);
    return (first == '{' || first == '[' ? read_json : read_csv)(baseline, text, path, err);
}

tr_status tr_baseline_read(const char *path, tr_baseline *baseline, tr_error *err) {
    tr_buffer file = {0};
    tr_status status = tr_text_read(path, MAX_FILE_BYTES, &file, err);
    if (!status) status = read_any(baseline, &file, path, err);
    tr_buffer_free(&file);
    if (status || baseline->rows.size) return status;
    return TR_FAIL(err, TR_ERR_INPUT,
                   "%s holds no results; write it with `tilerig run WORKLOAD --json > FILE`", path);
}

const tr_baseline_row *tr_baseline_take(tr_baseline *baseline, const char *workload,
                                        const char *device) {
    tr_baseline_row *rows = TR_ITEMS(baseline->rows, tr_baseline_row), *chosen = NULL;
    uint32_t best_fit = 0;
    for (size_t i = 0; i < TR_LENGTH(baseline->rows, tr_baseline_row); i++) {
        if (strcmp(rows[i].workload, workload) != 0) continue;
        const uint32_t fit = 1U + !rows[i].taken + (strcmp(rows[i].device, device) == 0 ? 2 : 0);
        if (fit <= best_fit) continue;
        best_fit = fit;
        chosen = &rows[i];
    }
    if (chosen && strcmp(chosen->device, device) == 0) chosen->taken = true;
    return chosen;
}

double tr_baseline_slowdown(const tr_baseline_row *row, uint64_t cycles, double seconds) {
    const bool counted = row->cycles && cycles;
    const double before = counted ? (double)row->cycles : row->seconds;
    return 100 * ((counted ? (double)cycles : seconds) - before) / before;
}

void tr_baseline_free(tr_baseline *baseline) {
    tr_buffer_free(&baseline->rows);
}
