#include "base/known_names.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

void tr_known_add_unlisted(tr_known_names *known, const char *name) {
    /* With so few letters, another first one makes another word: "gpu" does not mean "cpu". */
    if (strlen(name) <= 3 && tolower((uint8_t)*known->typed) != tolower((uint8_t)*name)) return;
    const size_t edits = tr_text_name_distance(known->typed, name);
    if (edits >= (*known->nearest ? known->edits : SIZE_MAX)) return;
    snprintf(known->nearest, sizeof known->nearest, "%s", name);
    known->edits = edits;
}

void tr_known_add(tr_known_names *known, const char *name) {
    tr_buffer_list(&known->list, name);
    tr_known_add_unlisted(known, name);
}

tr_status tr_known_refuse(tr_known_names *known, const char *what, tr_error *err) {
    if (*known->nearest)
        tr_error_set(err, "unknown %s \"%.60s\"; did you mean %s?", what, known->typed,
                     known->nearest);
    else
        tr_error_set(err, "unknown %s \"%.60s\"; there are: %s", what, known->typed,
                     known->list.size ? tr_buffer_text(&known->list) : "none");
    tr_buffer_free(&known->list);
    return TR_ERR_INPUT;
}

tr_status tr_refuse_name(const char *what, const char *typed, const char *const *names,
                         size_t count, tr_error *err) {
    tr_known_names known = {.typed = typed};
    for (size_t i = 0; i < count; i++)
        tr_known_add(&known, names[i]);
    return tr_known_refuse(&known, what, err);
}
