/* Answers a name that is not known: with the nearest one if it looks like a typing error, and else
 * with those that there are. Add each known name to a tr_known_names, and then refuse. */
#pragma once

#include "base/buffer.h"

typedef struct {
    const char *typed; /* The name that was not found. Set it, and leave the rest {0}. */
    tr_buffer list;    /* The names so far, with commas between them. */
    char nearest[64];  /* Empty if none is near. */
    size_t edits;      /* How far that one is from `typed`. */
} tr_known_names;

void tr_known_add(tr_known_names *known, const char *name);
/** Adds a name that may be suggested, but is left out of the list. */
void tr_known_add_unlisted(tr_known_names *known, const char *name);
/** Writes `unknown WHAT "TYPED"; ` and then `did you mean NAME?` or `there are: LIST`. Frees the
 * list, and returns TR_ERR_INPUT. */
tr_status tr_known_refuse(tr_known_names *known, const char *what, tr_error *err);
/** The same for an array of names. */
tr_status tr_refuse_name(const char *what, const char *typed, const char *const *names,
                         size_t count, tr_error *err);
