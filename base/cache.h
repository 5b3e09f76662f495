/* Files that are slow to make, kept between runs in $TILERIG_CACHE, else $XDG_CACHE_HOME/tilerig,
 * else ~/.cache/tilerig. */
#pragma once

#include "base/file.h"

/** Makes the folder if need be. */
tr_status tr_cache_folder(tr_path *folder, tr_error *err);

/** Must create `path` whole or not at all, as tr_file_replace does. */
typedef tr_status tr_cache_maker(void *context, const char *path, tr_error *err);

/** Gives the path of the entry `name`, calling `make` if it is missing. Of several processes that
 * ask at once, one makes it and the others wait. A read-only `prebuilt` folder beside the running
 * program is searched first. */
tr_status tr_cache_get(const char *name, tr_cache_maker *make, void *context, tr_path *path,
                       tr_error *err);
