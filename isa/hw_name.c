#include "isa/hw_name.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/hash.h"
#include "base/path.h"
#include "base/text.h"
#include "isa/hw_file.h"

enum { HASH_DIGITS = 6 };

static tr_hw_name with_hash(const char *text, const tr_hw *hw) {
    tr_hw_name name;
    snprintf(name.text, sizeof name.text, "%.*s-%.*s", TR_HW_NAME_MAX_BYTES,
             tr_hw_name_cut(text, TR_HW_NAME_MAX_BYTES - 1 - HASH_DIGITS).text, HASH_DIGITS,
             tr_hash_format(tr_hw_extend_fingerprint(hw, tr_hw_fingerprint(hw))).text);
    return name;
}

/* Appends the keys in which `hw` differs from `base` to `start`, which may be empty. */
static tr_hw_name with_keys(const char *start, const tr_hw *base, const tr_hw *hw) {
    tr_buffer text = {0};
    tr_hw_name size;
    tr_buffer_printf(&text, "%s", start);
    for (uint32_t key = 0; tr_hw_key(key); key++)
        if (tr_hw_get(hw, key) != tr_hw_get(base, key))
            tr_buffer_printf(&text, "%s%s=%u", text.size ? "," : "", tr_hw_key(key),
                             tr_hw_get(hw, key));
    snprintf(size.text, sizeof size.text, "%ux%u", tr_hw_batch(hw), tr_hw_block(hw));
    const tr_hw_name name = text.failed || text.size > TR_HW_NAME_MAX_BYTES
                                ? with_hash(*start ? start : size.text, hw)
                                : tr_hw_name_from_text(tr_buffer_text(&text));
    tr_buffer_free(&text);
    return name;
}

tr_hw_name tr_hw_name_by_keys(const tr_hw *hw) {
    const tr_hw usual = tr_hw_default();
    if (tr_hw_equal(hw, &usual)) return (tr_hw_name){TR_DEFAULT_HW_NAME};
    tr_hw_name name;
    tr_hw other;
    for (uint32_t i = 0; tr_hw_board(i, &name); i++)
        if (tr_hw_load(name.text, &other, NULL) == TR_OK && tr_hw_equal(hw, &other)) return name;
    return with_keys("", &usual, hw);
}

tr_hw_name tr_hw_name_by_fingerprint(const char *fingerprint) {
    tr_hw hw;
    return tr_hw_find(fingerprint, &hw) ? tr_hw_name_by_keys(&hw) : (tr_hw_name){""};
}

/* A pipe cannot be read a second time, so its `name` key is not found. */
static bool is_pipe(const char *source) {
    return tr_path_exists(source) && !tr_path_is_file(source) && !tr_path_is_folder(source);
}

static bool read_name_key(const char *source, tr_hw_name *name) {
    if (is_pipe(source)) return false;
    tr_json_file file = {0};
    tr_buffer text = {0};
    if (tr_hw_open(source, &file, NULL) == TR_OK) {
        const cJSON *of_board = tr_json_get(file.root, "hardware"), *member;
        const cJSON *config = of_board ? of_board : file.root;
        cJSON_ArrayForEach(member, config) {
            if (member->string && tr_hw_is_name_key(member->string) && !cJSON_IsNull(member))
                tr_json_scalar_text(&text, member);
        }
    }
    *name = tr_hw_name_from_text(text.size ? tr_text_trim(text.data) : "");
    tr_buffer_free(&text);
    tr_json_file_free(&file);
    return *name->text != '\0';
}

/* Cuts `path` in two at its last slash, and returns the last part. */
static char *cut_last_part(char *path) {
    char *slash = strrchr(path, '/');
    if (!slash) return path;
    *slash = '\0';
    return slash + 1;
}

/* For "BASE,KEY=VALUE". A name that came with the base is the base's alone. */
static tr_hw_name name_changed_base(const char *source, const char *keys, const tr_hw *hw) {
    tr_hw_name name;
    tr_path base;
    tr_hw unchanged;
    if (read_name_key(keys, &name)) return name;
    snprintf(base.text, sizeof base.text, "%.*s", (int)(keys - 1 - source), source);
    const char *path = tr_text_trim(base.text);
    if (is_pipe(path) || tr_hw_load(path, &unchanged, NULL)) return tr_hw_name_by_keys(hw);
    return with_keys(tr_hw_name_of(path, &unchanged).text, &unchanged, hw);
}

tr_hw_name tr_hw_name_of(const char *source, const tr_hw *hw) {
    tr_hw_name name;
    tr_path path;
    if (!source) return tr_hw_name_by_keys(hw);
    const char *keys = tr_hw_inline_keys(source);
    if (keys && keys != source) return name_changed_base(source, keys, hw);
    if (read_name_key(source, &name) || tr_board_name(source, &name)) return name;
    const tr_hw usual = tr_hw_default();
    if (keys && !tr_hw_equal(hw, &usual)) return with_keys("", &usual, hw);
    if (!tr_path_is_file(source) || tr_path_format(&path, NULL, "%s", source))
        return tr_hw_name_by_keys(hw);
    char *file = cut_last_part(path.text), *dot = strrchr(file, '.');
    if (strcmp(file, TR_BOARD_FILE) == 0 &&
        tr_board_name(file == path.text ? "." : path.text, &name))
        return name;
    if (dot && dot > file) *dot = '\0';
    return tr_hw_name_from_text(file);
}

static tr_hw_name with_folder(const char *source, const tr_hw_name *name) {
    tr_path real, joined;
    if (!source || tr_board_is_built_in(source, NULL) || !realpath(source, real.text)) return *name;
    (void)cut_last_part(real.text);
    if (tr_path_format(&joined, NULL, "%s-%s", cut_last_part(real.text), name->text)) return *name;
    return strlen(joined.text) > TR_HW_NAME_MAX_BYTES ? *name : tr_hw_name_from_text(joined.text);
}

static bool is_shared(const tr_hw *hw, const tr_hw_name *names, size_t count, size_t which) {
    for (size_t i = 0; i < count; i++)
        if (strcmp(names[i].text, names[which].text) == 0 && !tr_hw_equal(&hw[i], &hw[which]))
            return true;
    return false;
}

void tr_hw_tell_names_apart(const char *const *sources, const tr_hw *hw, tr_hw_name *names,
                            size_t count) {
    tr_hw_name *given = calloc(2 * count, sizeof *given);
    if (!given) return;
    tr_hw_name *placed = given + count;
    memcpy(given, names, count * sizeof *given);
    for (size_t i = 0; i < count; i++)
        placed[i] = is_shared(hw, given, count, i) ? with_folder(sources[i], &given[i]) : given[i];
    for (size_t i = 0; i < count; i++)
        names[i] = is_shared(hw, placed, count, i) ? with_hash(given[i].text, &hw[i]) : placed[i];
    free(given);
}
