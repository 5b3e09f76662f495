/* Loads a bitstream into a board, as the "flash" keys of its board.json say. */
#pragma once

#include "base/file.h"
#include "isa/board.h"

typedef struct {
    const char *bitstream; /* NULL: the last build's. */
    const char *selector;  /* The serial or bus path of the board's USB chip; NULL: the only one. */
    bool persist;
} tr_flash_request;

typedef struct {
    tr_path bitstream;
    bool persisted; /* It is in the board's flash, not only in the FPGA. */
} tr_flash_result;

tr_status tr_board_flash(const tr_board *board, const tr_flash_request *request,
                         const tr_notes *notes, tr_flash_result *result, tr_error *err);
