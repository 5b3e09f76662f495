#include "extras/jobs/list.h"

#include <string.h>

#include "base/known_names.h"
#include "base/text.h"

bool tr_list_has(const cJSON *strings, const char *text) {
    const cJSON *item;
    cJSON_ArrayForEach(item, strings) {
        if (cJSON_IsString(item) && strcmp(item->valuestring, text) == 0) return true;
    }
    return false;
}

void tr_list_add_once(cJSON *list, const char *text) {
    if (!tr_list_has(list, text)) cJSON_AddItemToArray(list, cJSON_CreateString(text));
}

tr_status tr_list_check_known(const char *what, const char *name, const cJSON *known,
                              tr_error *err) {
    if (tr_list_has(known, name)) return TR_OK;
    tr_known_names names = {.typed = name};
    const cJSON *item;
    cJSON_ArrayForEach(item, known) {
        tr_known_add(&names, item->valuestring);
    }
    return tr_known_refuse(&names, what, err);
}

void tr_list_join(const cJSON *strings, tr_buffer *text) {
    const cJSON *item;
    cJSON_ArrayForEach(item, strings) {
        tr_buffer_printf(text, "%s%s", item == strings->child ? "" : ",",
                         item->valuestring + strspn(item->valuestring, "-"));
    }
}

cJSON *tr_list_split(const char *text) {
    cJSON *list = cJSON_CreateArray();
    tr_buffer copy = {0};
    tr_buffer_printf(&copy, "%s", text);
    for (char *rest = copy.data, *piece; (piece = tr_text_split(&rest, ','));)
        if (*piece) cJSON_AddItemToArray(list, cJSON_CreateString(tr_text_trim(piece)));
    tr_buffer_free(&copy);
    return list;
}
