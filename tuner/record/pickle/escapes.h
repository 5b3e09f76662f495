/* The two ways in which pickle protocol 0, which Python 2 wrote, spells a string on a line. */
#pragma once

#include "base/buffer.h"

/** Appends the bytes of a quoted string, or with `unicode` the UTF-8 of Latin-1 with \u escapes.
 * False if the line is malformed. */
bool tr_py_unescape(const char *line, size_t length, bool unicode, tr_buffer *out);
