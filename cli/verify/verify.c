#include <string.h>

#include "base/process.h"
#include "base/text.h"
#include "cli/common/console.h"
#include "cli/common/device_specs.h"
#include "cli/common/failures.h"
#include "cli/common/table.h"
#include "cli/verify/commands.h"
#include "tuner/verify/verify.h"

enum {
    OPT_STAGES = OPT_SHARED_END,
    OPT_BUDGET,
    OPT_FAIL_FAST,
    OPT_JUNIT,
    OPT_VECTORS,
    OPT_COVERAGE,
    OPT_COVERAGE_DATA,
};

static const cli_option_specs options = {
    [OPT_STAGES] = {"stages", .value = "LIST", .help = "run only these stages",
                    .values = CLI_COMMA_LIST},
    [OPT_BUDGET] = {"budget", .value = "S",
                    .help = "run rounds of random checks for this many seconds (one round)"},
    [OPT_TOLERANCE] = {"tolerance", .value = "PERCENT",
                       .help = "also fail if a stream is this much slower than the timing model"},
    [OPT_FAIL_FAST] = {"fail-fast", .help = "stop at the first failure"},
    [OPT_JUNIT] = {"junit", .value = "FILE", .help = "write the results as JUnit XML",
                   .path = CLI_WRITES_FILE},
    [OPT_VECTORS] = {"vectors", .value = "DIR",
                     .help = "run the case folders in DIR, and not the installed vectors"},
    [OPT_COVERAGE] = {"coverage", .help = "print Verilator's line and toggle coverage by file"},
    [OPT_COVERAGE_DATA] = {"coverage-data", .value = "FILE",
                           .help = "write the counts for verilator_coverage",
                           .path = CLI_WRITES_FILE},
};

static const cli_column columns[] = {
    {"device", "device", CELL_TEXT},  {"hw", "hardware", CELL_TEXT},
    {"stage", "stage", CELL_TEXT},    {"result", "result", CELL_TEXT},
    {"passed", "passed", CELL_COUNT}, {"skipped", "skipped", CELL_COUNT},
    {"cycles", "cycles", CELL_COUNT}, {"host_seconds", "seconds", CELL_DECIMAL},
    {"detail", "detail", CELL_TEXT},  {"planned", NULL, CELL_COUNT},
    {"cut_short", NULL, CELL_TEXT},   {"error", NULL, CELL_TEXT},
    {"repeat", NULL, CELL_TEXT}};

static const cli_column coverage_columns[] = {{"file", "file", CELL_TEXT},
                                              {"lines", "lines", CELL_COUNT},
                                              {"lines_covered", NULL, CELL_COUNT},
                                              {"line_coverage", "covered", CELL_PERCENT},
                                              {"toggles", "toggles", CELL_COUNT},
                                              {"toggles_covered", NULL, CELL_COUNT},
                                              {"toggle_coverage", "covered", CELL_PERCENT},
                                              {"missed_lines", "missed lines", CELL_TEXT}};

typedef struct {
    cli_report table;
    tr_junit junit;
    tr_coverage coverage;
    tr_buffer errors; /* They are printed after the table. */
    tr_map folders;   /* For cli_failure_folder. */
    bool has_failed, skipped_vectors, ran_vectors;
} printer;

static void show_progress(void *context, const char *text) {
    (void)context;
    cli_show_status(text);
}

static void show_row(void *context, const cJSON *row) {
    printer *self = context;
    const char *stage = tr_json_get_text(row, "stage"), *result = tr_json_get_text(row, "result");
    if (strcmp(result, "failed") == 0)
        tr_buffer_printf(&self->errors, "error: %s: %s: %s%s\n  to repeat it: %s\n", stage,
                         tr_json_get_text(row, "check"), tr_json_get_text(row, "error"),
                         tr_json_get_text(tr_json_get(row, "finding"), "text"),
                         tr_json_get_text(row, "repeat"));
    if (strcmp(stage, "vectors") == 0) {
        self->skipped_vectors |= strcmp(result, "skipped") == 0;
        self->ran_vectors |= strcmp(result, "skipped") != 0;
    }
    cli_report_add(&self->table, tr_json_copy(row));
}

/* No check has failed, so the JUnit report needs a failure of its own. */
static void report_gap(printer *out, const char *device, const char *gap) {
    tr_buffer_printf(&out->errors, "error: %s is not verified, as %s\n", device, gap);
    tr_junit_add(&out->junit, &(tr_junit_case){.group = device,
                                               .name = "verdict",
                                               .failure_type = "not verified",
                                               .failure = gap,
                                               .output = ""});
    out->has_failed = true;
}

/* Saving a failure in such a folder would replace a case that this command reads. */
static bool has_vectors(const cli_args *args, const char *folder) {
    const char *vectors = args->text[OPT_VECTORS];
    return vectors && (tr_path_is_within(folder, vectors) || tr_path_is_within(vectors, folder));
}

static tr_status verify_one(const cli_args *args, const tr_device_spec *spec, double budget,
                            printer *out, tr_error *err) {
    static const tr_notes progress = {show_progress, NULL};
    const bool covers = args->text[OPT_COVERAGE] || args->text[OPT_COVERAGE_DATA];
    const tr_port_driver *driver;
    tr_path program, folder, small;
    TR_TRY(tr_process_own_path(&program, err));
    TR_TRY(tr_port_driver_find(spec->uri, &driver, err));
    do {
        TR_TRY(cli_failure_folder(args, &out->folders, "verify", driver->name, &folder, err));
    } while (has_vectors(args, folder.text));
    const tr_locate_request wanted = cli_locate_request(args, spec, folder.text, &small);
    const char *const worker[] = {program.text, TR_VERIFY_WORKER_COMMAND, NULL};
    tr_verify verify = {.spec = *spec,
                        .stages = args->text[OPT_STAGES],
                        .vectors = args->text[OPT_VECTORS],
                        .budget_seconds = budget,
                        .stops_at_failure = args->text[OPT_FAIL_FAST] != NULL,
                        .skips_diagnosis = !cli_should_locate(args, spec, TR_ERR_MISMATCH),
                        .failures = wanted.folder ? folder.text : NULL,
                        .without_wave = wanted.without_wave,
                        .slowest =
                            args->text[OPT_TOLERANCE] ? 1 + args->tolerance_percent / 100 : 0,
                        .worker_command = worker,
                        .junit = &out->junit,
                        .coverage = covers ? &out->coverage : NULL,
                        .notes = &cli_notes,
                        .progress = args->text[OPT_QUIET] ? NULL : &progress,
                        .show = show_row,
                        .context = out};
    TR_TRY(tr_verify_run(&verify, err));
    out->has_failed |= !verify.has_passed;
    if (verify.gap) report_gap(out, spec->uri, verify.gap);
    return TR_OK;
}

static tr_status verify_all(const cli_args *args, printer *out, tr_error *err) {
    tr_device_spec specs[CLI_MAX_DEVICES];
    size_t count;
    double budget = 0;
    if (args->text[OPT_BUDGET])
        TR_TRY(tr_text_seconds(args->text[OPT_BUDGET], "--budget", &budget, err));
    TR_TRY(cli_device_specs_by_hw(args, specs, &count, err));
    TR_TRY(cli_need_ports(args, err));
    for (size_t i = 0; i < count && !(out->has_failed && args->text[OPT_FAIL_FAST]); i++)
        TR_TRY(verify_one(args, &specs[i], budget / (double)count, out, err));
    /* The user's vectors may be for only one of the machines. */
    if (args->text[OPT_VECTORS] && out->skipped_vectors && !out->ran_vectors)
        report_gap(out, specs[0].uri, "none of the cases of --vectors can run on it");
    return TR_OK;
}

static tr_status print_coverage(const cli_args *args, const tr_coverage *coverage, tr_error *err) {
    cJSON *rows;
    TR_TRY(tr_coverage_summarize(coverage, &rows, err));
    cli_report table = CLI_REPORT(args, coverage_columns);
    if (!args->text[OPT_JSON]) putchar('\n');
    while (rows->child)
        cli_report_add(&table, cJSON_DetachItemFromArray(rows, 0));
    cli_report_finish(&table);
    cJSON_Delete(rows);
    return TR_OK;
}

static tr_status write_results(const cli_args *args, const printer *out, tr_error *err) {
    if (args->text[OPT_JUNIT])
        TR_TRY(tr_junit_write(&out->junit, "tilerig verify", args->text[OPT_JUNIT], err));
    if (args->text[OPT_COVERAGE_DATA])
        TR_TRY(tr_coverage_write(&out->coverage, args->text[OPT_COVERAGE_DATA], err));
    /* A model that crashed has left no counts. */
    if (!args->text[OPT_COVERAGE] || out->coverage.points.size == 0) return TR_OK;
    return print_coverage(args, &out->coverage, err);
}

static tr_status run(const cli_args *args, tr_error *err) {
    printer out = {.table = CLI_REPORT(args, columns)};
    tr_status status = verify_all(args, &out, err);
    cli_report_finish(&out.table);
    if (!status) status = write_results(args, &out, err);
    for (char *rest = out.errors.data, *line; (line = tr_text_split(&rest, '\n')) && *line;)
        cli_say("%s", line);
    tr_buffer_free(&out.junit.cases);
    tr_coverage_free(&out.coverage);
    tr_buffer_free(&out.errors);
    tr_map_free(&out.folders);
    return status || !out.has_failed ? status : CLI_FAIL_REPORTED(err, TR_ERR_MISMATCH);
}

static tr_status serve_checks(const char *operand, tr_error *err) {
    (void)operand, (void)err;
    tr_verify_serve(TR_CHILD_CHANNEL, &cli_notes);
    return TR_OK;
}

static const cli_command command = {
    .name = "verify",
    .usage = "[--rtl DIR] [--hw BOARD|FILE] [-d DEVICE]",
    .summary = "Runs the whole regression of a core, in a simulator or on a board",
    .details = "The stages are registers, errors, vectors, random, extremes, limits, addresses,\n"
               "back-pressure, layers and network. They take turns, so that a fault shows early.\n"
               "The exit status is 0 only if the core passes. It overwrites a board's memory.",
    .example = "--rtl my-hw --junit verify.xml",
    .options = {OPT_STAGES, OPT_BUDGET, OPT_FAIL_FAST, OPT_TOLERANCE, FAILURE_OPTIONS, OPT_JUNIT,
                OPT_COVERAGE, OPT_COVERAGE_DATA, OPT_VECTORS, RTL_OPTIONS},
    .common = {OPT_DEVICE, OPT_HW, OPT_PORTABLE, OPT_SEED, OPT_JSON, OPT_CSV, OPT_QUIET},
    .device_help = CLI_ACCELERATORS_HELP,
    .takes_several_hw = true,
    .run = run};

const cli_folder cli_verify_folder = {
    .options = options,
    .commands = {&command},
    .children = {{TR_VERIFY_WORKER_COMMAND, false, serve_checks}}};
