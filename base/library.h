/* Shared libraries that are loaded at run time, so that the program also starts without them. */
#pragma once

#include <stddef.h>

#include "base/error.h"

/** The first of `names` that loads, or NULL. It stays loaded, as it may own threads. */
void *tr_library_open(const char *const *names, size_t count);

/** Sets the function pointer at `slot`. `title` names the library in the error. */
tr_status tr_library_bind(void *library, const char *title, const char *function, void *slot,
                          tr_error *err);
