#include "base/json.h"

#include <string.h>

#include "base/text.h"

bool tr_json_opens(const char *text) {
    static const char blanks[] = " \t\n";
    text += strspn(text, blanks);
    return *text == '{' || (*text == '[' && strchr("{[]\"", text[1 + strspn(text + 1, blanks)]));
}

const cJSON *tr_json_get(const cJSON *object, const char *key) {
    return cJSON_IsObject(object) ? cJSON_GetObjectItemCaseSensitive(object, key) : NULL;
}

const char *tr_json_get_text(const cJSON *object, const char *key) {
    const char *text = cJSON_GetStringValue(tr_json_get(object, key));
    return text ? text : "";
}

double tr_json_get_number(const cJSON *object, const char *key) {
    const cJSON *item = tr_json_get(object, key);
    return item && cJSON_IsNumber(item) ? item->valuedouble : 0;
}

uint64_t tr_json_get_count(const cJSON *object, const char *key) {
    const double number = tr_json_get_number(object, key);
    return number >= 0 && number <= 0x1p53 ? (uint64_t)number : 0;
}

bool tr_json_is_repeated(const cJSON *object, const cJSON *member) {
    for (const cJSON *other = object->child; other != member; other = other->next)
        if (tr_text_same_name(other->string, member->string)) return true;
    return false;
}

void tr_json_scalar_text(tr_buffer *out, const cJSON *item) {
    if (cJSON_IsString(item))
        tr_buffer_printf(out, "%s", item->valuestring);
    else if (cJSON_IsBool(item))
        tr_buffer_printf(out, "%d", cJSON_IsTrue(item));
    else
        tr_json_format(out, item);
}

tr_status tr_json_integer(const cJSON *item, const char *what, int64_t low, int64_t high,
                          int64_t *value, tr_error *err) {
    if (!item) return TR_FAIL(err, TR_ERR_INPUT, "%s is missing", what);
    tr_buffer text = {0};
    tr_json_scalar_text(&text, item);
    const tr_status status = tr_text_integer(tr_buffer_text(&text), what, low, high, value, err);
    tr_buffer_free(&text);
    return status;
}

cJSON *tr_json_copy(const cJSON *item) {
    return item ? cJSON_Duplicate(item, true) : cJSON_CreateNull();
}

void tr_json_add_count(cJSON *object, const char *key, uint64_t count) {
    cJSON_AddNumberToObject(object, key, (double)count);
}

void tr_json_sort(cJSON *array, int (*compare)(const void *, const void *)) {
    const int count = cJSON_GetArraySize(array);
    if (count < 2) return;
    cJSON halves[2] = {{.type = cJSON_Array}, {.type = cJSON_Array}};
    for (int i = 0; i < count; i++)
        cJSON_AddItemToArray(&halves[i >= count / 2], cJSON_DetachItemFromArray(array, 0));
    tr_json_sort(&halves[0], compare);
    tr_json_sort(&halves[1], compare);
    for (int i = 0; i < count; i++) {
        const bool second = !halves[0].child ||
                            (halves[1].child && compare(&halves[1].child, &halves[0].child) < 0);
        cJSON_AddItemToArray(array, cJSON_DetachItemFromArray(&halves[second], 0));
    }
}

int tr_json_compare_texts(const cJSON *a, const cJSON *b, const char *const *keys, size_t count) {
    int sign = 0;
    for (size_t i = 0; sign == 0 && i < count; i++)
        sign = strcmp(tr_json_get_text(a, keys[i]), tr_json_get_text(b, keys[i]));
    return sign;
}
