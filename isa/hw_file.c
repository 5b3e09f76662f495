#include "isa/hw_file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/embedded.h"
#include "base/file.h"
#include "base/hash.h"
#include "base/json_keys.h"
#include "base/known_names.h"
#include "base/text.h"
#include "isa/board_keys.h"
#include "isa/hw_name_text.h"

enum { MAX_FILE_BYTES = 1 << 20 };

/* A file without "hardware" is a vta_config.json, unless it is a folder's. */
static tr_status check_board(const tr_json_file *file, bool is_in_folder, tr_error *err) {
    cJSON *first = file->root->child;
    TR_TRY(tr_json_normalize_keys(file, first, (const char *[]){"hardware", NULL}, err));
    if (!is_in_folder && !tr_json_get(file->root, "hardware")) return TR_OK;
    for (const cJSON *member = first; member && member->string; member = member->next)
        for (uint32_t i = 0; tr_hw_key(i); i++)
            if (tr_text_near_name(member->string, tr_hw_key(i)))
                return tr_json_file_locate(
                    file, member,
                    TR_FAIL(err, TR_ERR_INPUT, "%s belongs under \"hardware\"", tr_hw_key(i)), err);
    return tr_board_keys_check(file, is_in_folder, err);
}

static tr_status open_folder(const char *folder, tr_json_file *file, tr_error *err) {
    tr_path path;
    const bool has_slash = tr_path_has_suffix(folder, "/");
    TR_TRY(tr_path_format(&path, err, "%s%s" TR_BOARD_FILE, folder, has_slash ? "" : "/"));
    if (!tr_path_is_file(path.text))
        return TR_FAIL(err, TR_ERR_INPUT,
                       "%s is a folder without a " TR_BOARD_FILE "; `tilerig board new` makes one",
                       folder);
    const tr_status status = tr_json_file_read(file, path.text, MAX_FILE_BYTES, err);
    if (!(file->path = file->own_path = strdup(path.text))) return TR_NO_MEMORY(err);
    TR_TRY(status);
    return check_board(file, true, err);
}

static tr_status open_default(tr_json_file *file, tr_error *err) {
    file->path = TR_DEFAULT_HW_NAME;
    file->root = cJSON_CreateObject();
    return cJSON_AddObjectToObject(file->root, "hardware") ? TR_OK : TR_NO_MEMORY(err);
}

static tr_status open_whole(const char *name_or_path, tr_json_file *file, tr_error *err) {
    if (!tr_path_exists(name_or_path) && strcasecmp(name_or_path, TR_DEFAULT_HW_NAME) == 0)
        return open_default(file, err);
    tr_known_names names = {.typed = name_or_path};
    tr_hw_name name;
    const tr_embedded_file *board;
    for (uint32_t i = 0; (board = tr_board_built_in_file(i, &name)); i++) {
        if (strcasecmp(name.text, name_or_path) == 0) break;
        tr_known_add(&names, name.text);
    }
    tr_known_add(&names, TR_DEFAULT_HW_NAME);
    const bool found = board || tr_path_exists(name_or_path);
    if (!found && *names.nearest)
        tr_error_set(err, "%s is neither a file nor a board; did you mean %s?", name_or_path,
                     names.nearest);
    else if (!found)
        tr_error_set(err, "%s is neither a file nor a board (%s)", name_or_path,
                     tr_buffer_text(&names.list));
    tr_buffer_free(&names.list);
    if (!found) return TR_ERR_INPUT;
    if (board) {
        file->path = board->path;
        tr_buffer_append(&file->text, board->text, board->size);
        TR_TRY(tr_json_file_parse(file, err));
    } else if (tr_path_is_folder(name_or_path)) {
        return open_folder(name_or_path, file, err);
    } else {
        TR_TRY(tr_json_file_read(file, name_or_path, MAX_FILE_BYTES, err));
    }
    return check_board(file, false, err);
}

const char *tr_hw_inline_keys(const char *text) {
    const char *equals = strchr(text, '='), *keys = equals;
    if (!equals || tr_path_exists(text) || tr_path_has_suffix(text, ".json")) return NULL;
    while (keys > text && keys[-1] != ',')
        keys--;
    return memchr(keys, '/', (size_t)(equals - keys)) ? NULL : keys;
}

/* The base's own value of a key is dropped first, so that a key given twice inline is still
 * refused. */
static tr_status lay_keys_over(cJSON *config, char *keys, tr_error *err) {
    int base_count = cJSON_GetArraySize(config);
    for (char *value; (value = tr_text_split(&keys, ','));) {
        const char *key = tr_text_trim(tr_text_split(&value, '='));
        if (!value && !*key) continue;
        if (!value)
            return TR_FAIL(err, TR_ERR_INPUT, "--hw: expected KEY=VALUE, not \"%.60s\"", key);
        for (int i = base_count; i-- > 0;) {
            if (!tr_text_same_name(cJSON_GetArrayItem(config, i)->string, key)) continue;
            cJSON_DeleteItemFromArray(config, i);
            base_count--;
        }
        if (!cJSON_AddStringToObject(config, key, tr_text_trim(value))) return TR_NO_MEMORY(err);
    }
    return TR_OK;
}

/* `text` is a copy of "KEY=VALUE,..." or "BASE,KEY=VALUE,...", whose keys start at `offset`. */
static tr_status open_inline(char *text, size_t offset, tr_json_file *file, tr_error *err) {
    if (offset) {
        text[offset - 1] = '\0';
        const char *base = tr_text_trim(text);
        TR_TRY(tr_board_refuse_ambiguous(base, err));
        const tr_status status = open_whole(base, file, err);
        file->path = "--hw"; /* It may have pointed into `text`. */
        TR_TRY(status);
    } else if (!(file->root = cJSON_CreateObject())) {
        return TR_NO_MEMORY(err);
    }
    file->path = "--hw";
    tr_buffer_truncate(&file->text, 0); /* Its lines no longer match the tree. */
    cJSON *of_board = cJSON_GetObjectItemCaseSensitive(file->root, "hardware");
    cJSON *config = of_board ? of_board : file->root;
    return cJSON_IsObject(config) ? lay_keys_over(config, text + offset, err) : TR_OK;
}

tr_status tr_hw_open(const char *name_or_path, tr_json_file *file, tr_error *err) {
    const char *keys = tr_hw_inline_keys(name_or_path);
    if (!keys) return open_whole(name_or_path, file, err);
    char *copy = strdup(name_or_path);
    const tr_status status =
        copy ? open_inline(copy, (size_t)(keys - name_or_path), file, err) : TR_NO_MEMORY(err);
    free(copy);
    return status;
}

tr_status tr_hw_load(const char *name_or_path, tr_hw *hw, tr_error *err) {
    return tr_hw_load_with_notes(name_or_path, NULL, hw, err);
}

tr_status tr_hw_load_with_notes(const char *name_or_path, const tr_notes *notes, tr_hw *hw,
                                tr_error *err) {
    *hw = tr_hw_default();
    tr_json_file file = {0};
    tr_status status = tr_hw_open(name_or_path, &file, err);
    const cJSON *of_board = tr_json_get(file.root, "hardware");
    if (cJSON_GetObjectItem(file.root, "TARGET") || cJSON_GetObjectItem(file.root, "HW_VER"))
        hw->rescale = 0;
    if (!status)
        status = tr_hw_apply_config(hw, &file, of_board ? of_board : file.root, notes, err);
    tr_json_file_free(&file);
    return status;
}

static tr_status name_for_tvm(const char *name_or_path, const tr_json_file *file, char *board,
                              size_t size, tr_error *err) {
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-.";
    const cJSON *of_board = tr_json_get(file->root, "hardware");
    const char *name =
        cJSON_GetStringValue(cJSON_GetObjectItem(of_board ? of_board : file->root, "TARGET"));
    tr_hw_name own;
    if (!name) name = tr_board_name(name_or_path, &own) ? own.text : TR_DEFAULT_BOARD;
    if (!*name || name[strspn(name, plain)] || strlen(name) >= size)
        return TR_FAIL(err, TR_ERR_INPUT, "%s: TARGET \"%.60s\" cannot start a TVM model's name",
                       file->path, name);
    memcpy(board, name, strlen(name) + 1);
    return TR_OK;
}

tr_status tr_hw_tvm_board(const char *name_or_path, char *board, size_t size, tr_error *err) {
    tr_json_file file = {0};
    tr_status status = tr_hw_open(name_or_path, &file, err);
    if (!status) status = name_for_tvm(name_or_path, &file, board, size, err);
    tr_json_file_free(&file);
    return status;
}

bool tr_hw_has_fingerprint(const tr_hw *hw, const char *fingerprint) {
    const uint64_t plain = tr_hw_fingerprint(hw);
    return strcmp(fingerprint, tr_hash_format(plain).text) == 0 ||
           strcmp(fingerprint, tr_hash_format(tr_hw_extend_fingerprint(hw, plain)).text) == 0;
}

bool tr_hw_find(const char *fingerprint, tr_hw *hw) {
    tr_hw_name board;
    *hw = tr_hw_default();
    if (tr_hw_has_fingerprint(hw, fingerprint)) return true;
    for (uint32_t i = 0; tr_hw_board(i, &board); i++)
        if (tr_hw_load(board.text, hw, NULL) == TR_OK && tr_hw_has_fingerprint(hw, fingerprint))
            return true;
    return false;
}
