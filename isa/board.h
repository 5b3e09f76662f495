/* A board's description: boards/NAME/board.json, which is compiled into the library. */
#pragma once

#include "isa/hw_file.h"

/** Start from {0}; call tr_board_free whatever happens. */
typedef struct {
    tr_hw_name name;
    tr_hw hw;
    tr_json_file file;
} tr_board;

/** `name` may be in any letter case. The error lists the boards. */
tr_status tr_board_load(const char *name, tr_board *board, tr_error *err);
/** A top-level string of board.json, such as "family" or "chip"; "" if there is none. */
const char *tr_board_text(const tr_board *board, const char *key);
/** Lays --hw over the board's own hardware config: a file's keys, or all of another board's. */
tr_status tr_board_apply_hw(tr_board *board, const char *name_or_path, tr_error *err);
void tr_board_free(tr_board *board);
