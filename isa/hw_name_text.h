/* What a hardware config's name may hold. hw_name.h finds the name of a config. */
#pragma once

#include <stddef.h>

#include "isa/board_name.h"

/** The name of tr_hw_default. --hw takes it too. */
#define TR_DEFAULT_HW_NAME "default"

enum { TR_HW_NAME_MAX_BYTES = 63 };

/** Makes a name of any text. It cuts the text to the limit, and puts '?' for control characters and
 * for bytes that are not UTF-8. */
tr_hw_name tr_hw_name_from_text(const char *text);
/** The same with a lower limit. */
tr_hw_name tr_hw_name_cut(const char *text, size_t most_bytes);
/** Whether this member of a config is its `name`. */
bool tr_hw_is_name_key(const char *key);
/** Refuses a value of `name` that tr_hw_name_from_text would change. */
tr_status tr_hw_check_name(const char *value, tr_error *err);
