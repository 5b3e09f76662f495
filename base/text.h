/* Reads text, names and numbers in the various forms in which people and their tools write them. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"

/** Reads a file as UTF-8 with LF line ends: drops a byte order mark, converts UTF-16, CRLF and CR,
 * and refuses binary data. */
tr_status tr_text_read(const char *path, uint64_t limit, tr_buffer *text, tr_error *err);

/** Cuts the text at `*cursor` off at the next `separator` and moves on. NULL after the last. */
char *tr_text_split(char **cursor, char separator);
/** Cuts white space, no-break spaces included, off both ends. */
char *tr_text_trim(char *text);

/** Compares names, ignoring letter case and whether words are joined by '_', '-' or ' '. */
bool tr_text_same_name(const char *a, const char *b);
/** Whether `typed` is one typing error (two in a long name) away from `name`. */
bool tr_text_near_name(const char *typed, const char *name);
/** The number of those errors, or SIZE_MAX if the names are not near. */
size_t tr_text_name_distance(const char *typed, const char *name);

/** Reads a whole number in [low, high]; "64.0", "64,0", "6.4E+01" and "0x40" count. `what` names it
 * in the error. */
tr_status tr_text_integer(const char *text, const char *what, int64_t low, int64_t high,
                          int64_t *value, tr_error *err);

/** Decodes one UTF-8 character and moves on; a bad byte gives U+FFFD. */
uint32_t tr_text_next_character(const char **cursor);
/** Reads a number of seconds above 0. `what` names it in the error. */
tr_status tr_text_seconds(const char *text, const char *what, double *seconds, tr_error *err);

/** Appends a space and the word, in quotes if a shell would need them. */
void tr_text_add_shell_word(tr_buffer *command, const char *word);
/** Appends an option and its value in that way, or nothing if `value` is NULL. */
void tr_text_add_shell_option(tr_buffer *command, const char *option, const char *value);
