#include <stdlib.h>
#include <string.h>

#include "cli/common/console.h"
#include "cli/common/output.h"
#include "cli/common/setup.h"
#include "cli/common/table.h"
#include "cli/extras/jobs/jobs.h"
#include "cli/extras/study/commands.h"
#include "driver/workload/table/table.h"
#include "extras/jobs/list.h"
#include "extras/study/comparison.h"
#include "tuner/resolve/workloads.h"

static const cli_column columns[] = {{"search", NULL, CELL_TEXT},
                                     {"benchmark", NULL, CELL_TEXT},
                                     {"scaled_size", NULL, CELL_FINE},
                                     {"size", NULL, CELL_COUNT},
                                     {"baseline_size", NULL, CELL_COUNT}};
static const cli_column curve_columns[] = {
    {"search", NULL, CELL_TEXT}, {"benchmark", NULL, CELL_TEXT},
    {"seed", NULL, CELL_COUNT},  {"trial", NULL, CELL_COUNT},
    {"size", NULL, CELL_COUNT},  {"baseline_size", NULL, CELL_COUNT}};

enum { MOST_JOBS = 10000000 };

typedef struct {
    cli_args args;
    cli_setup setup;
    tr_buffer strategies; /* Of const tr_strategy *. */
    tr_compared_search common;
    tr_path folder, results_path, curves_path;
    cli_report console, results, curves;
    bool failed;
} comparison;

static size_t count_workloads(const comparison *self) {
    return TR_LENGTH(self->setup.workloads, tr_workload);
}

static size_t count_strategies(const comparison *self) {
    return TR_LENGTH(self->strategies, tr_strategy *);
}

/* Repetitions change slowest, and workloads fastest. */
static tr_compared_search search_at(const comparison *self, size_t number) {
    tr_compared_search search = self->common;
    search.workload = &TR_ITEMS(self->setup.workloads, tr_workload)[number % count_workloads(self)];
    search.strategy =
        TR_ITEMS(self->strategies,
                 const tr_strategy *)[number / count_workloads(self) % count_strategies(self)];
    search.seed += number;
    return search;
}

static void describe_job(void *context, size_t number, cJSON *job) {
    const tr_compared_search search = search_at(context, number);
    tr_compared_search_describe(&search, job);
}

static cJSON *start_row(const tr_compared_search *search, const cJSON *result, double size) {
    const double baseline = tr_json_get_number(result, "baseline_size");
    cJSON *row = cJSON_CreateObject();
    cJSON_AddStringToObject(row, "search", search->strategy->name);
    cJSON_AddStringToObject(row, "benchmark", search->workload->name);
    cJSON_AddItemToObject(row, "scaled_size", tr_json_float(size > 0 ? baseline / size : 0));
    cJSON_AddItemToObject(row, "size", size > 0 ? cJSON_CreateNumber(size) : cJSON_CreateNull());
    cJSON_AddNumberToObject(row, "baseline_size", baseline);
    tr_json_add_count(row, "seed", search->seed);
    return row;
}

static tr_status write_point(const comparison *self, const tr_compared_search *search,
                             const cJSON *result, double trial, double size, tr_error *err) {
    cJSON *row = start_row(search, result, size);
    cJSON_AddNumberToObject(row, "trial", trial);
    const tr_status status = cli_report_append(&self->curves, row, err);
    cJSON_Delete(row);
    return status;
}

static tr_status write_curve(const comparison *self, const tr_compared_search *search,
                             const cJSON *result, tr_error *err) {
    const double trials = tr_json_get_number(result, "trials");
    const cJSON *point, *curve = tr_json_get(result, "curve");
    cJSON_ArrayForEach(point, curve) {
        const double trial = point->child->valuedouble, size = point->child->next->valuedouble;
        TR_TRY(write_point(self, search, result, trial, size, err));
        if (!point->next && trial < trials)
            TR_TRY(write_point(self, search, result, trials, size, err));
    }
    return TR_OK;
}

static tr_status take_result(void *context, size_t number, tr_status status, const cJSON *result,
                             tr_error *err) {
    comparison *self = context;
    const tr_compared_search search = search_at(self, number);
    const char *fault = tr_json_get_text(result, status ? "error" : "fault");
    if (status == TR_ERR_LINK) return TR_FAIL(err, status, "%s", fault);
    if (*fault) cli_say("error: %s on %s: %s", search.strategy->name, search.workload->name, fault);
    self->failed = self->failed || status || *fault;
    if (status) return TR_OK;
    const double size = tr_json_get_number(result, "size");
    cJSON *row = start_row(&search, result, size);
    tr_json_add_count(row, "trials", tr_json_get_count(result, "trials"));
    const tr_status written = cli_report_append(&self->results, row, err);
    if (self->args.text[OPT_JSON] || self->args.text[OPT_CSV]) {
        cli_report_add(&self->console, row);
    } else {
        cli_show_status("");
        printf("%s\t%.3fx\n", search.workload->name,
               size > 0 ? tr_json_get_number(result, "baseline_size") / size : 0);
        cli_results_flush();
        cJSON_Delete(row);
    }
    return written ? written : write_curve(self, &search, result, err);
}

static tr_status add_search(comparison *self, const char *name, tr_error *err) {
    TR_TRY_AT(tr_strategy_find(name, &self->common.strategy, err), err, "--search");
    return tr_buffer_add(&self->strategies, &self->common.strategy, sizeof(tr_strategy *), err);
}

static tr_status add_benchmark(comparison *self, const char *name, tr_error *err) {
    tr_built_in_table table;
    if (strcmp(name, "all") != 0)
        return tr_resolve_workloads(name, &cli_notes, &self->setup.workloads, err);
    for (size_t i = 0; tr_table_built_in(i, &table); i++)
        TR_TRY(add_benchmark(self, table.name, err));
    return TR_OK;
}

/* Calls `add` for each name in the option's lists, or in the list `usual` if it was not given. */
static tr_status add_each(comparison *self, cli_option option, const char *usual,
                          tr_status (*add)(comparison *, const char *, tr_error *), tr_error *err) {
    const char *lists[CLI_MAX_GIVEN + 1] = {usual};
    cli_option_values(&self->args, option, lists);
    tr_status status = TR_OK;
    for (size_t i = 0; !status && lists[i]; i++) {
        cJSON *names = tr_list_split(lists[i]);
        if (!names->child) status = add(self, "", err);
        for (const cJSON *name = names->child; !status && name; name = name->next)
            status = add(self, name->valuestring, err);
        cJSON_Delete(names);
    }
    return status;
}

static int compare_names(const void *a, const void *b) {
    return strcmp(((const tr_workload *)a)->name, ((const tr_workload *)b)->name);
}

static tr_status prepare(comparison *self, tr_error *err) {
    const cli_args *args = &self->args;
    const char *const *text = args->text;
    self->common = (tr_compared_search){.spec = &self->setup.devices->spec,
                                        .access = cli_farm_access(args),
                                        .seed = (uint64_t)args->number[OPT_SEED],
                                        .budget = (uint64_t)args->number[OPT_BUDGET],
                                        .max_range = (uint64_t)args->number[OPT_MAX_RANGE],
                                        .population = (uint32_t)args->number[OPT_POP_SIZE],
                                        .blind = text[OPT_BLIND] != NULL,
                                        .repeats = cli_repeats(args)};
    if (args->device_count > 1) return TR_FAIL(err, TR_ERR_INPUT, "compare takes one -d");
    if (!args->operand_count && !text[OPT_BENCHMARK])
        return TR_FAIL(err, TR_ERR_INPUT, "usage: tilerig compare %s", cli_compare.usage);
    TR_TRY(add_each(self, OPT_SEARCH, "random,hillclimb,genetic", add_search, err));
    if (text[OPT_OBJECTIVE])
        TR_TRY(tr_objective_find(text[OPT_OBJECTIVE], &self->common.objective, err));
    TR_TRY(add_each(self, OPT_BENCHMARK, NULL, add_benchmark, err));
    TR_TRY(cli_setup_tasks(args, &self->setup, err));
    if (count_workloads(self) > 1)
        qsort(self->setup.workloads.data, count_workloads(self), sizeof(tr_workload),
              compare_names);
    TR_EACH (const tr_strategy *, strategy, self->strategies) {
        self->common.strategy = *strategy;
        TR_TRY(tr_compared_search_check(&self->common, &self->setup.devices->target, err));
    }
    return TR_OK;
}

static tr_status run_all(comparison *self, tr_error *err) {
    const cli_args *args = &self->args;
    TR_TRY(prepare(self, err));
    const uint64_t jobs =
        (uint64_t)args->number[OPT_REPETITIONS] * count_strategies(self) * count_workloads(self);
    if (jobs > MOST_JOBS)
        return TR_FAIL(err, TR_ERR_INPUT, "more than the limit of %d searches", MOST_JOBS);
    TR_TRY(tr_try_device(self->setup.devices, &cli_notes, err));
    TR_TRY(cli_make_outdir(args, TR_GROUP_SEARCHES, &self->folder, err));
    TR_TRY(tr_path_format(&self->results_path, err, "%s/results.csv", self->folder.text));
    TR_TRY(tr_path_format(&self->curves_path, err, "%s/curves.csv", self->folder.text));
    TR_TRY(cli_report_create(&self->results, self->results_path.text, err));
    TR_TRY(cli_report_create(&self->curves, self->curves_path.text, err));
    const bool alone = self->setup.devices->target.exclusive && !self->setup.devices[0].offer;
    const tr_job_batch batch = {.kind = &tr_comparison_job,
                                .job_count = (size_t)jobs,
                                .worker_count = alone,
                                .describe = describe_job,
                                .take = take_result,
                                .context = self};
    TR_TRY(cli_run_jobs(args, batch, err));
    if (!args->text[OPT_JSON] && !args->text[OPT_CSV]) {
        puts("");
        TR_TRY(cli_print_summary(args, (const char *[]){self->folder.text}, 1, err));
    }
    return self->failed ? CLI_FAIL_REPORTED(err, TR_ERR_MISMATCH) : TR_OK;
}

static tr_status compare(const cli_args *args, tr_error *err) {
    comparison self = {.args = *args,
                       .console = CLI_REPORT(args, columns),
                       .results = CLI_REPORT(args, columns),
                       .curves = CLI_REPORT(args, curve_columns)};
    /* `sim` counts the same cycles as `rtl`, and is many times faster. */
    if (!args->text[OPT_DEVICE] && !args->text[OPT_RTL] && !args->text[OPT_BACK_PRESSURE])
        self.args.devices[0] = "sim";
    const tr_status status = run_all(&self, err);
    cli_report_finish(&self.results);
    cli_report_finish(&self.curves);
    tr_buffer_free(&self.strategies);
    cli_setup_free(&self.setup);
    return status;
}

const cli_command cli_compare = {
    .name = "compare",
    .usage = "WORKLOAD...",
    .summary = "Compares searches by what they find within a budget",
    .details = "Each search runs on each workload, on -d or else on sim, and is scored against the "
               "config that\n"
               "`run` takes without a log. Writes results.csv and curves.csv.\n" CLI_WORKLOAD_HELP,
    .example = "resnet-18 --search random,genetic --budget 50 --repetitions 3",
    .options = {OPT_TIMEOUT, REPEAT_OPTIONS, RTL_OPTIONS, FARM_OPTIONS, OPT_OUTDIR, OPT_SEARCH,
                OPT_BENCHMARK, OPT_BUDGET, OPT_REPETITIONS, OPT_OBJECTIVE, OPT_MAX_RANGE,
                OPT_POP_SIZE, OPT_BLIND},
    .device_help = "sim (default), rtl, " CLI_BOARD_DEVICES ", " CLI_PROCESSOR_DEVICES ", farm:KEY",
    .max_operands = SIZE_MAX,
    .run = compare};
