#include <math.h>
#include <string.h>

#include "extras/report/readers.h"
#include "tuner/results/result.h"
#include "tuner/results/rows.h"

static const struct {
    const char *kind, *keys[3];
} studies[TR_STUDY_COUNT] = {
    [TR_STUDY_VECTOR_ADD] = {"vector-add sweep", {"inner", "k", "flops"}},
    [TR_STUDY_KNOBS] = {"knob sweep", {"workload", "knob", "value"}},
    [TR_STUDY_HARDWARE] = {"hardware sweep", {"hardware", "multipliers", "memory_bytes"}},
    [TR_STUDY_SEARCH_CURVES] = {"search curves", {"search", "benchmark", "trial"}},
    [TR_STUDY_SEARCHES] = {"search comparison", {"search", "benchmark", "scaled_size"}},
    [TR_STUDY_MODULES] = {"compile statistics", {"module", "insn_count", "module"}}};

static bool has(const cJSON *row, const char *key) {
    return tr_json_get(row, key) != NULL;
}

static double sum_members(const cJSON *object) {
    double sum = 0;
    for (const cJSON *member = object ? object->child : NULL; member; member = member->next)
        sum += member->valuedouble;
    return sum;
}

/* A row without `memory` was written when the roofline knew only the width of the bus, which then
 * follows from the cycles of its reads. */
static void read_bound(const cJSON *explain, tr_breakdown *breakdown) {
    const cJSON *memory = tr_json_get(explain, "memory"),
                *roofline = tr_json_get(explain, "roofline");
    const cJSON *distinct = tr_json_get(explain, "distinct_bytes");
    if (!memory) {
        const double read_once = sum_members(distinct) - tr_json_get_number(distinct, "out") -
                                 tr_json_get_number(distinct, "uop");
        breakdown->bus_bytes = exp2(round(log2(read_once / tr_row_number(roofline, "reads"))));
        breakdown->bound.bytes_per_cycle = breakdown->bus_bytes;
        return;
    }
    breakdown->bus_bytes = tr_json_get_number(memory, "bus_bytes");
    breakdown->bound = (tr_bound){.bytes_per_cycle = tr_json_get_number(memory, "bytes_per_cycle"),
                                  .shared = cJSON_IsTrue(tr_json_get(memory, "shared")),
                                  .least_cycles = (double)tr_json_get_count(roofline, "cycles")};
    for (tr_limit limit = 0; limit < TR_LIMIT_COUNT; limit++)
        if (strcmp(tr_json_get_text(roofline, "bound_by"), tr_limit_names[limit].key) == 0)
            breakdown->bound.bound_by = limit;
}

/* The row does not name the number of multipliers, but that follows from their share. */
static tr_breakdown read_breakdown(const cJSON *explain, const tr_report_result *result) {
    const cJSON *bytes = tr_json_get(explain, "bytes"), *useful = tr_json_get(explain, "useful");
    tr_breakdown breakdown = {.cycles = (double)tr_json_get_count(explain, "model_cycles"),
                              .useful_macs = tr_json_get_number(useful, "macs"),
                              .written_bytes = tr_json_get_number(bytes, "out"),
                              .hertz = result->cycles / result->seconds};
    for (tr_cause cause = 0; cause < TR_CAUSE_COUNT; cause++)
        breakdown.by_cause[cause] =
            (double)tr_json_get_count(tr_json_get(explain, "cycles"), tr_cause_names[cause].key);
    breakdown.read_bytes = sum_members(bytes) - breakdown.written_bytes;
    breakdown.multipliers = round(breakdown.useful_macs / tr_row_number(useful, "lane_share") /
                                  breakdown.by_cause[TR_CAUSE_MULTIPLYING]);
    read_bound(explain, &breakdown);
    return breakdown;
}

static const char *member(tr_report_data *data, const cJSON *row, const char *key) {
    return tr_report_intern(data, tr_json_get_text(row, key));
}

static tr_status read_result(tr_report_data *data, const char *path, const cJSON *outer,
                             tr_error *err) {
    const cJSON *best = tr_json_get(outer, "best"), *row = cJSON_IsObject(best) ? best : outer;
    const bool in_suite = *tr_json_get_text(outer, "target_device");
    tr_report_result result = {.name = tr_report_intern(data, tr_result_row_name(outer)),
                               .shape = member(data, row, "shape"),
                               .device = member(data, outer, in_suite ? "target_device" : "device"),
                               .fingerprint = member(data, row, "fingerprint"),
                               .hardware =
                                   member(data, has(row, "hw_name") ? row : outer, "hw_name"),
                               .hw_option = member(data, outer, "hw"),
                               .model = "",
                               .knobs = member(data, row, "config"),
                               .error = member(data, row, "error"),
                               .run_config = member(data, row, "run_config"),
                               .path = path,
                               .seconds = tr_row_number(row, "seconds"),
                               .cycles = tr_row_number(row, "cycles"),
                               .gops = tr_row_number(row, "gops"),
                               .repeat = tr_row_number(outer, "repeat"),
                               .change = tr_row_number(row, "change"),
                               /* The CSV of `tune` has no such column. */
                               .predicted = tr_row_says(row, "predicted", true) ||
                                            strcmp(tr_json_get_text(outer, "device"), "sim") == 0,
                               .simulated = strcmp(tr_json_get_text(outer, "device"), "rtl") == 0,
                               .portable = tr_row_says(row, "portable", true),
                               .tuned = has(outer, "trials"),
                               .is_network = has(row, "network")};
    result.failed = tr_row_says(row, "correct", false) || (result.tuned && isnan(result.seconds));
    /* A row without "slower" was too slow if it names a case, since `run` saves one only for a
     * failure. */
    result.slower = has(row, "slower") ? tr_row_says(row, "slower", true)
                                       : result.change > 0 && has(row, "case");
    TR_TRY(tr_row_check_counts(row, err));
    if (result.failed) result.seconds = NAN;
    if (result.failed && !*result.error)
        result.error = result.tuned ? "no trial worked" : "the result was not exact";
    /* A network that is all on the host takes no cycles. */
    const bool is_on_host = result.is_network && result.cycles == 0;
    if (!isnan(result.repeat) && !(result.repeat >= 1 && isfinite(result.repeat)))
        return TR_FAIL(err, TR_ERR_INPUT, "the repeat count of %s must be at least 1", result.name);
    if (!result.failed && !is_on_host && !(result.seconds > 0 && isfinite(result.seconds)))
        return TR_FAIL(err, TR_ERR_INPUT, "the seconds of %s are no time", result.name);
    if (has(row, "explain"))
        result.breakdown = read_breakdown(tr_json_get(row, "explain"), &result);
    return tr_buffer_add(&data->unplaced, &result, sizeof result, err);
}

static tr_status keep_row(tr_buffer *rows, const char *path, const cJSON *row, tr_error *err) {
    tr_study_row *kept = tr_buffer_extend(rows, sizeof *kept);
    if (!kept) return TR_NO_MEMORY(err);
    *kept = (tr_study_row){cJSON_Duplicate(row, true), path};
    return kept->row ? TR_OK : TR_NO_MEMORY(err);
}

static tr_status keep_layer(tr_report_data *data, const cJSON *row, tr_error *err) {
    if (!data->loose_layers) data->loose_layers = cJSON_CreateArray();
    cJSON *copy = data->loose_layers ? cJSON_Duplicate(row, true) : NULL;
    return cJSON_AddItemToArray(data->loose_layers, copy) ? TR_OK : TR_NO_MEMORY(err);
}

static bool belongs_to(const cJSON *layer, const cJSON *total) {
    static const char *const keys[] = {"device", "fingerprint", "hw", "hw_name"};
    return layer &&
           strcmp(tr_json_get_text(layer, "layer_of"), tr_json_get_text(total, "network")) == 0 &&
           tr_json_compare_texts(layer, total, keys, TR_COUNT(keys)) == 0;
}

/* Follows read_result. The layers come device by device, and then the totals in the same order. A
 * device that is given twice shows by its first layer coming again. */
static tr_status keep_network(tr_report_data *data, const cJSON *row, tr_error *err) {
    static const char *const name[] = {"workload"};
    tr_report_network *network = tr_buffer_extend(&data->networks, sizeof *network);
    if (!network) return TR_NO_MEMORY(err);
    *network = (tr_report_network){cJSON_Duplicate(row, true), cJSON_CreateArray(),
                                   TR_LENGTH(data->unplaced, tr_report_result) - 1};
    if (!network->total || !network->layers) return TR_NO_MEMORY(err);
    for (cJSON *loose = data->loose_layers; loose && belongs_to(loose->child, row);) {
        const cJSON *first = network->layers->child;
        if (first && tr_json_compare_texts(first, loose->child, name, 1) == 0) break;
        cJSON_AddItemToArray(network->layers, cJSON_DetachItemViaPointer(loose, loose->child));
    }
    return TR_OK;
}

tr_status tr_read_row(tr_report_data *data, const char *path, const cJSON *row, const char **kind,
                      tr_error *err) {
    *kind = NULL;
    if (has(row, "traceEvents")) {
        *kind = "trace";
        return tr_read_trace(data, tr_json_get(row, "traceEvents"), err);
    }
    for (tr_study_kind study = 0; study < TR_STUDY_COUNT; study++) {
        const char *const *keys = studies[study].keys;
        if (!has(row, keys[0]) || !has(row, keys[1]) || !has(row, keys[2])) continue;
        *kind = studies[study].kind;
        return keep_row(&data->studies[study], path, row, err);
    }
    if (tr_result_row_is_part(row)) {
        *kind = "results of run";
        return keep_layer(data, row, err);
    }
    if (!*tr_result_row_name(row)) return TR_OK;
    const tr_status misspelt = tr_result_normalize_keys(row, err);
    const bool is_result =
        has(row, "device") && (has(row, "correct") || has(row, "seconds") || has(row, "trials"));
    if (!misspelt && !is_result) return TR_OK;
    *kind = has(row, "trials") ? "results of tune" : "results of run";
    TR_TRY(misspelt);
    TR_TRY(read_result(data, path, row, err));
    return has(row, "network") ? keep_network(data, row, err) : TR_OK;
}
