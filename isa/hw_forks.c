#include "isa/hw_forks.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/text.h"
#include "isa/hw_file.h"
#include "isa/hw_name_text.h"

/* Other names for keys of ours. */
static const struct {
    const char *name, *ours;
} synonyms[] = {{"LOG_BLOCK_IN", "LOG_BLOCK"},
                {"LOG_BLOCK_OUT", "LOG_BLOCK"},
                {"HW_FREQ", "CLOCK_MHZ"},
                {"FPGA_FREQ", "CLOCK_MHZ"},
                {"MUL_EN", "MUL"}};

/* Keys for which our core supports only these values. */
static const struct {
    const char *name;
    int64_t low, high;
    const char *reason;
} fixed[] = {{"LOG_OUT_WIDTH", 3, 3, "outputs are int8"},
             {"LOG_UOP_WIDTH", 5, 5, "a micro-op has 32 bits"},
             {"ALU_EN", 1, 1, "the core always has an ALU"},
             {"GEMM_II", 1, 1, "a GEMM step takes one cycle"},
             {"TALU_II", 1, 2, "an ALU step takes one or two cycles"},
             {"LOG_INP_FACTOR_RESTRICT", 0, 0, "the instructions' fields are VTA's"},
             {"LOG_WGT_FACTOR_RESTRICT", 0, 0, "the instructions' fields are VTA's"},
             {"LOG_ACC_FACTOR_RESTRICT", 0, 0, "the instructions' fields are VTA's"},
             {"ENABLE_INSTRUCTION_CLP", 0, 0, "the ALU has no clip instruction"}};

static const char out_buffer[] = "LOG_OUT_BUFF_SIZE";

/* Whether the key is meant for the FPGA tools, for TVM's software or for people. A key whose value
 * is text also counts if the last word of its name is in `last_words`. */
static bool has_no_effect(const cJSON *member) {
    static const char *const names[] = {"HW_CLK_TARGET",
                                        "FPGA_PER",
                                        "FPGA_BOARD_REV",
                                        "VIVADO_VERSION",
                                        "ENABLE_VTHREAD",
                                        "ENABLE_RUNTIME_GREEDY_UOP_LOADS",
                                        "ENABLE_RUNTIME_VALUE_BASED_UOP_CONSOLIDATION"};
    static const char *const last_words[] = {
        "comment", "comments", "note",   "notes",  "remark",    "remarks", "description",
        "doc",     "info",     "title",  "author", "owner",     "date",    "license",
        "name",    "project",  "device", "part",   "family",    "board",   "vendor",
        "package", "path",     "dir",    "file",   "bitstream", "url",     "host",
        "$schema", "//",       "#"};
    if (tr_hw_is_name_key(member->string)) return false;
    for (size_t i = 0; i < TR_COUNT(names); i++)
        if (tr_text_same_name(member->string, names[i])) return true;
    const char *word = member->string;
    for (const char *joiner; (joiner = strpbrk(word, "_- "));)
        word = joiner + 1;
    const cJSON *text = cJSON_IsArray(member) ? member->child : member;
    for (size_t i = 0; cJSON_IsString(text) && i < TR_COUNT(last_words); i++)
        if (strcasecmp(word, last_words[i]) == 0) return true;
    return false;
}

static bool is_old_version(const cJSON *member) {
    const char *version = cJSON_GetStringValue(member);
    return version && tr_text_same_name(member->string, "HW_VER") &&
           (strcmp(version, "0.0.0") == 0 || strcmp(version, "0.0.1") == 0);
}

const char *tr_hw_old_version(const cJSON *config) {
    for (const cJSON *member = cJSON_IsObject(config) ? config->child : NULL; member;
         member = member->next)
        if (is_old_version(member)) return member->valuestring;
    return NULL;
}

bool tr_hw_is_fork_key(const cJSON *member) {
    for (size_t i = 0; i < TR_COUNT(synonyms); i++)
        if (tr_text_same_name(member->string, synonyms[i].name)) return true;
    for (size_t i = 0; i < TR_COUNT(fixed); i++)
        if (tr_text_same_name(member->string, fixed[i].name)) return true;
    return tr_text_same_name(member->string, out_buffer) || is_old_version(member) ||
           has_no_effect(member);
}

static tr_status read_number(const cJSON *member, int64_t *number, tr_error *err) {
    return tr_json_integer(member, member->string, INT32_MIN, INT32_MAX, number, err);
}

/* Every name that the config has for the key `ours` must give it the same value. */
static tr_status apply_synonym(tr_hw *hw, const cJSON *config, const cJSON *member,
                               const char *ours, tr_error *err) {
    const bool is_block = strcmp(ours, "LOG_BLOCK") == 0;
    const char *reason = is_block ? "the array of multipliers is square" : "they are one key";
    int64_t value, other_value;
    TR_TRY(read_number(member, &value, err));
    size_t count = 0;
    for (const cJSON *other = config->child; other; other = other->next) {
        bool same_key = tr_text_same_name(other->string, ours);
        for (size_t i = 0; i < TR_COUNT(synonyms); i++)
            same_key |= strcmp(synonyms[i].ours, ours) == 0 &&
                        tr_text_same_name(other->string, synonyms[i].name);
        if (!same_key) continue;
        count++;
        TR_TRY(read_number(other, &other_value, err));
        if (other_value != value)
            return TR_FAIL(err, TR_ERR_INPUT,
                           "%s is %" PRId64 " and %s is %" PRId64 ", but they must be equal: %s",
                           member->string, value, other->string, other_value, reason);
    }
    if (is_block && count == 1 && value != hw->log_block)
        return TR_FAIL(err, TR_ERR_INPUT,
                       "%s is %" PRId64 ", but the other block is left at %u: %s", member->string,
                       value, hw->log_block, reason);
    char text[24];
    snprintf(text, sizeof text, "%" PRId64, value);
    return tr_hw_set(hw, ours, text, err);
}

static tr_status check_fixed(const cJSON *member, int64_t low, int64_t high, const char *reason,
                             tr_error *err) {
    int64_t value;
    TR_TRY(read_number(member, &value, err));
    if (value >= low && value <= high) return TR_OK;
    return TR_FAIL(err, TR_ERR_INPUT, "%s is %" PRId64 ", but must be %" PRId64 ": %s",
                   member->string, value, value < low ? low : high, reason);
}

tr_status tr_hw_apply_fork_key(tr_hw *hw, const cJSON *config, const cJSON *member, tr_error *err) {
    if (has_no_effect(member)) return TR_OK;
    if (tr_json_is_repeated(config, member))
        return TR_FAIL(err, TR_ERR_INPUT, "%.60s is given twice", member->string);
    for (size_t i = 0; i < TR_COUNT(synonyms); i++)
        if (tr_text_same_name(member->string, synonyms[i].name))
            return apply_synonym(hw, config, member, synonyms[i].ours, err);
    for (size_t i = 0; i < TR_COUNT(fixed); i++)
        if (tr_text_same_name(member->string, fixed[i].name))
            return check_fixed(member, fixed[i].low, fixed[i].high, fixed[i].reason, err);
    if (!tr_text_same_name(member->string, out_buffer)) return TR_OK;
    const int64_t log_bytes = (int64_t)hw->log_acc_bytes - 2;
    return check_fixed(member, log_bytes, log_bytes, "OUT has a byte for each sum in ACC", err);
}

void tr_hw_note_fork_keys(const char *path, const cJSON *config, const tr_notes *notes) {
    const char *version = tr_hw_old_version(config);
    if (version)
        tr_note(notes,
                "%s: HW_VER is %s; using its sizes with the instruction set of 0.0.2, which a "
                "bitstream of that version cannot run",
                path, version);
    tr_buffer ignored = {0};
    for (const cJSON *member = config->child; member; member = member->next)
        if (has_no_effect(member)) tr_buffer_list(&ignored, member->string);
    if (ignored.size) tr_note(notes, "%s: ignoring %.500s", path, ignored.data);
    tr_buffer_free(&ignored);
}
