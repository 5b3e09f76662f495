#include "driver/workload/keys.h"

#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "driver/workload/key_table.h"
#include "driver/workload/operators.h"
#include "driver/workload/volume_keys.h"

const tr_key tr_keys[KEY_COUNT] = {
    {"name", 0, 0, 0, NAME},
    {"op", 0, 0, 0, NAME},
    {"task", 0, 0, 0, NAME},
    {"data_size", 0, 0, 0, NAME},
    {"dtype", 0, 0, 0, NAME},
    {"dt", 0, 0, 0, NAME},
    {"batch", 1, MAX_SIZE, 1, NAME},
    {"in_channels", 1, MAX_SIZE, 1, NAME},
    {"out_channels", 1, MAX_SIZE, 1, NAME},
    {"shift", 0, 31, 8, NAME},
    {"clip_min", INT8_MIN, INT8_MAX, 0, NAME},
    {"clip_max", INT8_MIN, INT8_MAX, INT8_MAX, NAME},
    {"bias", 0, 1, 0, NAME},
    {"bias_before_shift", 0, 1, 0, NAME},
    {"groups", 1, MAX_SIZE, 1, NAME},
    {"height", 1, MAX_SIZE, 1, NAME},
    {"width", 1, MAX_SIZE, 1, NAME},
    {"kernel", 1, MAX_WINDOW, 1, NAME},
    {"kernel_h", 1, MAX_WINDOW, 1, KERNEL},
    {"kernel_w", 1, MAX_WINDOW, 1, KERNEL},
    {"stride", 1, MAX_WINDOW, 1, NAME},
    {"stride_h", 1, MAX_WINDOW, 1, STRIDE},
    {"stride_w", 1, MAX_WINDOW, 1, STRIDE},
    {"dilation", 1, MAX_WINDOW, 1, NAME},
    {"dilation_h", 1, MAX_WINDOW, 1, DILATION},
    {"dilation_w", 1, MAX_WINDOW, 1, DILATION},
    {"output_padding", 0, MAX_WINDOW, 0, NAME},
    {"output_padding_h", 0, MAX_WINDOW, 0, OUTPUT_PADDING},
    {"output_padding_w", 0, MAX_WINDOW, 0, OUTPUT_PADDING},
    {"pad", 0, MAX_WINDOW, 0, NAME},
    {"pad_h", 0, MAX_WINDOW, 0, PAD},
    {"pad_w", 0, MAX_WINDOW, 0, PAD},
    {"pad_top", 0, MAX_WINDOW, 0, PAD_H},
    {"pad_left", 0, MAX_WINDOW, 0, PAD_W},
    {"pad_bottom", 0, MAX_WINDOW, 0, PAD_H},
    {"pad_right", 0, MAX_WINDOW, 0, PAD_W},
};
_Static_assert((int)KEY_COUNT <= (int)TR_MAX_KEYS, "a draft holds every key");

static key_id find_key(const char *typed, bool (*matches)(const char *, const char *)) {
    key_id key = 0;
    while (key < KEY_COUNT && !matches(typed, tr_keys[key].name))
        key++;
    return key;
}

const char *tr_key_find(const char *typed) {
    const key_id key = find_key(typed, tr_text_same_name);
    return key < KEY_COUNT ? tr_keys[key].name : NULL;
}

const char *tr_key_suggest(const char *typed) {
    /* Usual columns of their own, though each is one slip from a key. */
    static const char *const words[] = {"type", "path", "weight", "mask", "patch", "match"};
    for (size_t i = 0; i < TR_COUNT(words); i++)
        if (tr_text_same_name(typed, words[i])) return NULL;
    const key_id key = find_key(typed, tr_text_near_name);
    return key < KEY_COUNT ? tr_keys[key].name : NULL;
}

tr_status tr_workload_set_name(tr_workload *workload, const char *name, tr_error *err) {
    if (strlen(name) >= sizeof workload->name)
        return TR_FAIL(err, TR_ERR_INPUT, "the name is longer than %zu bytes",
                       sizeof workload->name - 1);
    for (const char *at = name; *at;) {
        const uint32_t character = tr_text_next_character(&at);
        if (character < ' ' || character == 0x7F)
            return TR_FAIL(err, TR_ERR_INPUT,
                           "the name holds a line break or another control character");
        if (character == 0xFFFD)
            return TR_FAIL(err, TR_ERR_INPUT, "the name is not UTF-8; save the file as UTF-8");
    }
    snprintf(workload->name, sizeof workload->name, "%s", name);
    return TR_OK;
}

static tr_status set_operator(tr_workload *workload, const char *name, tr_error *err) {
    const tr_operator *earlier = workload->op;
    TR_TRY(tr_operator_find(name, &workload->op, err));
    if (!earlier || earlier == workload->op) return TR_OK;
    return TR_FAIL(err, TR_ERR_INPUT, "op and task disagree: %s and %s", earlier->name,
                   workload->op->name);
}

tr_status tr_draft_set(tr_draft *draft, const char *key, const char *value, tr_error *err) {
    const key_id id = find_key(key, tr_text_same_name);
    if (id == KEY_COUNT) {
        const char *near = tr_key_suggest(key);
        return TR_FAIL(err, TR_ERR_INPUT, "unknown key \"%.60s\"; %s%s%s", key,
                       near ? "did you mean " : "`tilerig workloads --help` lists the keys",
                       near ? near : "", near ? "?" : "");
    }
    if (draft->given[id]) return TR_FAIL(err, TR_ERR_INPUT, "%s is given twice", tr_keys[id].name);
    draft->given[id] = true;
    if (id == NAME) return tr_workload_set_name(&draft->workload, value, err);
    if (id == OP || id == TASK) return set_operator(&draft->workload, value, err);
    if (id == DATA_SIZE) return tr_volume_read_size(value, &draft->workload.volume, err);
    if (id == DTYPE && tr_text_same_name(value, tr_dtype_name(TR_INT8))) return TR_OK;
    if (id == DTYPE) return tr_volume_read_dtype(value, &draft->workload.volume, err);
    if (id == DT) return tr_volume_read_interval(value, &draft->workload.volume, err);
    if (id == BIAS || id == BIAS_FIRST) {
        if (tr_text_same_name(value, "true") || tr_text_same_name(value, "yes")) value = "1";
        if (tr_text_same_name(value, "false") || tr_text_same_name(value, "no")) value = "0";
    }
    return tr_text_integer(value, tr_keys[id].name, tr_keys[id].low, tr_keys[id].high,
                           &draft->values[id], err);
}

void tr_draft_forget(tr_draft *draft, const char *key) {
    const key_id id = find_key(key, tr_text_same_name);
    if (id < KEY_COUNT) draft->given[id] = false;
}

bool tr_key_applies(const tr_operator *op, key_id key) {
    if (op->attribute) return false;
    return key >= OUTPUT_PADDING && key < PAD ? op->transposed : key < GROUPS || op->spatial;
}
