#include "cli/common/table.h"
#include "cli/stream/commands.h"

static const cli_column columns[] = {{"case", "case", CELL_TEXT},
                                     {"ok", "ok", CELL_TEXT},
                                     {"insn_count", "instructions", CELL_COUNT},
                                     {"stats.gemm_steps", "GEMM steps", CELL_COUNT},
                                     {"stats.reset_steps", "reset steps", CELL_COUNT},
                                     {"stats.alu_steps", "ALU steps", CELL_COUNT},
                                     {"stats.read_bytes", "bytes read", CELL_COUNT},
                                     {"stats.write_bytes", "bytes written", CELL_COUNT},
                                     {"stats.max_tokens", "tokens", CELL_COUNT},
                                     {"error", NULL, CELL_TEXT}};

static tr_status check_case(void *context, const char *folder, const tr_case *found,
                            tr_error *err) {
    cli_report *report = context;
    const tr_stream stream = tr_case_stream(found);
    tr_stream_stats stats;
    const tr_status status = tr_stream_check(
        &stream, report->args->text[OPT_PORTABLE] ? TR_CHECK_PORTABLE : TR_CHECK_PLAIN, &stats,
        err);
    cJSON *row = cli_case_row(folder, found);
    cJSON_AddBoolToObject(row, "ok", !status);
    tr_json_add_count(row, "insn_count", stream.insn_count);
    if (status)
        cJSON_AddStringToObject(row, "error", err->text);
    else
        cJSON_AddItemToObject(row, "stats", tr_case_stats_to_json(&stats));
    cli_report_add(report, row);
    return status;
}

static tr_status check(const cli_args *args, tr_error *err) {
    cli_report report = CLI_REPORT(args, columns);
    const tr_status status = cli_each_case(args, check_case, &report, err);
    cli_report_finish(&report);
    return status;
}

const cli_command cli_check = {
    .name = "check",
    .usage = "CASE...",
    .summary = "Finds faults in streams without running them",
    .details = "Names the first instruction with a deadlock, a race, a read before a write or an "
               "index out of range.\n"
               "With --portable, also the first that upstream's hardware would get wrong.",
    .example = "tests/vectors/1x16-conv3x3 --portable",
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .common = {OPT_HW, OPT_PORTABLE, OPT_JSON, OPT_CSV},
    .run = check};
