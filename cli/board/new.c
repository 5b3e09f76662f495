#include "cli/board/commands.h"
#include "cli/common/table.h"
#include "driver/board/copy.h"
#include "isa/board_name.h"

static const cli_column columns[] = {
    {"board", "board", CELL_TEXT}, {"folder", "folder", CELL_TEXT}, {"like", "like", CELL_TEXT}};

static tr_status report_board(const cli_args *args, const tr_board *like, tr_error *err) {
    const char *typed = args->operands[0];
    tr_path folder; /* As other commands take it. */
    tr_hw_name name;
    TR_TRY(
        tr_path_format(&folder, err, "%s%s", tr_board_is_built_in(typed, NULL) ? "./" : "", typed));
    if (!tr_board_name(folder.text, &name))
        return TR_FAIL(err, TR_ERR_SYSTEM, "%s was written, but cannot be read", folder.text);
    cli_report report = CLI_REPORT(args, columns);
    cJSON *row = cJSON_CreateObject();
    cJSON_AddStringToObject(row, "board", name.text);
    cJSON_AddStringToObject(row, "folder", folder.text);
    cJSON_AddStringToObject(row, "like", like->name.text);
    cli_report_add(&report, row);
    cli_report_finish(&report);
    return TR_OK;
}

static tr_status start_board(const cli_args *args, tr_error *err) {
    if (!args->text[OPT_LIKE])
        return TR_FAIL(err, TR_ERR_INPUT,
                       "give the board to start from, such as --like ulx3s; `tilerig board list` "
                       "shows them");
    if (args->text[OPT_HW])
        return TR_FAIL(err, TR_ERR_INPUT,
                       "--hw does not apply; edit \"hardware\" in the new " TR_BOARD_FILE);
    tr_board like = {0};
    tr_status status = tr_board_load(args->text[OPT_LIKE], &like, err);
    if (!status) status = tr_board_copy(&like, args->operands[0], err);
    if (!status) status = report_board(args, &like, err);
    tr_board_free(&like);
    return status;
}

const cli_command cli_board_new = {
    .name = "board new",
    .usage = "FOLDER --like BOARD",
    .summary = "Starts a board of your own, as a copy of another",
    .details = "Writes board.json, the top level, its pins and its bench into FOLDER, and replaces "
               "no file.\nEdit them, and give FOLDER to the other board commands and to --hw.",
    .example = "my-board --like ulx3s",
    .options = {OPT_LIKE},
    .min_operands = 1,
    .max_operands = 1,
    .common = {OPT_JSON, OPT_CSV},
    .run = start_board};
