#include <string.h>
#include <strings.h>

#include "cli/board/commands.h"
#include "cli/common/console.h"
#include "cli/common/table.h"
#include "driver/board/flash.h"

static const cli_column columns[] = {{"board", "board", CELL_TEXT},
                                     {"written_to", "written to", CELL_TEXT},
                                     {"bitstream", "bitstream", CELL_TEXT}};

static tr_status read_selector(const cli_args *args, const char **selector, tr_error *err) {
    const char *device = args->text[OPT_DEVICE];
    if (args->device_count > 1) return TR_FAIL(err, TR_ERR_INPUT, "flash one board at a time");
    if (!device || strcasecmp(device, "ftdi") == 0 || strcasecmp(device, "axi") == 0) return TR_OK;
    if (strncasecmp(device, "ftdi:", strlen("ftdi:")) != 0)
        return TR_FAIL(err, TR_ERR_INPUT, "-d must be ftdi:SERIAL here, not \"%.60s\"", device);
    *selector = device + strlen("ftdi:");
    return TR_OK;
}

static tr_status flash_board(const cli_args *args, const tr_board *board, tr_error *err) {
    tr_flash_request request = {.bitstream = args->text[OPT_BITSTREAM],
                                .persist = args->text[OPT_PERSIST] != NULL};
    tr_flash_result result;
    TR_TRY(read_selector(args, &request.selector, err));
    TR_TRY(tr_board_flash(board, &request, &cli_notes, &result, err));
    cli_report report = CLI_REPORT(args, columns);
    cJSON *row = cJSON_CreateObject();
    cJSON_AddStringToObject(row, "board", board->name.text);
    cJSON_AddStringToObject(row, "written_to", result.persisted ? "flash" : "sram");
    cJSON_AddStringToObject(row, "bitstream", result.bitstream.text);
    cli_report_add(&report, row);
    cli_report_finish(&report);
    return TR_OK;
}

static tr_status flash(const cli_args *args, tr_error *err) {
    tr_board board = {0};
    tr_status status = tr_board_load(args->operands[0], &board, err);
    if (!status && args->text[OPT_HW]) status = tr_board_apply_hw(&board, args->text[OPT_HW], err);
    if (!status) status = flash_board(args, &board, err);
    tr_board_free(&board);
    return status;
}

const cli_command cli_board_flash = {
    .name = "board flash",
    .usage = "BOARD [OPTIONS]",
    .summary = "Loads a bitstream into a board",
    .details =
        "A USB board is loaded by openFPGALoader, until power-off unless --persist is given;\n"
        "the iCEBreaker always through its flash. -d ftdi:SERIAL chooses among several. For\n"
        "pynq, pynq-z2 and ultra96, run this on the board, with a .bit or .bin file;\n"
        "on a Zynq-7000 it sets the FPGA's clock to CLOCK_MHZ, which --hw changes.",
    .example = "ulx3s --persist",
    .options = {OPT_BITSTREAM, OPT_PERSIST},
    .min_operands = 1,
    .max_operands = 1,
    .common = {OPT_DEVICE, OPT_HW, OPT_JSON, OPT_CSV},
    .device_help = "ftdi:SERIAL, to choose one of several boards",
    .hw_help = CLI_BOARD_HW_HELP,
    .run = flash};
