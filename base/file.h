/* Whole files and folders. A failed write leaves the old file as it was. */
#pragma once

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

#include "base/buffer.h"

typedef struct {
    char text[PATH_MAX];
} tr_path;

tr_status tr_path_format(tr_path *path, tr_error *err, const char *format, ...) TR_PRINTF(3);
/** Whether `path` ends in `suffix`, in any letter case. */
bool tr_path_has_suffix(const char *path, const char *suffix);
bool tr_path_exists(const char *path);
bool tr_path_is_file(const char *path);
bool tr_path_is_folder(const char *path);
/** Whether both lead to one regular file, or would once it is made. */
bool tr_path_same_file(const char *a, const char *b);

/** Appends the file to `out`; refuses one of more than `limit` bytes. */
tr_status tr_file_read(const char *path, uint64_t limit, tr_buffer *out, tr_error *err);
/** The same from an open descriptor; `name` is for messages. */
tr_status tr_file_read_all(int fd, const char *name, uint64_t limit, tr_buffer *out, tr_error *err);
tr_status tr_file_write_all(int fd, const char *name, const void *bytes, size_t size,
                            tr_error *err);
/** Write, fsync and rename. Follows a symbolic link and keeps the old file's permissions. */
tr_status tr_file_replace(const char *path, const void *bytes, size_t size, tr_error *err);

/** The same in steps, for what is too large to hold: open, write to `fd`, close. */
typedef struct {
    int fd;
    const char *path;
    tr_path target, temporary;
} tr_replacement;

tr_status tr_replacement_open(const char *path, tr_replacement *file, tr_error *err);
/** Puts the new file in place if `status` is TR_OK, and otherwise drops it and returns `status`. */
tr_status tr_replacement_close(const tr_replacement *file, tr_status status, tr_error *err);

/** Fails if tr_file_replace could not succeed, so that long work need not start. */
tr_status tr_file_check_writable(const char *path, tr_error *err);

/** Makes the parents too. */
tr_status tr_folder_make(const char *path, tr_error *err);
void tr_folder_remove(const char *path);
