#include "base/error.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

void tr_error_set(tr_error *err, const char *format, ...) {
    if (!err) return;
    tr_error fresh; /* An argument may be the old text. */
    va_list args;
    va_start(args, format);
    vsnprintf(fresh.text, sizeof fresh.text, format, args);
    va_end(args);
    memcpy(err->text, fresh.text, strlen(fresh.text) + 1);
}

void tr_error_locate(tr_error *err, tr_status status, const char *format, ...) {
    if (!err || status == TR_OK) return;
    char place[sizeof err->text / 2];
    va_list args;
    va_start(args, format);
    vsnprintf(place, sizeof place, format, args);
    va_end(args);
    tr_error_set(err, "%s: %s", place, err->text);
}

void tr_note(const tr_notes *notes, const char *format, ...) {
    if (!notes || !notes->say) return;
    char text[2 * sizeof(tr_error)];
    va_list args;
    va_start(args, format);
    vsnprintf(text, sizeof text, format, args);
    va_end(args);
    notes->say(notes->context, text);
}
