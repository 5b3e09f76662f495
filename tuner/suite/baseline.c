#include "tuner/suite/baseline.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/csv.h"
#include "base/json.h"
#include "base/text.h"
#include "driver/backend/device.h"
#include "driver/workload/keys.h"
#include "tuner/record/log_reader.h"

enum { MAX_FILE_BYTES = 256 << 20 };

typedef enum {
    WORKLOAD,
    DEVICE,
    CYCLES,
    SECONDS,
    CORRECT,
    SHAPE,
    MACS,
    FINGERPRINT,
    PORTABLE,
    KEY_COUNT
} key_id;
static const char *const keys[KEY_COUNT] = {"workload", "device",      "cycles",
                                            "seconds",  "correct",     "shape",
                                            "macs",     "fingerprint", "portable"};

static uint64_t hash_shape(const tr_workload *workload) {
    return tr_hash_text(TR_HASH_START, tr_workload_format(workload).text);
}

/* A user's own column of this name may hold anything. */
static uint64_t read_shape(const char *text) {
    tr_workload workload;
    return *text && tr_workload_parse(text, &workload, NULL) == TR_OK ? hash_shape(&workload) : 0;
}

static bool says(const char *text, bool truth) {
    return tr_text_same_name(text, truth ? "true" : "false") ||
           strcmp(text, truth ? "1" : "0") == 0;
}

static tr_status read_time(const char *text, const char *what, double *value, tr_error *err) {
    char *end;
    *value = strtod(text, &end);
    if (!*text || (!*end && *value > 0 && isfinite(*value))) return TR_OK;
    return TR_FAIL(err, TR_ERR_INPUT, "%s must be a number above 0, not \"%.40s\"", what, text);
}

/* A value that is missing is "". */
static tr_status add_row(tr_baseline *baseline, const char *const values[KEY_COUNT],
                         tr_error *err) {
    if (says(values[CORRECT], false)) return TR_OK;
    if (!*values[WORKLOAD] || (!*values[CYCLES] && !*values[SECONDS]))
        return TR_FAIL(err, TR_ERR_INPUT,
                       "a baseline's row needs a workload, and cycles or seconds");
    tr_baseline_row row = {.shape = read_shape(values[SHAPE]),
                           .macs = strtod(values[MACS], NULL),
                           .mode = says(values[PORTABLE], true)    ? TR_MODE_PORTABLE
                                   : says(values[PORTABLE], false) ? TR_MODE_FULL
                                                                   : TR_MODE_UNSAID};
    int64_t cycles = 0;
    if (*values[CYCLES])
        TR_TRY(tr_text_integer(values[CYCLES], keys[CYCLES], 1, INT64_MAX, &cycles, err));
    TR_TRY(read_time(values[SECONDS], keys[SECONDS], &row.seconds, err));
    row.cycles = (uint64_t)cycles;
    snprintf(row.workload, sizeof row.workload, "%s", values[WORKLOAD]);
    snprintf(row.device, sizeof row.device, "%s", values[DEVICE]);
    snprintf(row.fingerprint.text, sizeof row.fingerprint.text, "%s", values[FINGERPRINT]);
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
    bool has_rows, saw_time;   /* The latter in any row that might have been the header. */
} csv_reader;

static bool has_time(const csv_reader *self) {
    return self->columns[CYCLES] || self->columns[SECONDS];
}

static tr_status read_csv_row(void *context, const tr_csv_row *row, tr_error *err) {
    csv_reader *self = context;
    const char *values[KEY_COUNT];
    for (key_id key = 0; key < KEY_COUNT; key++)
        values[key] = self->columns[key] - 1 < row->count
                          ? tr_csv_plain_text(row->cells[self->columns[key] - 1])
                          : "";
    self->has_rows = true;
    if (self->columns[WORKLOAD] && !tr_text_same_name(values[WORKLOAD], keys[WORKLOAD]))
        return has_time(self) ? add_row(self->baseline, values, err) : TR_OK;
    memset(self->columns, 0, sizeof self->columns);
    for (size_t i = 0; i < row->count; i++)
        for (key_id key = 0; key < KEY_COUNT; key++)
            if (tr_text_same_name(row->cells[i], keys[key])) self->columns[key] = i + 1;
    self->saw_time |= has_time(self);
    return TR_OK;
}

static tr_status read_csv(tr_baseline *baseline, const char *text, const char *path,
                          tr_error *err) {
    bool has_rows = false, saw_time = false, saw_workload = false;
    for (const char *delimiter = ",;\t"; *delimiter; delimiter++) {
        csv_reader reader = {.baseline = baseline};
        const tr_status status =
            tr_csv_parse(text, path, 1, *delimiter, read_csv_row, &reader, err);
        if (baseline->rows.size || (reader.columns[WORKLOAD] && has_time(&reader))) return status;
        has_rows |= reader.has_rows;
        saw_time |= reader.saw_time;
        saw_workload |= reader.columns[WORKLOAD] != 0;
    }
    if (!has_rows) return TR_OK;
    return TR_FAIL(err, TR_ERR_INPUT, "%s lacks the column %s", path,
                   saw_workload ? "\"cycles\" or \"seconds\""
                   : saw_time   ? "\"workload\""
                                : "\"workload\", and \"cycles\" or \"seconds\"");
}

static tr_status read_record(void *context, const tr_log_line *line, tr_error *err) {
    const tr_record *record = line->record;
    if (!record || record->error_number || !*record->name) return TR_OK;
    tr_baseline *baseline = context;
    tr_baseline_row row = {.shape = read_shape(record->workload),
                           .mode = record->portable ? TR_MODE_PORTABLE : TR_MODE_FULL,
                           .cycles = record->cycles,
                           .seconds = record->seconds,
                           .logged = true};
    char model[160];
    tr_record_model(record, model, sizeof model);
    snprintf(row.workload, sizeof row.workload, "%s", record->name);
    snprintf(row.fingerprint.text, sizeof row.fingerprint.text, "%s", record->fingerprint);
    if (sscanf(model, "tilerig-%31[^_]", row.device) != 1)
        snprintf(row.device, sizeof row.device, "%s", record->tvm_device);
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

bool tr_baseline_names(const tr_baseline *baseline, const char *workload) {
    for (size_t i = 0; i < TR_LENGTH(baseline->rows, tr_baseline_row); i++)
        if (strcmp(TR_ITEMS(baseline->rows, tr_baseline_row)[i].workload, workload) == 0)
            return true;
    return false;
}

tr_baseline_mismatch tr_baseline_compare(const tr_baseline_row *row, const tr_task *task) {
    const tr_workload *workload = &task->workload;
    const tr_target *target = &task->target;
    return (tr_baseline_mismatch){
        .shape = row->shape ? row->shape != hash_shape(workload)
                            : row->macs > 0 && row->macs != (double)workload->op->macs(workload),
        .hardware = *row->fingerprint.text &&
                    strcmp(row->fingerprint.text, tr_hash_format(target->fingerprint).text) != 0,
        .mode = row->mode == (target->portable ? TR_MODE_FULL : TR_MODE_PORTABLE),
        .device = strcmp(row->device, target->board) != 0};
}

static bool is_nearer(const tr_baseline_row *row, const tr_baseline_row *other,
                      const tr_task *task) {
    const tr_baseline_mismatch a = tr_baseline_compare(row, task),
                               b = tr_baseline_compare(other, task);
    const int order = memcmp(&a, &b, sizeof a);
    if (order != 0) return order < 0;
    if (row->logged) return tr_baseline_slowdown(other, row->cycles, row->seconds) < 0;
    return other->taken && !row->taken;
}

/* Accelerators can stand in for each other, but not for a processor. A board's name is no device's.
 */
static bool is_same_kind(const tr_baseline_row *row, const tr_target *target) {
    const tr_backend *backend;
    return tr_backend_find(row->device, &backend, NULL) == TR_OK
               ? backend == target->backend
               : !*row->device || tr_target_is_accelerator(target);
}

const tr_baseline_row *tr_baseline_take(tr_baseline *baseline, const tr_task *task) {
    tr_baseline_row *rows = TR_ITEMS(baseline->rows, tr_baseline_row), *chosen = NULL;
    for (size_t i = 0; i < TR_LENGTH(baseline->rows, tr_baseline_row); i++)
        if (strcmp(rows[i].workload, task->workload.name) == 0 &&
            is_same_kind(&rows[i], &task->target) && (!chosen || is_nearer(&rows[i], chosen, task)))
            chosen = &rows[i];
    if (chosen && strcmp(chosen->device, task->target.board) == 0) chosen->taken = true;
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
