#include <ctype.h>
#include <math.h>
#include <string.h>

#include "base/json.h"
#include "tuner/record/format_0_1.h"
#include "tuner/record/pickle/line.h"
#include "tuner/record/record.h"

static tr_status read_result(tr_record *record, tr_error *why) {
    const cJSON *costs = cJSON_GetArrayItem(record->result, 0), *cost;
    const double error_number = cJSON_GetNumberValue(cJSON_GetArrayItem(record->result, 1));
    if (!(error_number >= 0 && error_number <= INT32_MAX) || error_number != floor(error_number))
        return TR_FAIL(why, TR_ERR_INPUT, "its result has no error number");
    record->error_number = (uint64_t)error_number;
    if (record->error_number) return TR_OK;
    double sum = 0, count = 0;
    cJSON_ArrayForEach(cost, costs) {
        sum += cJSON_GetNumberValue(cost);
        count++;
    }
    record->seconds = count > 0 && cJSON_IsArray(costs) ? sum / count : NAN;
    /* Another tool may log a time of 0, if its clock is too coarse. */
    return isfinite(record->seconds) && (*record->workload ? record->seconds > 0 : sum >= 0)
               ? TR_OK
               : TR_FAIL(why, TR_ERR_INPUT, "its costs are no times");
}

static bool is_knob(const cJSON *knob) {
    static const char kinds[][3] = {"sp", "ot", "re", "an"};
    const cJSON *name = cJSON_IsArray(knob) ? knob->child : NULL;
    const char *kind = name && cJSON_IsString(name) ? cJSON_GetStringValue(name->next) : NULL;
    for (size_t i = 0; kind && name->next->next && i < TR_COUNT(kinds); i++)
        if (strcmp(kind, kinds[i]) == 0) return true;
    return false;
}

static void read_tilerig_key(const cJSON *ours, tr_record *record) {
    record->workload = tr_json_get_text(ours, "workload");
    record->name = tr_json_get_text(ours, "name");
    record->fingerprint = tr_json_get_text(ours, "fingerprint");
    record->hw_name = tr_json_get_text(ours, "hw_name");
    record->build = tr_json_get_text(ours, "build");
    record->rtl = tr_json_get_text(ours, "rtl");
    record->tvm_device = tr_json_get_text(ours, "device");
    record->portable = cJSON_IsTrue(tr_json_get(ours, "portable"));
    record->predicted = cJSON_IsTrue(tr_json_get(ours, "predicted"));
    record->worker_lost = cJSON_IsTrue(tr_json_get(ours, "worker_lost"));
    record->best_of = tr_json_get_count(ours, "best_of");
    record->time_limit = tr_json_get_number(ours, "time_limit");
    record->cycles = tr_json_get_count(ours, "cycles");
    record->gemm_steps = tr_json_get_count(ours, "gemm_steps");
}

static tr_status read_fields(tr_record *record, tr_error *why) {
    const cJSON *input = tr_json_get(record->root, "input"), *knob;
    record->target = cJSON_GetStringValue(cJSON_GetArrayItem(input, 0));
    record->task = cJSON_GetStringValue(cJSON_GetArrayItem(input, 1));
    record->args = cJSON_GetArrayItem(input, 2);
    record->config = tr_json_get(record->root, "config");
    record->entity = tr_json_get(record->config, "entity");
    record->result = tr_json_get(record->root, "result");
    if (!cJSON_IsArray(input) || !record->target || !record->task || !cJSON_IsArray(record->args) ||
        !cJSON_IsArray(record->entity) || !cJSON_IsArray(record->result))
        return TR_FAIL(why, TR_ERR_INPUT, "it lacks the input, config or result of a record");
    cJSON_ArrayForEach(knob, record->entity) {
        if (!is_knob(knob))
            return TR_FAIL(why, TR_ERR_INPUT,
                           "a knob lacks its name, its value, or a kind of sp, re, an or ot");
    }
    record->code_hash = tr_json_get_text(record->config, "code_hash");
    read_tilerig_key(tr_json_get(record->root, "tilerig"), record);
    return read_result(record, why);
}

static tr_status parse_json(const char *line, size_t length, bool keep_spelling, cJSON **root,
                            tr_error *why) {
    const tr_json_bounds most = {.values = 1 << 18};
    /* A shorter line cannot have that many values, so it is not counted first. */
    if (length > most.values) TR_TRY(tr_json_check_bounds(line, length, most, &(size_t){0}, why));
    if ((*root = tr_json_line_parse(line, length, keep_spelling))) return TR_OK;
    TR_TRY(tr_json_check_bounds(line, length, most, &(size_t){0}, why));
    const bool is_csv = isalnum((unsigned char)*line) && memchr(line, ',', length);
    return TR_FAIL(why, TR_ERR_INPUT, "it is not valid JSON, or is cut off%s",
                   is_csv ? "; a log in CSV cannot be read back" : "");
}

static tr_status decode(const char *line, size_t length, bool keep_spelling, tr_record *record,
                        tr_error *why) {
    record->pickled = *line != '{' && memchr(line, '\t', length);
    if (record->pickled)
        TR_TRY(tr_pickle_line_parse(line, length, &record->root, why));
    else
        TR_TRY(parse_json(line, length, keep_spelling, &record->root, why));
    const cJSON *version = tr_json_get(record->root, "v");
    if (cJSON_IsString(version) && tr_json_get(record->root, "i"))
        return TR_FAIL(why, TR_ERR_INPUT, "it is the auto-scheduler's, which is another format");
    record->is_0_1 = cJSON_GetNumberValue(version) == 0.1;
    if (!record->is_0_1) return TR_OK;
    cJSON *old = record->root;
    record->root = tr_record_from_0_1(old);
    cJSON_Delete(old);
    return TR_OK;
}

tr_line_kind tr_record_parse(const char *line, size_t length, bool keep_spelling, tr_record *record,
                             tr_error *why) {
    *record = (tr_record){0};
    size_t indent = 0;
    while (indent < length && line[indent] && strchr(" \t\r\n", line[indent]))
        indent++;
    if (indent == length || line[indent] == '#') return TR_LINE_COMMENT;
    return decode(line + indent, length - indent, keep_spelling, record, why) ||
                   read_fields(record, why)
               ? TR_LINE_DAMAGED
               : TR_LINE_RECORD;
}

void tr_record_free(tr_record *record) {
    cJSON_Delete(record->root);
    record->root = NULL;
}

const char *tr_record_form(const tr_record *record) {
    if (record->pickled) return record->is_0_1 ? "pickle 0.1" : "pickle";
    return record->is_0_1 ? "0.1" : "0.2";
}
