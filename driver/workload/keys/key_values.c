/* Reads the value of one key into a draft. */
#include <stdio.h>
#include <string.h>

#include "base/arith.h"
#include "base/text.h"
#include "driver/workload/keys/aliases.h"
#include "driver/workload/operators.h"

bool tr_is_one_of(const char *value, const char *names) {
    while (*names) {
        char name[32] = "";
        const size_t length = strcspn(names, ",");
        memcpy(name, names, TR_MIN(length, sizeof name - 1));
        if (tr_text_same_name(value, name)) return true;
        names += length + (names[length] == ',');
    }
    return false;
}

int tr_flag_value(const char *value) {
    if (strcmp(value, "1") == 0 || tr_is_one_of(value, "true,yes,y,on")) return 1;
    return strcmp(value, "0") == 0 || tr_is_one_of(value, "false,no,n,off") ? 0 : -1;
}

bool tr_is_placeholder(const char *value) {
    return strcmp(value, "-") == 0 || tr_is_one_of(value, "none,null,nan,n/a,na,[],()");
}

static tr_status set_operator(tr_draft *draft, const char *name, tr_error *err) {
    const tr_op_alias *alias = tr_op_alias_find(name);
    const tr_operator *earlier = draft->workload.op;
    TR_TRY(tr_operator_find(alias ? alias->ours : name, &draft->workload.op, err));
    if (alias) draft->origins |= alias->origin;
    const char *dot = strrchr(name, '.'), *last = dot ? dot + 1 : name;
    if (strcmp(last, "Conv") == 0 || strcmp(last, "Conv2d") == 0) draft->origins |= FROM_SPELLING;
    draft->is_depthwise |= alias && alias->depthwise;
    if (!earlier || earlier == draft->workload.op) return TR_OK;
    return TR_FAIL(err, TR_ERR_INPUT, "op and task disagree: %s and %s", earlier->name,
                   draft->workload.op->name);
}

/* The operator may be named later in the row, so its text is kept for it to read then. */
static tr_status keep_text(tr_draft *draft, const char *key, const char *value, tr_error *err) {
    if (tr_draft_text(draft, key)) return TR_FAIL(err, TR_ERR_INPUT, "%s is given twice", key);
    if (draft->text_count == TR_MAX_TEXT_KEYS || strlen(value) >= sizeof draft->texts->value)
        return TR_FAIL(err, TR_ERR_INPUT, "%s is too long: \"%.40s\"", key, value);
    draft->texts[draft->text_count].key = key;
    snprintf(draft->texts[draft->text_count++].value, sizeof draft->texts->value, "%s", value);
    return TR_OK;
}

/* Keys whose value is not a number. */
static tr_status set_text(tr_draft *draft, tr_alias alias, const char *value, tr_error *err) {
    const key_id key = alias.key;
    if (key == OP || key == TASK) return set_operator(draft, value, err);
    if (key == DTYPE || key == TEXT_KEY) return keep_text(draft, alias.name, value, err);
    if (draft->given[key])
        return TR_FAIL(err, TR_ERR_INPUT, "%s is given twice", tr_keys[key].name);
    draft->given[key] = true;
    if (key == NAME) return tr_workload_set_name(&draft->workload, value, err);
    return tr_sizes_read_shape(value, tr_keys[key].name, &draft->shapes[key - INPUT_SHAPE], err);
}

/* A key such as kernel may be given twice, as a number and as a pair. The two must agree. */
static tr_status remember_sizes(tr_sizes *first, const tr_sizes *sizes, key_id key, tr_error *err) {
    if (first->count && memcmp(first->values, sizes->values, sizeof sizes->values) != 0)
        return TR_FAIL(err, TR_ERR_INPUT, "%s is given twice, with different values",
                       tr_keys[key].name);
    *first = *sizes;
    return TR_OK;
}

/* A general key is followed by its two keys for the height and the width. */
static tr_status set_window(tr_draft *draft, key_id key, const char *value, tr_error *err) {
    const tr_key *about = &tr_keys[key];
    tr_sizes sizes;
    TR_TRY(tr_sizes_read(value, about->name, about->low, about->high, &sizes, err));
    const bool is_number = sizes.count == 1 && !sizes.brackets;
    if (!is_number && sizes.count != 2)
        return TR_FAIL(err, TR_ERR_INPUT,
                       "%s must be one number or a pair for height and width, not \"%.40s\"",
                       about->name, value);
    if (is_number) sizes.values[1] = sizes.values[0];
    TR_TRY(remember_sizes(&draft->windows[(key - KERNEL) / 3], &sizes, key, err));
    if (is_number) return tr_draft_put(draft, key, sizes.values[0], err);
    TR_TRY(tr_draft_put(draft, key + 1, sizes.values[0], err));
    return tr_draft_put(draft, key + 2, sizes.values[1], err);
}

/* ONNX lists top, left, bottom, right; two of its pads are the ends of one axis. PyTorch lists
 * left, right, top, bottom. Keras nests them as ((top, bottom), (left, right)). */
static tr_status set_pads(tr_draft *draft, key_id key, const char *value, tr_error *err) {
    tr_sizes read;
    TR_TRY(tr_sizes_read(value, tr_keys[key].name, 0, MAX_WINDOW, &read, err));
    const int64_t *v = read.values;
    tr_sizes sides = {.count = TR_MAX_SIZES};
    bool all_equal = true;
    for (uint32_t i = 0; i < TR_MAX_SIZES; i++) {
        sides.values[i] = v[i % read.count];
        all_equal = all_equal && sides.values[i] == v[0];
    }
    const bool nested = read.count == 4 && read.brackets == 3;
    if (nested) sides = (tr_sizes){.count = TR_MAX_SIZES, .values = {v[0], v[2], v[1], v[3]}};
    if (read.count == 3 || (!all_equal && !nested && read.count != (key == PADS ? 4 : 2)))
        return TR_FAIL(err, TR_ERR_INPUT,
                       "%s \"%.40s\" is ambiguous; write pad as (height, width), or pads as "
                       "[top, left, bottom, right]",
                       tr_keys[key].name, value);
    TR_TRY(remember_sizes(&draft->pads, &sides, PAD, err));
    const key_id first = read.count == 1 ? PAD : read.count == 2 ? PAD_H : PAD_TOP;
    for (uint32_t i = 0; i < read.count; i++)
        TR_TRY(tr_draft_put(draft, first + i, sides.values[i], err));
    return TR_OK;
}

static tr_status set_padding(tr_draft *draft, key_id key, const char *value, tr_error *err) {
    static const char *const words[] = {"valid", "same", "valid", "same_upper", "same_lower"};
    int64_t mode = 0;
    while (mode < (int64_t)TR_COUNT(words) && !tr_text_same_name(value, words[mode]))
        mode++;
    if (mode == PAD_VALID && key == AUTO_PAD) mode = ONNX_VALID;
    if (mode < (int64_t)TR_COUNT(words))
        return tr_draft_put(draft, AUTO_PAD, mode, NULL)
                   ? TR_FAIL(err, TR_ERR_INPUT, "pad is given twice, with different words")
                   : TR_OK;
    if (key == PAD && !strpbrk(value, "0123456789"))
        return TR_FAIL(err, TR_ERR_INPUT,
                       "pad must be a whole number, a pair, same or valid; not \"%.40s\"", value);
    if (key == PAD || key == PADS) return set_pads(draft, key, value, err);
    if (key == AUTO_PAD ? tr_text_same_name(value, "notset")
                        : tr_is_one_of(value, "zeros,zero,constant"))
        return TR_OK;
    return TR_FAIL(err, TR_ERR_INPUT, "%s must be %s, not \"%.40s\"", tr_keys[key].name,
                   key == AUTO_PAD ? "NOTSET, VALID, SAME_UPPER or SAME_LOWER" : "zeros", value);
}

static tr_status set_data_format(tr_draft *draft, const char *value, tr_error *err) {
    const bool last = tr_is_one_of(value, "channels_last,NHWC");
    if (last || tr_is_one_of(value, "channels_first,NCHW"))
        return tr_draft_put(draft, DATA_FORMAT, last ? CHANNELS_LAST : CHANNELS_FIRST, err);
    return TR_FAIL(err, TR_ERR_INPUT,
                   "data_format must be channels_first or channels_last, not \"%.40s\"", value);
}

static tr_status set_number(tr_draft *draft, key_id key, const char *value, tr_error *err) {
    const tr_key *about = &tr_keys[key];
    const int flag = about->low == 0 && about->high <= 1 ? tr_flag_value(value) : -1;
    if (flag >= 0) value = flag ? "1" : "0";
    /* A topology may write a matrix product as a very wide kernel; topology.c converts it. */
    const bool wide = draft->is_topology && (key == KERNEL_H || key == KERNEL_W);
    int64_t number;
    TR_TRY(tr_text_integer(value, about->name, about->low, wide ? MAX_SIZE : about->high, &number,
                           err));
    if (!wide || draft->given[key]) return tr_draft_put(draft, key, number, err);
    draft->given[key] = true;
    draft->values[key] = number;
    return TR_OK;
}

/* Papers write a count as "x3" or "3x", often with a multiplication sign. */
static tr_status set_repeat(tr_draft *draft, const char *key, const char *value, tr_error *err) {
    static const char times[] = "xX×";
    const char *start = value + strspn(value, times);
    const size_t length = strcspn(start, times);
    const bool has_one_sign =
        start == value ? !start[length + strspn(start + length, times)] : !start[length];
    char digits[32];
    if (has_one_sign && length > 0 && length < sizeof digits) {
        snprintf(digits, sizeof digits, "%.*s", (int)length, start);
        value = tr_text_trim(digits);
    }
    int64_t count;
    TR_TRY(tr_text_integer(value, key, tr_keys[REPEAT].low, tr_keys[REPEAT].high, &count, err));
    return tr_draft_put(draft, REPEAT, count, err);
}

tr_status tr_draft_set_alias(tr_draft *draft, tr_alias alias, const char *value, tr_error *err) {
    const key_id key = alias.key;
    if (key == NAME) return set_text(draft, alias, value, err);
    /* Python prints a word as 'same', and ONNX's as b'VALID'. */
    char word[32], quote[2];
    int length = 0;
    if (sscanf(value + (*value == 'b'), "%*1['\"]%31[^'\"]%1['\"]%n", word, quote, &length) == 2 &&
        !value[length + (*value == 'b')])
        value = word;
    /* PyTorch's layers without a bias have None for it. */
    if (key == BIAS && tr_text_same_name(value, "none")) value = "0";
    if (tr_is_placeholder(value)) {
        if (key >= KERNEL && key <= STRIDE_W) draft->left_blank = tr_keys[key].name;
        return TR_OK;
    }
    draft->origins |= alias.origin;
    if (key == REPEAT) return set_repeat(draft, alias.name, value, err);
    if (key <= WEIGHT_SHAPE) return set_text(draft, alias, value, err);
    if (key == DATA_FORMAT) return set_data_format(draft, value, err);
    if (key == PAD || (key >= PADS && key <= PADDING_MODE))
        return set_padding(draft, key, value, err);
    if (key == KERNEL || key == STRIDE || key == DILATION || key == OUTPUT_PADDING)
        return set_window(draft, key, value, err);
    return set_number(draft, key, value, err);
}

static tr_status refuse_key_of(const tr_operator *op, const char *key, tr_error *err) {
    tr_buffer own = {0};
    for (const char *const *name = op->keys; *name; name++)
        tr_buffer_list(&own, *name);
    for (const tr_text_key *text = op->text_keys; text && text->name; text++)
        tr_buffer_list(&own, text->name);
    tr_error_set(err, "unknown key \"%.60s\"; %s takes: %s", key, op->name, tr_buffer_text(&own));
    tr_buffer_free(&own);
    return TR_ERR_INPUT;
}

tr_status tr_draft_set(tr_draft *draft, const char *key, const char *value, tr_error *err) {
    const tr_alias alias = tr_alias_find(key);
    if (alias.key < KEY_COUNT) return tr_draft_set_alias(draft, alias, value, err);
    const tr_alias near = tr_alias_suggest(key);
    if (near.key < KEY_COUNT)
        return TR_FAIL(err, TR_ERR_INPUT, "unknown key \"%.60s\"; did you mean %s?", key,
                       near.name);
    if (draft->workload.op) return refuse_key_of(draft->workload.op, key, err);
    return TR_FAIL(err, TR_ERR_INPUT,
                   "unknown key \"%.60s\"; `tilerig workloads --help` lists the keys", key);
}

tr_status tr_draft_set_member(tr_draft *draft, const cJSON *member, tr_error *err) {
    if (cJSON_IsNull(member)) return TR_OK;
    tr_buffer text = {0};
    tr_json_scalar_text(&text, member);
    tr_status status = tr_buffer_status(&text, err);
    if (!status && text.size)
        status = tr_draft_set(draft, member->string, tr_text_trim(text.data), err);
    tr_buffer_free(&text);
    return status;
}
