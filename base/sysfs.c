#include "base/sysfs.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

tr_status tr_sysfs_path(tr_path *path, tr_error *err, const char *format, ...) {
    char below[2 * PATH_MAX];
    va_list args;
    va_start(args, format);
    vsnprintf(below, sizeof below, format, args);
    va_end(args);
    const char *root = getenv("TILERIG_SYSROOT");
    return tr_path_format(path, err, "%s%s", root ? root : "", below);
}

tr_sysfs_line tr_sysfs_read(const char *folder, const char *name) {
    tr_sysfs_line value = {""};
    tr_path path;
    if (tr_path_format(&path, NULL, "%s/%s", folder, name)) return value;
    const int fd = open(path.text, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return value;
    if (read(fd, value.text, sizeof value.text - 1) > 0)
        value.text[strcspn(value.text, "\n")] = '\0';
    close(fd);
    return value;
}

uint64_t tr_sysfs_number(const char *folder, const char *name) {
    const tr_sysfs_line value = tr_sysfs_read(folder, name);
    return strtoull(value.text, NULL, strncmp(value.text, "0x", 2) == 0 ? 16 : 10);
}

tr_status tr_sysfs_write(const char *folder, const char *name, const char *text, tr_error *err) {
    tr_path path;
    TR_TRY(tr_path_format(&path, err, "%s/%s", folder, name));
    const int fd = open(path.text, O_WRONLY | O_TRUNC | O_CLOEXEC);
    if (fd < 0) return tr_sysfs_fail(TR_ERR_SYSTEM, "write", path.text, err);
    const tr_status status = tr_file_write_all(fd, path.text, text, strlen(text), err);
    close(fd);
    return status;
}

tr_status tr_sysfs_list(const char *folder, tr_buffer *paths, tr_error *err) {
    tr_path whole, path;
    TR_TRY(tr_sysfs_path(&whole, err, "%s", folder));
    struct dirent **entries;
    const int count = scandir(whole.text, &entries, NULL, versionsort);
    if (count < 0) return TR_OK;
    for (int i = 0; i < count; i++) {
        const char *name = entries[i]->d_name;
        if (*name != '.' && !tr_path_format(&path, NULL, "%s/%s", whole.text, name))
            tr_buffer_append(paths, &path, sizeof path);
        free(entries[i]);
    }
    free((void *)entries);
    return tr_buffer_status(paths, err);
}

tr_status tr_sysfs_fail(tr_status status, const char *verb, const char *path, tr_error *err) {
    const int cause = errno;
    return TR_FAIL(err, status, "cannot %s %s: %s%s", verb, path, strerror(cause),
                   cause == EACCES || cause == EPERM ? "; run tilerig with sudo" : "");
}
