#include "tuner/results/result.h"

#include <ctype.h>
#include <math.h>

#include "base/decimal.h"
#include "base/json_keys.h"
#include "driver/workload/keys/keys.h"
#include "tuner/results/rows.h"

/* A user's own column named "shape" may hold anything, and then counts as no shape. */
static tr_result start_result(const char *name, const char *shape) {
    tr_result result = {.device_name = "", .hw = "", .run_config = "", .flags = "", .error = ""};
    tr_workload workload;
    snprintf(result.workload, sizeof result.workload, "%s", name);
    if (*shape && tr_workload_parse(shape, &workload, NULL) == TR_OK)
        result.shape = tr_hash_text(TR_HASH_START, tr_workload_format(&workload).text);
    return result;
}

static void copy_in_lower_case(char *to, size_t size, const char *text) {
    snprintf(to, size, "%s", text);
    for (; *to; to++)
        *to = (char)tolower((unsigned char)*to);
}

/* Results name a real accelerator by its board, and -d takes no board's name. */
void tr_result_set_device(tr_result *result, const char *device) {
    const tr_backend *backend;
    copy_in_lower_case(result->device, sizeof result->device, device);
    const bool known = tr_backend_find(result->device, &backend, NULL) == TR_OK;
    result->backend = known ? backend->name : NULL;
    result->on_board = *device && !known;
    result->device_name = device;
}

tr_result tr_result_of_workload(const tr_workload *workload) {
    return start_result(workload->name, tr_workload_format(workload).text);
}

void tr_result_set_trial(tr_result *result, const tr_target *target, const tr_trial *trial) {
    tr_result_set_device(result, target->board);
    result->fingerprint = tr_hash_format(tr_target_quantized_fingerprint(target));
    result->mode = target->portable ? TR_MODE_PORTABLE : TR_MODE_FULL;
    if (trial->error_number) {
        result->outcome = trial->error_number == TR_TRIAL_WRONG ? TR_RESULT_WRONG : TR_RESULT_FAULT;
        result->error = trial->error.text;
    } else {
        result->cycles = target->host_timed ? 0 : trial->report.cycles;
        result->seconds = tr_trial_seconds(trial);
    }
}

tr_result tr_result_of_trial(const tr_task *task, const tr_trial *trial) {
    tr_result result = tr_result_of_workload(&task->workload);
    result.macs = (double)task->workload.op->macs(&task->workload);
    tr_result_set_trial(&result, &task->target, trial);
    result.fingerprint = tr_hash_format(tr_task_fingerprint(task));
    return result;
}

tr_result tr_result_of_network(const char *name, uint64_t macs) {
    tr_result result = start_result(name, "");
    result.macs = (double)macs;
    return result;
}

tr_result tr_result_of_record(const tr_record *record) {
    tr_result result = start_result(record->name, record->workload);
    char model[160], board[sizeof result.device];
    tr_record_model(record, model, sizeof model);
    tr_result_set_device(&result,
                         sscanf(model, "tilerig-%31[^_]", board) == 1 ? board : record->tvm_device);
    result.device_name = "";
    snprintf(result.fingerprint.text, sizeof result.fingerprint.text, "%s", record->fingerprint);
    result.mode = record->portable ? TR_MODE_PORTABLE : TR_MODE_FULL;
    result.cycles = record->cycles;
    result.seconds = record->seconds;
    result.logged = true;
    return result;
}

tr_status tr_result_normalize_keys(const cJSON *row, tr_error *err) {
    static const char *const keys[] = {"workload",    "device",     "cycles", "seconds",
                                       "correct",     "shape",      "macs",   "portable",
                                       "fingerprint", "run_config", NULL};
    return tr_json_normalize_keys(NULL, row->child, keys, err);
}

const char *tr_result_row_name(const cJSON *row) {
    return tr_json_get_text(row, tr_json_get(row, "workload") ? "workload" : "network");
}

bool tr_result_row_is_part(const cJSON *row) {
    return *tr_json_get_text(row, "layer_of") != '\0';
}

static tr_status read_measure(const cJSON *row, const char *key, double *value, tr_error *err) {
    const cJSON *given = tr_json_get(row, key);
    *value = given && !cJSON_IsNull(given) ? tr_row_number(row, key) : 0;
    if (!given || cJSON_IsNull(given) || (*value > 0 && *value < 0x1p63)) return TR_OK;
    tr_buffer text = {0};
    tr_json_scalar_text(&text, given);
    tr_error_set(err, "%s must be a number above 0, not \"%.40s\"%s", key, tr_buffer_text(&text),
                 tr_decimal_advice(tr_buffer_text(&text)));
    tr_buffer_free(&text);
    return TR_ERR_INPUT;
}

static void read_labels(const cJSON *row, tr_result *result) {
    const char *in_suite = tr_json_get_text(row, "target_device"),
               *not_compared = tr_json_get_text(row, "not_compared");
    *result = start_result(tr_result_row_name(row), tr_json_get_text(row, "shape"));
    result->macs = fmax(tr_row_number(row, "macs"), 0);
    tr_result_set_device(result, tr_json_get_text(row, "device"));
    if (*in_suite) result->device_name = in_suite;
    copy_in_lower_case(result->fingerprint.text, sizeof result->fingerprint.text,
                       tr_json_get_text(row, "fingerprint"));
    if (tr_row_says(row, "portable", true)) result->mode = TR_MODE_PORTABLE;
    if (tr_row_says(row, "portable", false)) result->mode = TR_MODE_FULL;
    if (*tr_json_get_text(row, "hw")) result->hw = tr_json_get_text(row, "hw_name");
    result->run_config = tr_json_get_text(row, "run_config");
    result->flags = tr_json_get_text(row, "flags");
    result->stored = (tr_comparison){.made = tr_json_get(row, "slower") != NULL,
                                     .slower = tr_row_says(row, "slower", true),
                                     .change = tr_row_number(row, "change"),
                                     .not_compared = *not_compared ? not_compared : NULL};
}

tr_status tr_result_read(const cJSON *row, tr_result *result, tr_error *err) {
    read_labels(row, result);
    if (tr_row_says(row, "correct", false)) {
        const bool wrong = tr_row_number(row, "error_number") == TR_TRIAL_WRONG;
        result->outcome = wrong ? TR_RESULT_WRONG : TR_RESULT_FAULT;
        result->error = tr_json_get_text(row, "error");
        return TR_OK;
    }
    double cycles;
    TR_TRY(tr_row_check_counts(row, err));
    /* A network that is all on the host takes no cycles. */
    if (tr_json_get(row, "network") && tr_row_number(row, "cycles") == 0) return TR_OK;
    TR_TRY(read_measure(row, "cycles", &cycles, err));
    TR_TRY(read_measure(row, "seconds", &result->seconds, err));
    result->cycles = (uint64_t)ceil(cycles);
    if (*result->workload && (result->cycles || result->seconds > 0)) return TR_OK;
    return TR_FAIL(err, TR_ERR_INPUT,
                   "a result needs a workload, and the column \"cycles\" or \"seconds\"");
}

const char *tr_result_label(const tr_result *result) {
    return *result->run_config ? result->run_config : result->workload;
}

double tr_result_slowdown(const tr_result *now, const tr_result *before) {
    const bool counted = before->cycles && now->cycles;
    const double old = counted ? (double)before->cycles : before->seconds;
    return 100 * ((counted ? (double)now->cycles : now->seconds) - old) / old;
}
