#include <string.h>

#include "base/process.h"
#include "base/text.h"
#include "cli/common/console.h"
#include "cli/common/device_specs.h"
#include "cli/common/table.h"
#include "cli/verify/commands.h"
#include "tuner/verify/verify.h"

enum {
    OPT_STAGES = OPT_SHARED_END,
    OPT_BUDGET,
    OPT_FAIL_FAST,
    OPT_NO_DIAGNOSIS,
    OPT_JUNIT,
    OPT_VECTORS,
};

static const cli_option_specs options = {
    [OPT_STAGES] = {"stages", .value = "LIST", .help = "run only these stages",
                    .values = CLI_COMMA_LIST},
    [OPT_BUDGET] = {"budget", .value = "S",
                    .help = "run rounds of random checks for this many seconds (one round)"},
    [OPT_FAIL_FAST] = {"fail-fast", .help = "stop at the first failure"},
    [OPT_NO_DIAGNOSIS] = {"no-diagnosis", .help = "do not look for the first wrong instruction"},
    [OPT_FAILURES] = {"failures", .value = "DIR",
                      .help = "save a small failing case and its waveform here",
                      .path = CLI_WRITES_FOLDER},
    [OPT_JUNIT] = {"junit", .value = "FILE", .help = "write the results as JUnit XML",
                   .path = CLI_WRITES_FILE},
    [OPT_VECTORS] = {"vectors", .value = "DIR",
                     .help = "run the case folders in DIR, and not the installed vectors"},
};

static const cli_column columns[] = {
    {"device", "device", CELL_TEXT},  {"hw", "hardware", CELL_TEXT},
    {"stage", "stage", CELL_TEXT},    {"result", "result", CELL_TEXT},
    {"passed", "passed", CELL_COUNT}, {"skipped", "skipped", CELL_COUNT},
    {"cycles", "cycles", CELL_COUNT}, {"host_seconds", "seconds", CELL_DECIMAL},
    {"detail", "detail", CELL_TEXT},  {"planned", NULL, CELL_COUNT},
    {"cut_short", NULL, CELL_TEXT},   {"error", NULL, CELL_TEXT},
    {"repeat", NULL, CELL_TEXT}};

typedef struct {
    cli_report table;
    tr_buffer errors; /* They are printed after the table. */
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
    cli_report_add(&self->table, tr_json_copy(row));
}

static tr_status verify_all(const cli_args *args, printer *out, tr_junit *junit, bool *passed,
                            tr_error *err) {
    static const tr_notes progress = {show_progress, NULL};
    tr_device_spec specs[CLI_MAX_DEVICES];
    size_t count;
    tr_path program;
    double budget = 0;
    if (args->text[OPT_BUDGET])
        TR_TRY(tr_text_seconds(args->text[OPT_BUDGET], "--budget", &budget, err));
    TR_TRY(cli_device_specs_by_hw(args, specs, &count, err));
    TR_TRY(cli_need_ports(args, err));
    TR_TRY(tr_process_own_path(&program, err));
    const char *const worker[] = {program.text, TR_VERIFY_WORKER_COMMAND, NULL};
    for (size_t i = 0; i < count && (*passed || !args->text[OPT_FAIL_FAST]); i++) {
        const size_t reported = out->errors.size;
        /* The folder holds one case, which is to be that of the first failure. */
        tr_verify verify = {.spec = specs[i],
                            .stages = args->text[OPT_STAGES],
                            .vectors = args->text[OPT_VECTORS],
                            .budget_seconds = budget,
                            .stops_at_failure = args->text[OPT_FAIL_FAST] != NULL,
                            .skips_diagnosis = args->text[OPT_NO_DIAGNOSIS] != NULL,
                            .failures = *passed ? args->text[OPT_FAILURES] : NULL,
                            .worker_command = worker,
                            .junit = junit,
                            .notes = &cli_notes,
                            .progress = args->text[OPT_QUIET] ? NULL : &progress,
                            .show = show_row,
                            .context = out};
        TR_TRY(tr_verify_run(&verify, err));
        *passed &= verify.has_passed;
        if (!verify.has_passed && out->errors.size == reported)
            tr_buffer_printf(&out->errors, "error: %s is not verified, as %s\n", specs[i].uri,
                             budget > 0 ? "a stage compared nothing within --budget"
                                        : "none of these stages can run on it");
    }
    return TR_OK;
}

static tr_status run(const cli_args *args, tr_error *err) {
    printer out = {.table = CLI_REPORT(args, columns)};
    tr_junit junit = {0};
    bool passed = true;
    tr_status status = verify_all(args, &out, &junit, &passed, err);
    cli_report_finish(&out.table);
    for (char *rest = out.errors.data, *line; (line = tr_text_split(&rest, '\n')) && *line;)
        cli_say("%s", line);
    if (!status && args->text[OPT_JUNIT])
        status = tr_junit_write(&junit, "tilerig verify", args->text[OPT_JUNIT], err);
    tr_buffer_free(&junit.cases);
    tr_buffer_free(&out.errors);
    return status || passed ? status : CLI_FAIL_REPORTED(err, TR_ERR_MISMATCH);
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
    .options = {OPT_STAGES, OPT_BUDGET, OPT_FAIL_FAST, OPT_NO_DIAGNOSIS, OPT_FAILURES, OPT_JUNIT,
                OPT_VECTORS, RTL_OPTIONS},
    .takes_several_hw = true,
    .run = run};

const cli_folder cli_verify_folder = {
    .options = options,
    .commands = {&command},
    .children = {{TR_VERIFY_WORKER_COMMAND, false, serve_checks}}};
