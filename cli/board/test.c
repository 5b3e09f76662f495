#include <stdlib.h>

#include "cli/board/commands.h"
#include "cli/common/console.h"
#include "cli/common/setup.h"
#include "cli/common/table.h"
#include "driver/board/recipe.h"
#include "driver/port/axi/design.h"
#include "sim/board/chip.h"
#include "tuner/selftest/report.h"

static const cli_column columns[] = {{"device", "device", CELL_TEXT}, {"board", "board", CELL_TEXT},
                                     {"test", "test", CELL_TEXT},     {"ok", "ok", CELL_TEXT},
                                     {"detail", "detail", CELL_TEXT}, {"error", NULL, CELL_TEXT}};

static void show_progress(void *context, const char *text) {
    (void)context;
    cli_show_status(text);
}

static void show_row(void *table, const cJSON *row) {
    cli_report_add(table, tr_json_copy(row));
}

static void explain_failure(const tr_board_test *test) {
    const cJSON *row = cJSON_GetArrayItem(test->rows, cJSON_GetArraySize(test->rows) - 1), *cause;
    const cJSON *causes = tr_json_get(row, "causes");
    cli_say("error: %s: %s: %s", test->device.spec.uri, tr_json_get_text(row, "test"),
            tr_json_get_text(row, "error"));
    if (cJSON_GetArraySize(causes)) cli_say("  likely causes:");
    cJSON_ArrayForEach(cause, causes) cli_say("  - %s", cause->valuestring);
    cli_say("  to repeat it: %s", tr_json_get_text(row, "repeat"));
}

static tr_status test_all(const cli_args *args, const tr_board *board, const tr_device_spec *specs,
                          tr_board_test *tests, tr_error *err) {
    static const tr_notes progress = {show_progress, NULL};
    const bool quick = args->text[OPT_QUICK] != NULL;
    cli_report table = CLI_REPORT(args, columns);
    tr_status status = TR_OK;
    bool failed = false;
    for (size_t i = 0; !status && i < args->device_count; i++) {
        tests[i] = (tr_board_test){
            .device.spec = specs[i],
            .board = args->operand_count ? board : NULL,
            .hw_option = args->text[OPT_HW],
            .streams = quick && !args->text[OPT_STREAMS] ? 1 : (uint64_t)args->number[OPT_STREAMS],
            .quick = quick,
            .notes = &cli_notes,
            .progress = args->text[OPT_QUIET] ? NULL : &progress,
            .show = show_row,
            .context = &table};
        status = tr_board_test_run(&tests[i], err);
        failed |= tests[i].has_failed;
    }
    cli_report_finish(&table);
    fflush(stdout);
    for (size_t i = 0; i < args->device_count; i++)
        if (tests[i].has_failed) explain_failure(&tests[i]);
    TR_TRY(status);
    if (args->text[OPT_BUG_REPORT])
        TR_TRY(tr_board_report_write(tests, args->device_count, args->text[OPT_BUG_REPORT], err));
    else if (failed)
        cli_say("  --report FILE writes what a bug report needs");
    return failed ? CLI_FAIL_REPORTED(err, TR_ERR_MISMATCH) : TR_OK;
}

static const tr_port_driver *usual_driver(const tr_board *board) {
    if (tr_json_get(board->file.root, "axi")) return &tr_port_axi;
    const char *chip = tr_board_text(board, "chip");
    return *chip && !tr_chip_type_find(chip) ? &tr_port_serial : &tr_port_ftdi;
}

/* Such a file is for `board build`, and BOARD still says where the registers are. */
static bool only_changes_design(const tr_board *board, const char *hw_option) {
    tr_axi_design design;
    return tr_family_of(board) &&
           (tr_axi_design_read(hw_option, &design, NULL) || design.map != TR_AXI_TILERIG);
}

/* A board with the link tells its own hardware config. Any other device gets BOARD's. */
static tr_status give_board(const cli_args *args, tr_board *board, tr_device_spec *specs,
                            tr_error *err) {
    const char *hw_option = args->text[OPT_HW];
    if (hw_option) TR_TRY(tr_board_apply_hw(board, hw_option, err));
    for (tr_device_spec *spec = specs; spec < specs + args->device_count; spec++) {
        const tr_port_driver *driver;
        TR_TRY(tr_port_driver_find(spec->uri, &driver, err));
        if (driver->find) continue;
        spec->hw = board->hw;
        if (!hw_option || (driver == &tr_port_axi && only_changes_design(board, hw_option)))
            spec->hw_name = args->operands[0];
    }
    return TR_OK;
}

static tr_status test(const cli_args *given, tr_board *board, tr_error *err) {
    cli_args args = *given;
    if (args.operand_count) TR_TRY(tr_board_load(args.operands[0], board, err));
    if (!args.text[OPT_DEVICE]) args.devices[0] = usual_driver(board)->name;
    tr_hw hw;
    tr_device_spec specs[CLI_MAX_DEVICES];
    TR_TRY(cli_read_hw(&args, &hw, err));
    TR_TRY(cli_device_specs(&args, &hw, specs, err));
    TR_TRY(cli_need_ports(&args, err));
    if (args.operand_count) TR_TRY(give_board(&args, board, specs, err));
    tr_board_test *tests = calloc(args.device_count, sizeof *tests);
    if (!tests) return TR_NO_MEMORY(err);
    const tr_status status = test_all(&args, board, specs, tests, err);
    for (size_t i = 0; i < args.device_count; i++)
        cJSON_Delete(tests[i].rows);
    free(tests);
    return status;
}

static tr_status run(const cli_args *args, tr_error *err) {
    tr_board board = {0};
    const tr_status status = test(args, &board, err);
    tr_board_free(&board);
    return status;
}

const cli_command cli_board_test = {
    .name = "board test",
    .usage = "[BOARD]",
    .summary = "Tests a board stage by stage, from USB to a network",
    .details = "The stages are usb, link, clock, memory, streams and network. The test stops at\n"
               "the first that fails, and gives its likely causes. It overwrites the board's\n"
               "memory. With BOARD, a name or a folder, the bitstream must be that board's.\n"
               "Without -d, the device is BOARD's usual one, or else ftdi.",
    .example = "-d serial:/dev/ttyUSB0 --report report.json",
    .options = {OPT_STREAMS, OPT_QUICK, OPT_BUG_REPORT, RTL_OPTIONS},
    .common = {OPT_DEVICE, OPT_HW, OPT_PORTABLE, OPT_SEED, OPT_JSON, OPT_CSV, OPT_QUIET},
    .device_help = CLI_BOARD_DEVICES ", rtl, sim; repeatable",
    .max_operands = 1,
    .run = run};
