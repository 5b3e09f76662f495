#include <ctype.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/text.h"
#include "extras/report/readers.h"
#include "tuner/record/identity.h"
#include "tuner/record/target_string.h"

/* For a target without a model: its kind and its first key, such as "opencl adreno". */
static const char *name_kind(tr_report_data *data, const char *target) {
    tr_target_string parsed = {0};
    data->out_of_memory |= tr_target_string_parse(target, &parsed, NULL) != TR_OK;
    char name[256];
    snprintf(name, sizeof name, "%.*s %s", (int)strcspn(target, " "), target,
             tr_buffer_text(&parsed.keys));
    tr_target_string_free(&parsed);
    return tr_report_intern(data, tr_text_trim(name));
}

/* Our models are "tilerig-DEVICE_DETAILS"; this is then the name that `run` gives the device. */
static const char *name_device(tr_report_data *data, const tr_record *record) {
    static const char ours[] = "tilerig-";
    if (*record->tvm_device) return tr_report_intern(data, record->tvm_device);
    char model[256];
    tr_record_model(record, model, sizeof model);
    if (strcmp(model, TR_UNKNOWN_MODEL) == 0) return name_kind(data, record->target);
    if (strncmp(model, ours, strlen(ours)) != 0) return tr_report_intern(data, model);
    model[strcspn(model, "_")] = '\0';
    return tr_report_intern(data, model + strlen(ours));
}

static bool add_extents(tr_buffer *name, const cJSON *tensor) {
    const cJSON *shape = cJSON_GetArrayItem(tensor, 1);
    if (!cJSON_IsArray(tensor) || !cJSON_IsArray(shape)) return false;
    for (const cJSON *extent = shape->child; extent; extent = extent->next)
        tr_buffer_printf(name, extent == shape->child ? " %g" : "×%g", extent->valuedouble);
    return true;
}

/* Returns the multiply-adds, or NAN. */
static double name_layer(tr_report_data *data, const tr_record *record, tr_report_result *result) {
    tr_workload workload;
    const bool known = tr_record_workload(record, &workload, NULL) == TR_OK;
    tr_buffer name = {0}, shape = {0};
    const char *logged_name = *record->name ? record->name : record->task;
    tr_buffer_printf(&name, "%s", known ? workload.name : logged_name);
    for (int i = 0; !known && !*record->name && i < 2; i++)
        if (!add_extents(&name, cJSON_GetArrayItem(record->args, i))) break;
    if (*record->workload)
        tr_buffer_printf(&shape, "%s", record->workload);
    else
        tr_identity_describe(record, &shape);
    result->name = tr_report_intern_buffer(data, &name);
    result->shape = tr_report_intern_buffer(data, &shape);
    return known ? (double)workload.op->macs(&workload) : NAN;
}

static tr_status add_curve(tr_report_data *data, const char *path, const tr_record *record,
                           size_t setup, size_t any_rtl, tr_error *err) {
    const char *none = tr_report_intern(data, "");
    char model[256];
    tr_record_model(record, model, sizeof model);
    tr_curve curve = {.setup = setup,
                      .any_rtl = any_rtl,
                      .rtl = tr_report_intern(data, record->rtl),
                      .latest = -INFINITY,
                      .best = {.device = name_device(data, record),
                               .fingerprint = tr_report_intern(data, record->fingerprint),
                               .hardware = tr_report_intern(data, record->hw_name),
                               .hw_option = none,
                               .model = tr_report_intern(data, model),
                               .knobs = none,
                               .error = "no trial worked",
                               .run_config = none,
                               .path = path,
                               .seconds = NAN,
                               .cycles = NAN,
                               .repeat = NAN,
                               .change = NAN,
                               .failed = true,
                               .predicted = record->predicted,
                               .portable = record->portable,
                               .tuned = true,
                               .foreign = !*record->workload}};
    curve.best.simulated = strcmp(curve.best.device, "rtl") == 0;
    curve.macs = name_layer(data, record, &curve.best);
    return tr_buffer_add(&data->curves, &curve, sizeof curve, err);
}

static tr_status find_curve(tr_report_data *data, const char *path, const tr_record *record,
                            size_t *number, tr_error *err) {
    const char *const parts[] = {record->target,   record->tvm_device, record->fingerprint,
                                 record->workload, record->name,       record->portable ? "p" : ""};
    tr_buffer key = {0};
    for (size_t i = 0; i < TR_COUNT(parts); i++)
        tr_identity_add_text(&key, parts[i]);
    if (!*record->workload) tr_identity_add_task(&key, record);
    size_t any_rtl = 0, setup = 0;
    tr_status status = tr_buffer_status(&key, err);
    if (!status) status = tr_map_number(&data->setups, key.data, key.size, &any_rtl, err);
    tr_identity_add_text(&key, record->rtl);
    if (!status) status = tr_buffer_status(&key, err);
    if (!status) status = tr_map_number(&data->setups, key.data, key.size, &setup, err);
    tr_buffer_free(&key);
    TR_TRY(status);
    const uint64_t curve_key[] = {setup, tr_hash_text(TR_HASH_START, record->build)};
    TR_TRY(tr_map_number(&data->curve_numbers, curve_key, sizeof curve_key, number, err));
    return *number < TR_LENGTH(data->curves, tr_curve)
               ? TR_OK
               : add_curve(data, path, record, setup, any_rtl, err);
}

/* Messages that differ only in their numbers have one cause. */
static tr_status count_failure(tr_report_data *data, size_t number, const tr_record *record,
                               tr_error *err) {
    const tr_report_result *best = &TR_ITEMS(data->curves, tr_curve)[number].best;
    const char *message = tr_json_get_text(tr_json_get(record->root, "tilerig"), "error");
    uint64_t key[] = {(uintptr_t)best->device, record->error_number, TR_HASH_START,
                      (uintptr_t)best->fingerprint};
    for (const char *at = message; *at && *at != '\n'; at++)
        if (!isdigit((unsigned char)*at)) key[2] = tr_hash(key[2], at, 1);
    tr_failure_cause *cause = tr_map_put(&data->causes, key, sizeof key, sizeof *cause);
    if (!cause) return TR_NO_MEMORY(err);
    if (!cause->count)
        *cause =
            (tr_failure_cause){tr_report_intern(data, message), number, record->error_number, 0};
    cause->count++;
    data->failed_trials++;
    return TR_OK;
}

static const char *format_knobs(tr_report_data *data, const tr_record *record) {
    tr_buffer text = {0};
    for (const cJSON *knob = record->entity->child; knob; knob = knob->next) {
        const cJSON *value = cJSON_GetArrayItem(knob, 2);
        if (cJSON_GetArraySize(value) == 2 && strcmp(knob->child->next->valuestring, "sp") == 0)
            value = cJSON_GetArrayItem(value, 1);
        tr_buffer_printf(&text, "%s%s=", text.size ? "," : "", knob->child->valuestring);
        tr_json_format(&text, value);
    }
    return tr_report_intern_buffer(data, &text);
}

/* A time that was confirmed by measuring again beats a single, faster one. */
static void keep_if_best(tr_report_data *data, tr_curve *curve, const tr_record *record) {
    tr_report_result *best = &curve->best;
    const bool wins = record->best_of ? record->best_of > curve->best_of
                                      : !curve->best_of && !(best->seconds <= record->seconds);
    if (!wins) return;
    curve->best_of = record->best_of;
    best->failed = false;
    best->error = "";
    best->seconds = record->seconds;
    best->cycles = record->cycles ? (double)record->cycles : NAN;
    best->gops = 2e-9 * curve->macs / record->seconds;
    best->knobs = format_knobs(data, record);
}

tr_status tr_read_record(tr_report_data *data, const char *path, const tr_record *record,
                         tr_error *err) {
    size_t number, order;
    TR_TRY(find_curve(data, path, record, &number, err));
    tr_curve *curve = &TR_ITEMS(data->curves, tr_curve)[number];
    const double stamp = cJSON_GetNumberValue(cJSON_GetArrayItem(record->result, 3));
    const double key[] = {(double)number, isfinite(stamp) ? stamp : 0, record->seconds,
                          (double)record->error_number,
                          tr_json_get_number(record->config, "index")};
    TR_TRY(tr_map_number(&data->seen_trials, key, sizeof key, &order, err));
    if (!record->error_number) keep_if_best(data, curve, record);
    if (order < data->trial_count) return TR_OK;
    data->trial_count++;
    const tr_logged_trial trial = {key[1], record->error_number ? NAN : record->seconds, order};
    TR_TRY(tr_buffer_add(&curve->trials, &trial, sizeof trial, err));
    curve->latest = fmax(curve->latest, trial.timestamp);
    curve->failed += record->error_number != 0;
    return record->error_number ? count_failure(data, number, record, err) : TR_OK;
}

static int by_time(const void *left, const void *right) {
    const tr_logged_trial *a = left, *b = right;
    if (a->timestamp != b->timestamp) return a->timestamp < b->timestamp ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

/* Where a layer was tuned on several versions of the RTL, each result names its version. */
static tr_status name_rtl_versions(tr_report_data *data, tr_error *err) {
    size_t *versions = calloc(tr_map_count(&data->setups) + 1, sizeof *versions);
    if (!versions) return TR_NO_MEMORY(err);
    TR_EACH (const tr_curve, curve, data->curves)
        versions[curve->any_rtl] += !curve->stale;
    TR_EACH (tr_curve, curve, data->curves) {
        char name[32];
        snprintf(name, sizeof name, "RTL %.7s", *curve->rtl ? curve->rtl : "unknown");
        if (versions[curve->any_rtl] > 1) curve->best.run_config = tr_report_intern(data, name);
    }
    free(versions);
    return TR_OK;
}

tr_status tr_finish_curves(tr_report_data *data, tr_error *err) {
    const tr_curve **newest = calloc(tr_map_count(&data->setups) + 1, sizeof(tr_curve *));
    if (!newest) return TR_NO_MEMORY(err);
    TR_EACH (tr_curve, curve, data->curves) {
        qsort(curve->trials.data, TR_LENGTH(curve->trials, tr_logged_trial),
              sizeof(tr_logged_trial), by_time);
        if (!newest[curve->setup] || curve->latest >= newest[curve->setup]->latest)
            newest[curve->setup] = curve;
    }
    TR_EACH (tr_curve, curve, data->curves)
        curve->stale = newest[curve->setup] != curve;
    free(newest);
    TR_TRY(name_rtl_versions(data, err));
    TR_EACH (const tr_curve, curve, data->curves)
        if (!curve->stale) tr_buffer_append(&data->unplaced, &curve->best, sizeof curve->best);
    return tr_buffer_status(&data->unplaced, err);
}
