/* From the keys that were given to a whole and valid workload. The operator does the reading. */
#include <string.h>

#include "base/text.h"
#include "driver/workload/keys/key_table.h"

enum { MAX_ELEMENTS = 1 << 29 };

bool tr_key_applies(const tr_operator *op, key_id key) {
    while (tr_keys[key].general != NAME)
        key = tr_keys[key].general;
    const char *name = tr_keys[key < BATCH ? INPUT_SHAPE : key].name;
    for (const char *const *taken = op->keys; *taken; taken++)
        if (strcmp(*taken, name) == 0 || strcmp(*taken, tr_keys[key].name) == 0) return true;
    return false;
}

bool tr_text_key_applies(const tr_operator *op, const char *name) {
    for (const tr_text_key *key = op->text_keys; key && key->name; key++)
        if (strcmp(key->name, name) == 0) return true;
    return false;
}

const char *tr_draft_text(const tr_draft *draft, const char *key) {
    for (size_t i = 0; i < draft->text_count; i++)
        if (strcmp(draft->texts[i].key, key) == 0) return draft->texts[i].value;
    return NULL;
}

int32_t tr_draft_number(const tr_draft *draft, const char *key, int32_t absent) {
    for (key_id id = GEMM_M; id < KEY_COUNT; id++)
        if (draft->given[id] && strcmp(tr_keys[id].name, key) == 0)
            return (int32_t)draft->values[id];
    return absent;
}

/* An operator without a key for its type is int8, and a table may say so. */
static tr_status check_text_keys(const tr_draft *draft, tr_error *err) {
    const tr_operator *op = draft->workload.op;
    const char *type_key = tr_keys[DTYPE].name;
    for (size_t i = 0; i < draft->text_count; i++) {
        const char *key = draft->texts[i].key, *value = draft->texts[i].value;
        if (tr_text_key_applies(op, key)) continue;
        if (tr_text_key_applies(op, type_key))
            return TR_FAIL(err, TR_ERR_INPUT, "%s does not apply to %s", key, op->name);
        if (strcmp(key, type_key) != 0)
            return TR_FAIL(err, TR_ERR_INPUT, "%s is int8, and has no %s", op->name, key);
        if (!tr_text_same_name(value, tr_dtype_name(TR_INT8)))
            return TR_FAIL(err, TR_ERR_INPUT, "%s is int8, so its dtype cannot be %s", op->name,
                           value);
    }
    return TR_OK;
}

tr_status tr_draft_check_keys(const tr_draft *draft, tr_error *err) {
    const tr_operator *op = draft->workload.op;
    for (key_id key = INPUT_SHAPE; key < KEY_COUNT; key++) {
        const int32_t value = (int32_t)draft->values[key];
        if (!draft->given[key] || tr_key_applies(op, key)) continue;
        if (key < BATCH)
            return TR_FAIL(err, TR_ERR_INPUT, "%s does not apply to %s", tr_keys[key].name,
                           op->name);
        if (value != tr_keys[key].usual)
            return TR_FAIL(err, TR_ERR_INPUT, "%s is %d, but does not apply to %s",
                           tr_keys[key].name, value, op->name);
    }
    return check_text_keys(draft, err);
}

tr_status tr_draft_finish(const tr_draft *draft, tr_workload *workload, tr_error *err) {
    if (!draft->workload.op) return TR_FAIL(err, TR_ERR_INPUT, "op is missing");
    TR_TRY(tr_draft_check_keys(draft, err));
    *workload = draft->workload;
    TR_TRY(workload->op->read_keys(draft, workload, err));
    workload->repeat = (uint32_t)tr_draft_value(draft, REPEAT);
    tr_tensor tensors[TR_MAX_TENSORS];
    tr_workload_describe(workload, tensors);
    for (const tr_tensor *tensor = tensors; tensor < tensors + TR_MAX_TENSORS; tensor++)
        if (tr_tensor_count(tensor) > MAX_ELEMENTS ||
            tr_tensor_count(tensor) > SIZE_MAX / tr_dtype_bytes(tensor->dtype))
            return TR_FAIL(err, TR_ERR_INPUT,
                           "a tensor of shape %s is larger than the limit of %d elements",
                           tr_tensor_shape_text(tensor).text, MAX_ELEMENTS);
    return TR_OK;
}
