#include "tuner/suite/suite.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

cJSON *tr_suite_keep(tr_suite *suite, cJSON *item) {
    if (!suite->kept) suite->kept = cJSON_CreateArray();
    cJSON_AddItemToArray(suite->kept, item);
    return item;
}

void tr_suite_free(tr_suite *suite) {
    tr_buffer_free(&suite->configs);
    cJSON_Delete(suite->kept);
}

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
    tr_buffer names = {0};
    const cJSON *item;
    cJSON_ArrayForEach(item, known) {
        tr_buffer_list(&names, item->valuestring);
    }
    tr_error_set(err, "unknown %s \"%.60s\"; there are: %s", what, name,
                 names.size ? names.data : "none");
    tr_buffer_free(&names);
    return TR_ERR_INPUT;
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

bool tr_is_stats_preset(const char *preset) {
    return strcmp(preset, TR_STATS_PRESET) == 0 || strcmp(preset, TR_LARGE_STATS_PRESET) == 0;
}

static void name_flags(const cJSON *flags, tr_buffer *name) {
    tr_buffer_printf(name, cJSON_GetArraySize(flags) ? "[" : "[default-flags");
    tr_list_join(flags, name);
}

void tr_name_compile_config(const tr_run_config *config, tr_buffer *name) {
    tr_buffer_printf(name, "[%s]", config->backend);
    name_flags(config->compile_flags, name);
    tr_buffer_printf(name, "]");
}

void tr_name_execution_config(const tr_run_config *config, tr_buffer *name) {
    tr_buffer_printf(name, "%s", config->uri);
    name_flags(config->run_flags, name);
    if (cJSON_GetArraySize(config->tags)) tr_buffer_printf(name, ",");
    tr_list_join(config->tags, name);
    tr_buffer_printf(name, "]");
}

tr_path tr_module_folder(const char *module_name) {
    tr_path folder = {"iree_module_"};
    size_t length = strlen(folder.text);
    for (const char *at = module_name; *at && length + 1 < sizeof folder.text;) {
        const uint32_t letter = tr_text_next_character(&at);
        const bool plain = letter < 0x80 && (isalnum((int)letter) || strchr("-_.", (int)letter));
        folder.text[length++] = (char)(plain ? letter : '_');
    }
    return folder;
}
