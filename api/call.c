#include "api/call.h"

#include <stdio.h>
#include <string.h>

#include "base/arith.h"
#include "base/known_names.h"
#include "base/text.h"

#define SAME(ours, public) ((int)(ours) == (int)(public))
_Static_assert(
    SAME(TR_ERR_INPUT, TILERIG_BAD_INPUT) && SAME(TR_ERR_ILLEGAL, TILERIG_ILLEGAL_CONFIG) &&
        SAME(TR_ERR_STREAM, TILERIG_BAD_STREAM) && SAME(TR_ERR_MISMATCH, TILERIG_WRONG_RESULT) &&
        SAME(TR_ERR_DEVICE, TILERIG_DEVICE_FAULT) && SAME(TR_ERR_TIMEOUT, TILERIG_TIMED_OUT) &&
        SAME(TR_ERR_SYSTEM, TILERIG_SYSTEM_ERROR) && SAME(TR_ERR_LINK, TILERIG_UNREACHABLE) &&
        SAME(TR_ERR_INTERRUPTED, TILERIG_INTERRUPTED),
    "the public numbers never change");

const char *tilerig_version(void) {
    return TILERIG_VERSION;
}

tr_call tr_call_begin(void) {
    tr_call call = {.plain = newlocale(LC_ALL_MASK, "C", (locale_t)0)};
    call.callers = uselocale(call.plain);
    return call;
}

tilerig_status tr_call_end(tr_call *call, tr_status status, tilerig_error *error) {
    uselocale(call->callers);
    if (call->plain) freelocale(call->plain);
    if (status && error) snprintf(error->text, sizeof error->text, "%s", call->err.text);
    return (tilerig_status)status;
}

tr_status tr_call_options(const char *const *options, const char *const *names, size_t count,
                          const char **values, tr_error *err) {
    for (size_t i = 0; i < count; i++)
        values[i] = NULL;
    for (; options && *options; options++) {
        const size_t length = strcspn(*options, "=");
        size_t i = 0;
        while (i < count &&
               (strlen(names[i]) != length || strncmp(names[i], *options, length) != 0))
            i++;
        if (i < count) {
            if (values[i]) return TR_FAIL(err, TR_ERR_INPUT, "%s is given twice", names[i]);
            values[i] = *options + length + ((*options)[length] == '=');
            continue;
        }
        char name[64];
        snprintf(name, sizeof name, "%.*s", (int)TR_MIN(length, sizeof name), *options);
        return tr_refuse_name("option", name, names, count, err);
    }
    return TR_OK;
}

tr_status tr_call_path(const char *path, tr_error *err) {
    return path && *path ? TR_OK : TR_FAIL(err, TR_ERR_INPUT, "the path is missing");
}

tr_status tr_call_number(const char *value, const char *name, int64_t least, int64_t most,
                         int64_t *number, tr_error *err) {
    return value ? tr_text_integer(value, name, least, most, number, err) : TR_OK;
}

tr_status tr_call_flag(const char *value, const char *name, bool *flag, tr_error *err) {
    int64_t number = 0;
    TR_TRY(tr_call_number(value && !*value ? "1" : value, name, 0, 1, &number, err));
    *flag = number;
    return TR_OK;
}
