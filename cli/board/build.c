#include <inttypes.h>

#include "base/text.h"
#include "cli/board/commands.h"
#include "cli/common/console.h"
#include "cli/common/table.h"
#include "driver/board/build.h"

static const cli_column columns[] = {{"board", NULL, CELL_TEXT},
                                     {"part", NULL, CELL_TEXT},
                                     {"resource", "resource", CELL_TEXT},
                                     {"used", "used", CELL_COUNT},
                                     {"available", "available", CELL_COUNT},
                                     {"share", "share", CELL_PERCENT},
                                     {"clock", "clock", CELL_TEXT},
                                     {"achieved_mhz", "MHz", CELL_DECIMAL},
                                     {"needed_mhz", "needs", CELL_DECIMAL},
                                     {"ok", "ok", CELL_TEXT},
                                     {"bitstream", NULL, CELL_TEXT},
                                     {"vivado_script", NULL, CELL_TEXT},
                                     {"netlist", NULL, CELL_TEXT}};

static cJSON *start_row(const tr_board *board, const tr_build_result *result) {
    cJSON *row = cJSON_CreateObject();
    cJSON_AddStringToObject(row, "board", board->name.text);
    cJSON_AddStringToObject(row, "part", result->part);
    return row;
}

static void add_figures(cli_report *report, const tr_board *board, const tr_build_result *result) {
    const tr_figures *figures = &result->figures;
    TR_EACH (const tr_resource, resource, figures->resources) {
        cJSON *row = start_row(board, result);
        cJSON_AddStringToObject(row, "resource", resource->name);
        tr_json_add_count(row, "used", resource->used);
        tr_json_add_count(row, "available", resource->available);
        if (resource->available)
            cJSON_AddNumberToObject(row, "share",
                                    (double)resource->used / (double)resource->available);
        cJSON_AddBoolToObject(row, "ok", resource->used <= resource->available);
        cli_report_add(report, row);
    }
    TR_EACH (const tr_clock_figure, clock, figures->clocks) {
        cJSON *row = start_row(board, result);
        cJSON_AddStringToObject(row, "clock", clock->name);
        cJSON_AddNumberToObject(row, "achieved_mhz", clock->achieved_mhz);
        cJSON_AddNumberToObject(row, "needed_mhz", clock->needed_mhz);
        cJSON_AddBoolToObject(row, "ok", clock->achieved_mhz >= clock->needed_mhz);
        cli_report_add(report, row);
    }
}

static void print_product(cli_report *report, const tr_board *board,
                          const tr_build_result *result) {
    const char *script = result->vivado_script.text;
    const bool netlist_only = report->args->text[OPT_NETLIST_ONLY];
    if (report->args->text[OPT_JSON] || report->args->text[OPT_CSV]) {
        cJSON *row = start_row(board, result);
        if (netlist_only)
            cJSON_AddStringToObject(row, "netlist", result->netlist.text);
        else
            cJSON_AddStringToObject(row, *script ? "vivado_script" : "bitstream",
                                    *script ? script : result->bitstream.text);
        cli_report_add(report, row);
    } else if (netlist_only) {
        printf("netlist: %s\n", result->netlist.text);
    } else if (*script) {
        tr_buffer command = {0};
        tr_buffer_printf(&command, "vivado -mode batch -source");
        tr_text_add_shell_word(&command, script);
        printf("\nSynthesised only; timing is not checked yet. To route it, with a script that we "
               "have never run:\n  %s\n",
               tr_buffer_text(&command));
        tr_buffer_free(&command);
    } else {
        printf("\nbitstream: %s\n", result->bitstream.text);
    }
}

static tr_status build_board(const cli_args *args, const tr_board *board, tr_error *err) {
    char seed[24];
    snprintf(seed, sizeof seed, "%" PRId64, args->number[OPT_SEED]);
    if (args->number[OPT_SEED] > INT32_MAX)
        return TR_FAIL(err, TR_ERR_INPUT, "nextpnr takes a --seed of up to %d", INT32_MAX);
    const tr_build_request request = {.part = args->text[OPT_PART],
                                      .rtl_folder = args->text[OPT_RTL],
                                      .seed = args->text[OPT_SEED] ? seed : NULL,
                                      .folder = args->text[OPT_FOLDER],
                                      .netlist_only = args->text[OPT_NETLIST_ONLY] != NULL};
    tr_build_result result = {0};
    const tr_status status =
        tr_board_build(board, &request, args->text[OPT_QUIET] ? NULL : &cli_notes, &result, err);
    cli_report report = CLI_REPORT(args, columns);
    add_figures(&report, board, &result);
    cli_report_finish(&report);
    if (!status) print_product(&report, board, &result);
    tr_figures_free(&result.figures);
    return status;
}

static tr_status build(const cli_args *args, tr_error *err) {
    tr_board board = {0};
    tr_status status = tr_board_load(args->operands[0], &board, err);
    if (!status && args->text[OPT_HW]) status = tr_board_apply_hw(&board, args->text[OPT_HW], err);
    if (!status) status = build_board(args, &board, err);
    tr_board_free(&board);
    return status;
}

const cli_command cli_board_build = {
    .name = "board build",
    .usage = "BOARD [OPTIONS]",
    .summary = "Makes a board's bitstream with Yosys and nextpnr",
    .details =
        "BOARD is a name, or a folder from `board new`.\n"
        "Prints resources and clocks, and fails if the design does not fit or is too slow.\n"
        "The bitstream, logs and netlist.v go to -o, or to tilerig-builds/NAME. --hw changes\n"
        "the board's hardware config, --rtl its design, and --seed its placement.",
    .example = "ulx3s --part 45f",
    .options = {OPT_FOLDER, OPT_PART, OPT_RTL, OPT_NETLIST_ONLY},
    .min_operands = 1,
    .max_operands = 1,
    .folder_is_optional = true,
    .common = {OPT_HW, OPT_SEED, OPT_JSON, OPT_CSV, OPT_QUIET},
    .hw_help = CLI_BOARD_HW_HELP,
    .run = build};
