#include "isa/board.h"

#include "base/known_names.h"
#include "isa/board_name.h"

static tr_status refuse_unknown(const char *name, tr_error *err) {
    tr_known_names known = {.typed = name};
    tr_hw_name each;
    for (uint32_t i = 0; tr_hw_board(i, &each); i++)
        tr_known_add(&known, each.text);
    if (*known.nearest) return tr_known_refuse(&known, "board", err);
    tr_error_set(err, "unknown board \"%.200s\"; there are: %s; or give a board's folder", name,
                 tr_buffer_text(&known.list));
    tr_buffer_free(&known.list);
    return TR_ERR_INPUT;
}

tr_status tr_board_load_built_in(const char *name, tr_board *board, tr_error *err) {
    if (!tr_board_is_built_in(name, &board->name)) return refuse_unknown(name, err);
    TR_TRY(tr_hw_open(name, &board->file, err));
    return tr_hw_load(name, &board->hw, err);
}

tr_status tr_board_load(const char *name_or_folder, tr_board *board, tr_error *err) {
    TR_TRY(tr_board_refuse_ambiguous(name_or_folder, err));
    if (tr_board_is_built_in(name_or_folder, NULL) || !tr_path_is_folder(name_or_folder))
        return tr_board_load_built_in(name_or_folder, board, err);
    TR_TRY(tr_path_format(&board->folder, err, "%s", name_or_folder));
    TR_TRY(tr_hw_open(name_or_folder, &board->file, err));
    if (!tr_board_name(name_or_folder, &board->name))
        return TR_FAIL(err, TR_ERR_INPUT, "cannot find the full path of %s", name_or_folder);
    return tr_hw_load(name_or_folder, &board->hw, err);
}

const char *tr_board_operand(const tr_board *board) {
    return *board->folder.text ? board->folder.text : board->name.text;
}

const char *tr_board_text(const tr_board *board, const char *key) {
    return tr_json_get_text(board->file.root, key);
}

tr_status tr_board_apply_hw(tr_board *board, const char *name_or_path, tr_error *err) {
    tr_json_file file = {0};
    tr_status status = tr_hw_open(name_or_path, &file, err);
    if (!status)
        status = tr_json_get(file.root, "hardware")
                     ? tr_hw_load(name_or_path, &board->hw, err)
                     : tr_hw_apply_config(&board->hw, &file, file.root, NULL, err);
    tr_json_file_free(&file);
    return status;
}

void tr_board_free(tr_board *board) {
    tr_json_file_free(&board->file);
}
