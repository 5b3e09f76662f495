#include <math.h>
#include <string.h>

#include "base/map.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/planned.h"
#include "cli/run_sheet.h"
#include "tuner/suite/rows.h"

typedef struct {
    const cli_args *args;
    cJSON *rows;
    tr_map names;
    tr_buffer named_rows; /* Of cJSON *, by the number of the run config's name. */
    size_t repeated;
} merger;

static bool is_one_of(const char *key, const char *words) {
    char padded[64];
    snprintf(padded, sizeof padded, " %.60s ", key);
    return strstr(words, padded) != NULL;
}

/* CSV has only text. */
static cJSON *restore_types(const cJSON *row) {
    cJSON *typed = cJSON_CreateObject();
    const cJSON *cell;
    cJSON_ArrayForEach(cell, row) {
        const char *key = cell->string;
        const double number = tr_row_number(row, key);
        const bool is_truth = is_one_of(key, " correct predicted portable slower "),
                   is_number =
                       isfinite(number) &&
                       is_one_of(key, " cycles seconds macs gops utilization index position "
                                      "baseline_cycles change error_number ");
        cJSON_AddItemToObject(typed, key,
                              is_truth    ? cJSON_CreateBool(tr_row_says(row, key, true))
                              : is_number ? cJSON_CreateNumber(number)
                                          : cJSON_Duplicate(cell, true));
    }
    return typed;
}

static tr_status add_row(void *context, const cJSON *row, tr_error *err) {
    merger *self = context;
    TR_TRY(tr_baseline_settle_keys(row->child, err));
    const char *name = tr_json_get_text(row, "run_config");
    tr_baseline_row readable;
    if (!*tr_json_get_text(row, "workload") ||
        (!tr_row_says(row, "correct", true) && !tr_row_says(row, "correct", false)))
        return TR_FAIL(err, TR_ERR_INPUT,
                       "a row of `run` has a workload, and correct as true or false");
    TR_TRY(tr_baseline_read_row(row, &readable, err));
    cJSON *typed = restore_types(row);
    cJSON_AddItemToArray(self->rows, typed);
    if (!*name) return TR_OK;
    size_t number;
    TR_TRY(tr_map_number(&self->names, name, strlen(name), &number, err));
    if (number == TR_LENGTH(self->named_rows, cJSON *)) {
        tr_buffer_append(&self->named_rows, &typed, sizeof(cJSON *));
        return tr_buffer_status(&self->named_rows, err);
    }
    cJSON **earlier = &TR_ITEMS(self->named_rows, cJSON *)[number];
    cJSON_Delete(cJSON_DetachItemViaPointer(self->rows, *earlier));
    *earlier = typed;
    self->repeated++;
    return TR_OK;
}

/* So that a shard which never reported cannot pass. */
static void add_missing_rows(merger *self, const tr_suite *plan) {
    for (size_t i = 0; i < tr_suite_length(plan); i++) {
        const tr_run_config *config = tr_suite_at(plan, i);
        if (tr_map_has(&self->names, config->name, strlen(config->name))) continue;
        cJSON *row = cJSON_CreateObject();
        cJSON_AddStringToObject(row, "workload", config->workload.name);
        cJSON_AddStringToObject(row, "device", config->device);
        cJSON_AddFalseToObject(row, "correct");
        cJSON_AddStringToObject(row, "error",
                                "it is in the plan, but no shard has a result for it");
        cli_label_row(row, config);
        cJSON_AddItemToArray(self->rows, row);
    }
}

static int compare_positions(const void *a, const void *b) {
    const double x = tr_json_get_number(*(const cJSON *const *)a, "position"),
                 y = tr_json_get_number(*(const cJSON *const *)b, "position");
    return (x > y) - (x < y);
}

static tr_status read_all(merger *self, tr_suite *plan, tr_error *err) {
    static const char *const header_keys[] = {"workload", NULL};
    const cli_args *args = self->args;
    if (args->text[OPT_TARGET_DEVICE] && !args->text[OPT_PLAN])
        return TR_FAIL(err, TR_ERR_INPUT, "--target-device needs --plan");
    if (args->text[OPT_PLAN]) TR_TRY(cli_planned_read(args, false, plan, err));
    for (size_t i = 0; i < args->operand_count; i++)
        TR_TRY(tr_rows_read(args->operands[i], header_keys, add_row, self, err));
    add_missing_rows(self, plan);
    tr_json_sort(self->rows, compare_positions);
    if (self->repeated)
        cli_say("note: %zu results are given again; the later ones count", self->repeated);
    return self->rows->child ? TR_OK : TR_FAIL(err, TR_ERR_INPUT, "the files hold no results");
}

static tr_status judge_all(merger *self, cli_run_sheet *sheet, tr_error *err) {
    TR_TRY(cli_gate_open(&sheet->gate, err));
    const cJSON *known = self->rows->child;
    while (known->next && !cli_gate_knows(&sheet->gate, tr_json_get_text(known, "workload")))
        known = known->next;
    TR_TRY(cli_gate_need(&sheet->gate, tr_json_get_text(known, "workload"), err));
    for (cJSON *row; (row = cJSON_DetachItemFromArray(self->rows, 0));) {
        cli_gate_judge_row(&sheet->gate, row);
        cli_report_add(&sheet->report, row);
    }
    return cli_gate_finish(&sheet->gate, err);
}

static tr_status merge(const cli_args *args, tr_error *err) {
    merger self = {.args = args, .rows = cJSON_CreateArray()};
    cli_run_sheet sheet = cli_run_sheet_start(args);
    tr_suite plan = {0};
    tr_status status = read_all(&self, &plan, err);
    if (!status) status = judge_all(&self, &sheet, err);
    cli_run_sheet_finish(&sheet);
    tr_suite_free(&plan);
    cJSON_Delete(self.rows);
    tr_map_free(&self.names);
    tr_buffer_free(&self.named_rows);
    return status;
}

const cli_command cli_merge = {
    .name = "merge",
    .usage = "RESULTS...",
    .summary = "Joins the results of a plan's shards, and judges them as one run",
    .details = "RESULTS are what `run` printed with --json or --csv. With --plan, a run config "
               "without a result\nfails.",
    .example = "shard*.json --plan plan.json --baseline main.json --junit results.xml --json",
    .options = {OPTION(PLAN), OPTION(TARGET_DEVICE), OPTION(BASELINE), OPTION(TOLERANCE),
                OPTION(JUNIT)},
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .run = merge};
