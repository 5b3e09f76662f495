/* The names of files, and what they lead to. */
#pragma once

#include <limits.h>
#include <stdbool.h>

#include "base/error.h"

typedef struct {
    char text[PATH_MAX];
} tr_path;

tr_status tr_path_format(tr_path *path, tr_error *err, const char *format, ...) TR_PRINTF(3);
/** Whether `path` ends in `suffix`, in any letter case. */
bool tr_path_has_suffix(const char *path, const char *suffix);
bool tr_path_exists(const char *path);
bool tr_path_is_file(const char *path);
bool tr_path_is_folder(const char *path);
/** Whether `path` exists, and leads to `folder` or to something below it. */
bool tr_path_is_within(const char *path, const char *folder);
/** Whether both lead to one regular file, or would once it is made. */
bool tr_path_same_file(const char *a, const char *b);
