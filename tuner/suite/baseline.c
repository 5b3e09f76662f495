#include "tuner/suite/baseline.h"

#include <math.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/decimal.h"
#include "base/json_keys.h"
#include "base/text.h"
#include "driver/backend/device.h"
#include "driver/workload/keys.h"
#include "tuner/record/log_reader.h"
#include "tuner/suite/rows.h"

enum { MAX_FILE_BYTES = 256 << 20 };

static uint64_t hash_shape(const tr_workload *workload) {
    return tr_hash_text(TR_HASH_START, tr_workload_format(workload).text);
}

/* A user's own column of this name may hold anything. */
static uint64_t read_shape(const char *text) {
    tr_workload workload;
    return *text && tr_workload_parse(text, &workload, NULL) == TR_OK ? hash_shape(&workload) : 0;
}

static tr_status read_measure(const cJSON *object, const char *key, double *value, tr_error *err) {
    const cJSON *given = tr_json_get(object, key);
    *value = given && !cJSON_IsNull(given) ? tr_row_number(object, key) : 0;
    if (!given || cJSON_IsNull(given) || (*value > 0 && *value < 0x1p63)) return TR_OK;
    tr_buffer text = {0};
    tr_json_scalar_text(&text, given);
    tr_error_set(err, "%s must be a number above 0, not \"%.40s\"%s", key, tr_buffer_text(&text),
                 tr_decimal_advice(tr_buffer_text(&text)));
    tr_buffer_free(&text);
    return TR_ERR_INPUT;
}

tr_status tr_baseline_read_row(const cJSON *object, tr_baseline_row *row, tr_error *err) {
    const char *run_config = tr_json_get_text(object, "run_config");
    double cycles;
    *row =
        (tr_baseline_row){.shape = read_shape(tr_json_get_text(object, "shape")),
                          .run_config = *run_config ? tr_hash_text(TR_HASH_START, run_config) : 0,
                          .macs = fmax(tr_row_number(object, "macs"), 0),
                          .mode = tr_row_says(object, "portable", true)    ? TR_MODE_PORTABLE
                                  : tr_row_says(object, "portable", false) ? TR_MODE_FULL
                                                                           : TR_MODE_UNSAID};
    snprintf(row->workload, sizeof row->workload, "%s", tr_json_get_text(object, "workload"));
    snprintf(row->device, sizeof row->device, "%s", tr_json_get_text(object, "device"));
    snprintf(row->fingerprint.text, sizeof row->fingerprint.text, "%s",
             tr_json_get_text(object, "fingerprint"));
    if (tr_row_says(object, "correct", false)) return TR_OK;
    TR_TRY(tr_row_check_counts(object, err));
    TR_TRY(read_measure(object, "cycles", &cycles, err));
    TR_TRY(read_measure(object, "seconds", &row->seconds, err));
    row->cycles = (uint64_t)ceil(cycles);
    if (*row->workload && (row->cycles || row->seconds > 0)) return TR_OK;
    return TR_FAIL(err, TR_ERR_INPUT,
                   "a result needs a workload, and the column \"cycles\" or \"seconds\"");
}

tr_status tr_baseline_settle_keys(cJSON *first, tr_error *err) {
    static const char *const keys[] = {"workload",    "device",     "cycles", "seconds",
                                       "correct",     "shape",      "macs",   "portable",
                                       "fingerprint", "run_config", NULL};
    return tr_json_settle_keys(NULL, first, keys, err);
}

static tr_status add_row(void *context, const cJSON *object, tr_error *err) {
    tr_baseline *baseline = context;
    TR_TRY(tr_baseline_settle_keys(object->child, err));
    const cJSON *best = tr_json_get(object, "best"); /* A line of `tune`. */
    tr_baseline_row row;
    if (cJSON_IsNull(best)) return TR_OK;
    TR_TRY(tr_baseline_read_row(best ? best : object, &row, err));
    if (row.cycles || row.seconds > 0) tr_buffer_append(&baseline->rows, &row, sizeof row);
    return tr_buffer_status(&baseline->rows, err);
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

typedef struct {
    uint64_t run_config; /* 0 stands for every one. */
    char workload[sizeof(tr_baseline_row){0}.workload];
} chain_key;

static size_t make_key(const char *workload, uint64_t run_config, chain_key *key) {
    key->run_config = run_config;
    snprintf(key->workload, sizeof key->workload, "%s", workload);
    return offsetof(chain_key, workload) + strlen(key->workload);
}

/* Puts the row at the front of its workload's chain, or of its run config's. */
static tr_status link_row(tr_baseline *baseline, tr_baseline_row *row, bool by_run_config,
                          tr_error *err) {
    chain_key key;
    size_t chain;
    const size_t size = make_key(row->workload, by_run_config ? row->run_config : 0, &key);
    TR_TRY(tr_map_number(&baseline->chains, &key, size, &chain, err));
    if (chain == TR_LENGTH(baseline->firsts, void *) &&
        !tr_buffer_extend(&baseline->firsts, sizeof(void *)))
        return TR_NO_MEMORY(err);
    void **first = &TR_ITEMS(baseline->firsts, void *)[chain];
    row->next[by_run_config] = *first;
    *first = row;
    return TR_OK;
}

static tr_status link_rows(tr_baseline *baseline, tr_error *err) {
    for (size_t i = TR_LENGTH(baseline->rows, tr_baseline_row); i-- > 0;) {
        tr_baseline_row *row = &TR_ITEMS(baseline->rows, tr_baseline_row)[i];
        TR_TRY(link_row(baseline, row, false, err));
        if (row->run_config) TR_TRY(link_row(baseline, row, true, err));
    }
    return TR_OK;
}

tr_status tr_baseline_read(const char *path, tr_baseline *baseline, tr_error *err) {
    static const char *const header_keys[] = {"workload", NULL};
    const tr_log_scan scan = {.visit = read_record, .context = baseline};
    tr_buffer text = {0};
    bool is_log;
    tr_status status = tr_log_read_or_text(path, &scan, &is_log, MAX_FILE_BYTES, &text, err);
    if (!status && !is_log)
        status = tr_rows_parse(tr_buffer_text(&text), path, header_keys, add_row, baseline, err);
    tr_buffer_free(&text);
    TR_TRY(status);
    if (baseline->rows.size) return link_rows(baseline, err);
    return TR_FAIL(err, TR_ERR_INPUT,
                   "%s holds no results; write it with `tilerig run WORKLOAD --json > FILE`", path);
}

bool tr_baseline_names(const tr_baseline *baseline, const char *workload) {
    chain_key key;
    const size_t size = make_key(workload, 0, &key);
    return tr_map_has(&baseline->chains, &key, size);
}

static bool differ(uint64_t a, uint64_t b) {
    return a && b && a != b;
}

tr_baseline_mismatch tr_baseline_compare(const tr_baseline_row *row,
                                         const tr_baseline_row *wanted) {
    return (tr_baseline_mismatch){
        .run_config = wanted->run_config && row->run_config != wanted->run_config,
        .shape = row->shape && wanted->shape
                     ? row->shape != wanted->shape
                     : row->macs > 0 && wanted->macs > 0 && row->macs != wanted->macs,
        .hardware = *row->fingerprint.text && *wanted->fingerprint.text &&
                    strcmp(row->fingerprint.text, wanted->fingerprint.text) != 0,
        .mode = differ(row->mode, wanted->mode),
        .device = strcmp(row->device, wanted->device) != 0};
}

static bool is_nearer(const tr_baseline_row *row, const tr_baseline_row *other,
                      const tr_baseline_row *wanted) {
    const tr_baseline_mismatch a = tr_baseline_compare(row, wanted),
                               b = tr_baseline_compare(other, wanted);
    const int order = memcmp(&a, &b, sizeof a);
    if (order != 0) return order < 0;
    if (row->logged) return tr_baseline_slowdown(other, row->cycles, row->seconds) < 0;
    return other->taken && !row->taken;
}

/* Accelerators can stand in for each other, but not for a processor. A board's name is no device's.
 */
static const char *kind_of(const tr_baseline_row *row) {
    const tr_backend *backend;
    return tr_backend_find(row->device, &backend, NULL) == TR_OK ? backend->name : NULL;
}

static tr_baseline_row *find_nearest(tr_baseline *baseline, const tr_baseline_row *wanted,
                                     bool by_run_config) {
    chain_key key;
    size_t chain;
    const size_t size = make_key(wanted->workload, by_run_config ? wanted->run_config : 0, &key);
    if (!tr_map_has(&baseline->chains, &key, size) ||
        tr_map_number(&baseline->chains, &key, size, &chain, NULL))
        return NULL;
    const char *kind = kind_of(wanted);
    tr_baseline_row *chosen = NULL;
    for (tr_baseline_row *row = TR_ITEMS(baseline->firsts, void *)[chain]; row;
         row = row->next[by_run_config])
        if ((!*row->device || kind_of(row) == kind) && (!chosen || is_nearer(row, chosen, wanted)))
            chosen = row;
    return chosen;
}

const tr_baseline_row *tr_baseline_take(tr_baseline *baseline, const tr_baseline_row *wanted) {
    /* The run config weighs most, so no other row can be nearer than one of its own. */
    tr_baseline_row *chosen = wanted->run_config ? find_nearest(baseline, wanted, true) : NULL;
    if (!chosen) chosen = find_nearest(baseline, wanted, false);
    if (chosen && strcmp(chosen->device, wanted->device) == 0) chosen->taken = true;
    return chosen;
}

double tr_baseline_slowdown(const tr_baseline_row *row, uint64_t cycles, double seconds) {
    const bool counted = row->cycles && cycles;
    const double before = counted ? (double)row->cycles : row->seconds;
    return 100 * ((counted ? (double)cycles : seconds) - before) / before;
}

void tr_baseline_free(tr_baseline *baseline) {
    tr_buffer_free(&baseline->rows);
    tr_buffer_free(&baseline->firsts);
    tr_map_free(&baseline->chains);
}
