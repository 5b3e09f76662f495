#include <stdlib.h>

#include "cli/common/console.h"
#include "cli/common/table.h"
#include "cli/extras/study/commands.h"
#include "extras/jobs/log_folder.h"
#include "extras/study/summary.h"

static const cli_column operation_columns[] = {{"timestamp", "timestamp", CELL_TEXT},
                                               {"op", "op", CELL_TEXT},
                                               {"n", "n", CELL_COUNT},
                                               {"p50 (ms)", "p50 (ms)", CELL_FINE},
                                               {"p99 (ms)", "p99 (ms)", CELL_FINE},
                                               {"mean (ms)", "mean (ms)", CELL_FINE}};
static const cli_column search_columns[] = {{"timestamp", "timestamp", CELL_TEXT},
                                            {"search", "search", CELL_TEXT},
                                            {"geomean_reward", "geomean_reward", CELL_FINE}};

static void print_rows(cli_report report, cJSON *rows) {
    for (cJSON *row; (row = cJSON_DetachItemFromArray(rows, 0));)
        cli_report_add(&report, row);
    cli_report_finish(&report);
}

tr_status cli_print_summary(const cli_args *args, const char *const *folders, size_t count,
                            tr_error *err) {
    tr_summary summary = {0};
    tr_status status = TR_OK;
    for (size_t i = 0; !status && i < count; i++)
        status = tr_summary_add(&summary, folders[i], &cli_notes, err);
    if (!status) {
        tr_summary_sort(&summary);
        print_rows(CLI_REPORT(args, operation_columns), summary.operations);
        if (summary.operations && summary.searches && !args->text[OPT_JSON]) puts("");
        print_rows(CLI_REPORT(args, search_columns), summary.searches);
        if (!summary.operations && !summary.searches)
            cli_say("note: no results of `opbench` or `compare` were found");
    }
    cJSON_Delete(summary.operations);
    cJSON_Delete(summary.searches);
    return status;
}

static tr_status show(const cli_args *args, const char *const *groups, size_t group_count,
                      tr_error *err) {
    const char **folders =
        calloc(args->operand_count + args->given_count + group_count, sizeof(char *));
    if (!folders) return TR_NO_MEMORY(err);
    size_t count = cli_option_values(args, OPT_OUTDIRS, folders);
    for (size_t i = 0; i < args->operand_count; i++)
        folders[count++] = args->operands[i];
    tr_path paths[2];
    tr_status status = TR_OK;
    for (size_t i = count ? group_count : 0; !status && i < group_count; i++) {
        status = tr_log_group_path(groups[i], &paths[i], err);
        if (!status && tr_path_is_folder(paths[i].text)) folders[count++] = paths[i].text;
    }
    if (!status) status = cli_print_summary(args, folders, count, err);
    free(folders);
    return status;
}

static tr_status show_all(const cli_args *args, tr_error *err) {
    return show(args, (const char *[]){TR_GROUP_OPERATIONS, TR_GROUP_SEARCHES}, 2, err);
}

static tr_status show_operations(const cli_args *args, tr_error *err) {
    return show(args, (const char *[]){TR_GROUP_OPERATIONS}, 1, err);
}

const cli_command cli_info = {.name = "info",
                              .usage = "[DIR...]",
                              .summary = "Sums up the results of opbench and compare",
                              .details = "Searches the folders, or else all their log folders.",
                              .example = "~/logs/tilerig/op_benchmarks/latest",
                              .options = {OPT_OUTDIRS},
                              .max_operands = SIZE_MAX,
                              .common = {OPT_JSON, OPT_CSV},
                              .run = show_all};

const cli_command cli_opbench_info = {
    .name = "opbench info",
    .usage = "[DIR...]",
    .summary = "Sums up the times",
    .details = "Searches the folders, or else all log folders of opbench.",
    .example = "--outdirs times",
    .options = {OPT_OUTDIRS},
    .max_operands = SIZE_MAX,
    .common = {OPT_JSON, OPT_CSV},
    .run = show_operations};
