#include <math.h>
#include <stdlib.h>

#include "base/map.h"
#include "cli/common/command.h"
#include "cli/common/console.h"
#include "cli/extras/suite/commands.h"
#include "cli/extras/suite/planned.h"
#include "cli/layer/reporter.h"
#include "driver/workload/keys/keys.h"
#include "extras/suite/shards.h"
#include "tuner/results/rows.h"

typedef struct {
    tr_result result; /* It is judged, and points into `row`. */
    cJSON *row;       /* It is printed, with all the keys that its shard wrote. */
    double position;  /* In the suite. */
    size_t order;     /* In the files. */
} entry;

typedef struct {
    const cli_args *args;
    tr_map entries; /* By run config and machine. Sorting its values ends its use as a map. */
    tr_map covered; /* Each run config with the shape that it ran, or with 0 if the row has none. */
    tr_shards shards;
    size_t row_count, repeated;
} merger;

/* The cells of a CSV file are read as text, so this gives them their JSON types again. */
static void restore_types(cJSON *row) {
    static const char *const truths[] = {"correct", "predicted", "portable", "slower",
                                         "link_emulated"};
    static const char *const numbers[] = {
        "cycles",      "seconds",      "macs",          "gops",
        "utilization", "index",        "position",      "baseline_cycles",
        "change",      "error_number", "plan_size",     "lanes",
        "inputs",      "launches",     "host_rescales", "host_seconds",
        "link_bytes",  "link_seconds", "total_seconds", "repeat"};
    for (size_t i = 0; i < TR_COUNT(truths); i++)
        if (tr_json_get(row, truths[i]))
            cJSON_ReplaceItemInObjectCaseSensitive(
                row, truths[i], cJSON_CreateBool(tr_row_says(row, truths[i], true)));
    for (size_t i = 0; i < TR_COUNT(numbers); i++) {
        const double number = tr_row_number(row, numbers[i]);
        if (isfinite(number))
            cJSON_ReplaceItemInObjectCaseSensitive(row, numbers[i], cJSON_CreateNumber(number));
    }
}

static bool is_worse(const tr_result *result, const tr_result *other) {
    if (result->outcome != other->outcome) return result->outcome > other->outcome;
    if (result->outcome != TR_RESULT_CORRECT) return false;
    if (result->stored.slower != other->stored.slower) return result->stored.slower;
    if (result->cycles && other->cycles) return result->cycles > other->cycles;
    return other->seconds > 0 && result->seconds > other->seconds;
}

/* Of two results for one run config on one machine, the worse is kept. The order of the files does
 * not tell which is the newer, and a stale file must not hide a failure. Afterwards `added->row`
 * is the row to free, if any. */
static tr_status add_entry(merger *self, entry *added, tr_error *err) {
    const tr_result *result = &added->result;
    added->order = self->row_count++;
    added->position = tr_json_get_number(added->row, "position");
    tr_shards_unlabel(added->row);
    /* A row from outside a plan gets a key of its own, and so is always kept. */
    const uint64_t key[] = {
        tr_hash_text(TR_HASH_START, result->run_config), result->shape,
        tr_hash_text(tr_hash_text(result->mode, result->device), result->fingerprint.text),
        *result->run_config ? 0 : added->order};
    entry *slot = tr_map_put(&self->entries, key, sizeof key, sizeof *slot);
    if (!slot) return TR_NO_MEMORY(err);
    self->repeated += slot->row != NULL;
    if (slot->row && !is_worse(result, &slot->result)) return TR_OK;
    cJSON *dropped = slot->row;
    *slot = *added;
    added->row = dropped;
    return TR_OK;
}

static tr_status read_entry(merger *self, entry *added, tr_error *err) {
    cJSON *row = added->row;
    if (!*tr_result_row_name(row) ||
        (!tr_row_says(row, "correct", true) && !tr_row_says(row, "correct", false)))
        return TR_FAIL(err, TR_ERR_INPUT,
                       "a row of `run` has a workload, and correct as true or false");
    if (tr_json_get(row, "slower") && !tr_row_says(row, "slower", true) &&
        !tr_row_says(row, "slower", false))
        return TR_FAIL(err, TR_ERR_INPUT, "slower must be true or false");
    TR_TRY(tr_result_read(row, &added->result, err));
    TR_TRY(tr_shards_count(&self->shards, row, err));
    restore_types(row);
    const uint64_t key[] = {tr_hash_text(TR_HASH_START, added->result.run_config),
                            added->result.shape};
    if (*added->result.run_config)
        TR_TRY(tr_map_number(&self->covered, key, sizeof key, NULL, err));
    return add_entry(self, added, err);
}

static tr_status add_row(void *context, const cJSON *row, tr_error *err) {
    TR_TRY(tr_result_normalize_keys(row, err));
    if (tr_result_row_is_part(row)) return TR_OK;
    entry added = {.row = cJSON_Duplicate(row, true)};
    const tr_status status = added.row ? read_entry(context, &added, err) : TR_NO_MEMORY(err);
    cJSON_Delete(added.row);
    return status;
}

/* Adds a failure if no shard has a result for the run config. A run config keeps its name when its
 * layer's shape changes, so the shape must agree too. */
static tr_status add_if_missing(merger *self, const tr_run_config *config, tr_error *err) {
    tr_result result = tr_result_of_run_config(config);
    const uint64_t name = tr_hash_text(TR_HASH_START, config->name),
                   with_shape[] = {name, result.shape}, without[] = {name, 0};
    if (tr_map_has(&self->covered, with_shape, sizeof with_shape) ||
        tr_map_has(&self->covered, without, sizeof without))
        return TR_OK;
    tr_result_set_device(&result, config->device);
    result.outcome = TR_RESULT_FAULT;
    result.error = "it is in the plan, but no shard has a result for it";
    entry added = {result, .row = cJSON_CreateObject()};
    cJSON_AddStringToObject(added.row, config->model ? "network" : "workload", result.workload);
    cJSON_AddStringToObject(added.row, "device", config->device);
    cJSON_AddFalseToObject(added.row, "correct");
    if (!config->model)
        cJSON_AddStringToObject(added.row, "shape", tr_workload_format(&config->workload).text);
    tr_workload_add_repeat(&config->workload, added.row);
    cJSON_AddStringToObject(added.row, "error", result.error);
    tr_shards_label(config, &added.result, added.row);
    const tr_status status = add_entry(self, &added, err);
    cJSON_Delete(added.row);
    return status;
}

/* Without --plan, missing shards are found from what the rows say of their plan. */
static void check_shards(const tr_shards *shards, cli_gate *gate) {
    tr_verdict verdict = {TR_VERDICT_MISSING, .device = "merge", .name = "all shards"};
    for (size_t plan = 0; plan < tr_map_count(&shards->plans); plan++) {
        tr_shards_describe_missing(shards, plan, &verdict.text);
        if (verdict.text.size) cli_gate_report_coverage(gate, &verdict);
        tr_verdict_free(&verdict);
    }
    if (!shards->unlabelled) return;
    verdict.kind = TR_VERDICT_NOT_COMPARED;
    tr_buffer_printf(&verdict.text, "some results do not say how large their plan is, so only "
                                    "--plan can tell whether a shard is missing");
    cli_gate_report_coverage(gate, &verdict);
    tr_verdict_free(&verdict);
}

static int compare_positions(const void *left, const void *right) {
    const entry *a = left, *b = right;
    if (a->position != b->position) return a->position < b->position ? -1 : 1;
    return (a->order > b->order) - (a->order < b->order);
}

static tr_status read_all(merger *self, tr_suite *plan, tr_error *err) {
    static const char *const header_keys[] = {"workload", NULL};
    const cli_args *args = self->args;
    const char *empty_file = NULL;
    if (args->text[OPT_TARGET_DEVICE] && !args->text[OPT_PLAN])
        return TR_FAIL(err, TR_ERR_INPUT, "--target-device needs --plan");
    if (args->text[OPT_PLAN]) TR_TRY(cli_planned_read(args, false, plan, err));
    for (size_t i = 0; i < args->operand_count; i++) {
        const size_t before = self->row_count;
        TR_TRY(tr_rows_read(args->operands[i], header_keys, add_row, self, err));
        if (self->row_count == before) empty_file = args->operands[i];
    }
    if (self->repeated)
        cli_say("note: %zu results are given again; the worse of each two counts", self->repeated);
    TR_EACH (const tr_run_config, config, plan->configs)
        TR_TRY(add_if_missing(self, config, err));
    entry *entries = TR_ITEMS(self->entries.values, entry);
    if (!entries) return TR_FAIL(err, TR_ERR_INPUT, "the files hold no results");
    /* Only a plan's shard can be empty. Any other run that printed nothing has failed. */
    if (empty_file && !args->text[OPT_PLAN] && !tr_map_count(&self->covered))
        return TR_FAIL(err, TR_ERR_INPUT, "%s holds no results", empty_file);
    qsort(entries, tr_map_count(&self->entries), sizeof *entries, compare_positions);
    return TR_OK;
}

static tr_status judge_all(merger *self, const tr_suite *plan, cli_reporter *reporter,
                           tr_error *err) {
    cli_gate *gate = &reporter->gate;
    TR_TRY(cli_gate_open(gate, err));
    bool known = !gate->judge.path;
    TR_EACH (const entry, each, self->entries.values)
        known = known || tr_baseline_knows(&gate->judge.baseline, &each->result);
    if (!known)
        return cli_gate_refuse_baseline(
            gate, TR_ITEMS(self->entries.values, entry)->result.workload, err);
    tr_shards_exclude_others(plan, &gate->judge.baseline);
    gate->judge.needs_all = !self->args->text[OPT_PLAN];
    TR_EACH (entry, each, self->entries.values) {
        tr_verdict verdict = tr_judge_result(&gate->judge, &each->result);
        cli_add_comparison(each->row, &verdict);
        cli_gate_report_result(gate, &each->result, &verdict, each->row, 0);
        cli_report_add(&reporter->report, each->row);
        each->row = NULL;
    }
    if (gate->judge.needs_all) check_shards(&self->shards, gate);
    return cli_gate_finish(gate, err);
}

static tr_status merge(const cli_args *args, tr_error *err) {
    merger self = {.args = args};
    cli_reporter reporter = cli_reporter_start(args);
    tr_suite plan = {0};
    tr_status status = read_all(&self, &plan, err);
    if (!status) status = judge_all(&self, &plan, &reporter, err);
    cli_reporter_finish(&reporter);
    tr_suite_free(&plan);
    TR_EACH (entry, each, self.entries.values)
        cJSON_Delete(each->row);
    tr_map_free(&self.entries);
    tr_map_free(&self.covered);
    tr_shards_free(&self.shards);
    return status;
}

const cli_command cli_merge = {
    .name = "merge",
    .usage = "RESULTS...",
    .summary = "Joins the results of a plan's shards, and judges them as one run",
    .details = "RESULTS are what `run` printed with --json or --csv. A missing shard fails. "
               "Without --plan, so does\n"
               "a result that only the baseline has.",
    .example = "shard*.json --plan plan.json --baseline main.json --junit results.xml --json",
    .options = {OPT_BASELINE, OPT_TOLERANCE, OPT_JUNIT, OPT_PLAN, OPT_TARGET_DEVICE},
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .common = {OPT_JSON, OPT_CSV},
    .run = merge};
