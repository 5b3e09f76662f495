#include "driver/workload/operators.h"

#include <string.h>

#include "base/known_names.h"
#include "base/text.h"

const tr_operator *tr_operator_at(size_t index) {
    for (const tr_operator *const *family = tr_operator_families; *family; family++)
        for (const tr_operator *op = *family; op->name; op++)
            if (index-- == 0) return op;
    return NULL;
}

tr_status tr_operator_find(const char *name, const tr_operator **op, tr_error *err) {
    for (size_t i = 0; (*op = tr_operator_at(i)); i++)
        if (tr_text_same_name(name, (*op)->name) || tr_text_same_name(name, (*op)->task) ||
            ((*op)->grouped_task && tr_text_same_name(name, (*op)->grouped_task)))
            return TR_OK;
    tr_known_names known = {.typed = name};
    for (size_t i = 0; tr_operator_at(i); i++) {
        const tr_operator *each = tr_operator_at(i);
        /* An extra's short name is too close to those of layers, as "fft" is to "ffn". */
        if (!each->is_extra)
            tr_known_add(&known, each->name);
        else if (strlen(each->name) > 4)
            tr_known_add_unlisted(&known, each->name);
    }
    return tr_known_refuse(&known, "operator", err);
}

bool tr_operator_is_in(const tr_operator *op, const tr_operator *family) {
    while (family->name && family != op)
        family++;
    return family == op;
}

/* The operators of a family share their text keys. */
const tr_text_key *tr_text_key_at(size_t index) {
    for (const tr_operator *const *family = tr_operator_families; *family; family++)
        for (const tr_text_key *key = (*family)->text_keys; key && key->name; key++)
            if (index-- == 0) return key;
    return NULL;
}
