#include "base/path.h"

#include <libgen.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

tr_status tr_path_format(tr_path *path, tr_error *err, const char *format, ...) {
    va_list args;
    va_start(args, format);
    const int length = vsnprintf(path->text, sizeof path->text, format, args);
    va_end(args);
    if (length < 0 || (size_t)length >= sizeof path->text)
        return TR_FAIL(err, TR_ERR_INPUT, "the path %.80s... is too long", path->text);
    return TR_OK;
}

bool tr_path_has_suffix(const char *path, const char *suffix) {
    const size_t length = strlen(path), tail = strlen(suffix);
    return length >= tail && strcasecmp(path + length - tail, suffix) == 0;
}

bool tr_path_exists(const char *path) {
    return access(path, F_OK) == 0;
}

bool tr_path_is_file(const char *path) {
    struct stat info;
    return stat(path, &info) == 0 && S_ISREG(info.st_mode);
}

bool tr_path_is_folder(const char *path) {
    struct stat info;
    return stat(path, &info) == 0 && S_ISDIR(info.st_mode);
}

static bool same_inode(const char *a, const char *b) {
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

static const char *last_part(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

bool tr_path_same_file(const char *a, const char *b) {
    if (tr_path_exists(a)) return tr_path_is_file(a) && same_inode(a, b);
    tr_path first, second;
    return strcmp(last_part(a), last_part(b)) == 0 && !tr_path_format(&first, NULL, "%s", a) &&
           !tr_path_format(&second, NULL, "%s", b) &&
           same_inode(dirname(first.text), dirname(second.text));
}

bool tr_path_is_within(const char *path, const char *folder) {
    tr_path inner, outer;
    if (!realpath(path, inner.text) || !realpath(folder, outer.text)) return false;
    const size_t length = strcmp(outer.text, "/") == 0 ? 0 : strlen(outer.text);
    return strncmp(inner.text, outer.text, length) == 0 && strchr("/", inner.text[length]);
}
