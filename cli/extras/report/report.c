#include "extras/report/report.h"
#include "cli/common/console.h"
#include "cli/common/setup.h"
#include "cli/extras/report/commands.h"
#include "isa/hw_name.h"

static tr_status run(const cli_args *args, tr_error *err) {
    const char *output = args->text[OPT_OUTPUT_FILE];
    if (!output) return TR_FAIL(err, TR_ERR_INPUT, "report needs -o FILE, such as -o report.html");
    tr_hw hw[CLI_MAX_DEVICES];
    tr_hw_name names[CLI_MAX_DEVICES];
    cli_args one = *args;
    for (size_t i = 0; i < args->hw_count; i++) {
        one.text[OPT_HW] = args->hw_names[i];
        TR_TRY(cli_read_hw(&one, &hw[i], err));
        names[i] = tr_hw_name_of(args->hw_names[i], &hw[i]);
    }
    const char *const *inputs = (const char *const *)args->operands;
    const tr_report_request request = {inputs, args->operand_count, output,    .hw = hw,
                                       names,  args->hw_count,      &cli_notes};
    TR_TRY(tr_report_write(&request, err));
    if (!args->text[OPT_QUIET]) cli_say("wrote %s", output);
    return TR_OK;
}

static const cli_command report = {
    .name = "report",
    .usage = "INPUT... -o FILE",
    .summary = "Makes one self-contained HTML page from logs and results",
    .details = "INPUT is an AutoTVM log, a .trials file, a trace, the --json or --csv output of "
               "run, tune, sweep\nor compare, or a folder of such files. If the results are not "
               "of a board's hardware, give\neach config with --hw to get the roofline and the "
               "stage timeline.",
    .example = "rtl.conv2d.log.trials results.json -o report.html",
    .options = {OPT_OUTPUT_FILE},
    .min_operands = 1,
    .max_operands = SIZE_MAX,
    .takes_several_hw = true,
    .common = {OPT_HW, OPT_QUIET},
    .run = run};

const cli_folder cli_report_folder = {.group = "Extras: reports and logs", .commands = {&report}};
