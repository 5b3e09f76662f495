#include "base/json_keys.h"

#include <string.h>

#include "base/known_names.h"
#include "base/text.h"

static tr_status normalize_key(const tr_json_file *file, cJSON *first, const char *name,
                               tr_error *err) {
    bool found = false;
    for (cJSON *member = first; member; member = member->next) {
        if (!tr_text_same_name(member->string, name)) continue;
        if (found) {
            tr_error_set(err, "%s is given twice", name);
            return tr_json_file_locate(file, member, TR_ERR_INPUT, err);
        }
        char *spelling = strdup(name);
        if (!spelling) return TR_NO_MEMORY(err);
        cJSON_free(member->string);
        member->string = spelling;
        found = true;
    }
    for (const cJSON *member = first; member && !found; member = member->next) {
        if (!tr_text_near_name(member->string, name)) continue;
        tr_error_set(err, "unknown key \"%s\"; did you mean %s?", member->string, name);
        return tr_json_file_locate(file, member, TR_ERR_INPUT, err);
    }
    return TR_OK;
}

tr_status tr_json_normalize_keys(const tr_json_file *file, cJSON *first, const char *const *names,
                                 tr_error *err) {
    for (; first && first->string && *names; names++)
        TR_TRY(normalize_key(file, first, *names, err));
    return TR_OK;
}

tr_status tr_json_refuse_other_keys(const tr_json_file *file, const cJSON *first,
                                    const char *const *names, tr_error *err) {
    for (const cJSON *member = first; member && member->string; member = member->next) {
        const char *const *name = names;
        while (*name && strcmp(*name, member->string) != 0)
            name++;
        if (*name) continue;
        const tr_status status =
            tr_refuse_name("key", member->string, names, (size_t)(name - names), err);
        return tr_json_file_locate(file, member, status, err);
    }
    return TR_OK;
}
