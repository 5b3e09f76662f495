/* The readable name of a hardware config. It is only shown: no fingerprint or lookup depends on it.
 * It is a user's text, so escape it like any other. */
#pragma once

#include "base/json.h"
#include "isa/hw.h"
#include "isa/hw_name_text.h"

/** Names `hw`, which was loaded from `source`, the text of --hw or NULL. The name is the config's
 * `name` key, or else the board's name, or else the file's without its folder and extension. A
 * config with none of these is named by its keys. Keys that change a board or a file follow its
 * name. */
tr_hw_name tr_hw_name_of(const char *source, const tr_hw *hw);
/** The default's or a board's name if it is that machine. Otherwise the keys that differ from the
 * default, as in "LOG_BLOCK=5", or the array's size and a hash if those are too long. */
tr_hw_name tr_hw_name_by_keys(const tr_hw *hw);
/** The name of the default machine or the first board that has this fingerprint; else empty. It
 * parses every board, so do not call it for each of many records. */
tr_hw_name tr_hw_name_by_fingerprint(const char *fingerprint);
/** Changes the names that different configs share. A file's gets its folder in front, as in
 * "old-vta_config"; if that does not help, a hash of the config follows. */
void tr_hw_tell_names_apart(const char *const *sources, const tr_hw *hw, tr_hw_name *names,
                            size_t count);
