#include "isa/hw_name_text.h"

#include <string.h>

#include "base/text.h"

tr_hw_name tr_hw_name_cut(const char *text, size_t most_bytes) {
    tr_hw_name name = {""};
    size_t length = 0;
    for (const char *at = text; *at;) {
        const char *start = at;
        const uint32_t code = tr_text_next_character(&at);
        const bool is_shown =
            code >= 0x20 && (code < 0x7F || code >= 0xA0) && (code < 0xFFFD || code > 0xFFFF);
        const size_t size = is_shown ? (size_t)(at - start) : 1;
        if (length + size > most_bytes) break;
        memcpy(name.text + length, is_shown ? start : "?", size);
        length += size;
    }
    return name;
}

tr_hw_name tr_hw_name_from_text(const char *text) {
    return tr_hw_name_cut(text, TR_HW_NAME_MAX_BYTES);
}

bool tr_hw_is_name_key(const char *key) {
    return tr_text_same_name(key, "name");
}

tr_status tr_hw_check_name(const char *value, tr_error *err) {
    if (strlen(value) > TR_HW_NAME_MAX_BYTES)
        return TR_FAIL(err, TR_ERR_INPUT, "name has %zu bytes, more than the limit of %d",
                       strlen(value), TR_HW_NAME_MAX_BYTES);
    if (strcmp(tr_hw_name_from_text(value).text, value) == 0) return TR_OK;
    return TR_FAIL(err, TR_ERR_INPUT, "name must be one line of UTF-8, without control characters");
}
