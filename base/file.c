#include "base/file.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <inttypes.h>
#include <libgen.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MAX_LINKS = 40 }; /* As many as Linux follows. */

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

tr_status tr_file_read_all(int fd, const char *name, uint64_t limit, tr_buffer *out,
                           tr_error *err) {
    struct stat info;
    bool too_large = fstat(fd, &info) == 0 && (uint64_t)info.st_size > limit;
    for (uint64_t total = 0; !too_large; too_large = total > limit) {
        char block[1 << 16];
        const ssize_t got = read(fd, block, sizeof block);
        if (got < 0 && errno == EINTR) continue;
        if (got < 0) return TR_FAIL(err, TR_ERR_INPUT, "cannot read %s: %s", name, strerror(errno));
        tr_buffer_append(out, block, (size_t)got);
        if (got == 0 || out->failed) return tr_buffer_status(out, err);
        total += (uint64_t)got;
    }
    return TR_FAIL(err, TR_ERR_INPUT, "%s is larger than the limit of %" PRIu64 " bytes", name,
                   limit);
}

tr_status tr_file_read(const char *path, uint64_t limit, tr_buffer *out, tr_error *err) {
    const int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0) return TR_FAIL(err, TR_ERR_INPUT, "cannot read %s: %s", path, strerror(errno));
    const tr_status status = tr_file_read_all(fd, path, limit, out, err);
    close(fd);
    return status;
}

static tr_status cannot_write(const char *path, tr_status status, tr_error *err) {
    return TR_FAIL(err, status, "cannot write %s: %s", path, strerror(errno));
}

tr_status tr_file_write_all(int fd, const char *name, const void *bytes, size_t size,
                            tr_error *err) {
    for (size_t done = 0; done < size;) {
        const ssize_t put = write(fd, (const char *)bytes + done, size - done);
        if (put < 0 && errno != EINTR) return cannot_write(name, TR_ERR_SYSTEM, err);
        if (put > 0) done += (size_t)put;
    }
    return TR_OK;
}

static int open_beside(const char *path, tr_path *temporary) {
    for (uint32_t attempt = 0;; attempt++) {
        errno = ENAMETOOLONG;
        if (tr_path_format(temporary, NULL, "%s.%ld-%u.tmp", path, (long)getpid(), attempt))
            return -1;
        const int fd = open(temporary->text, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
        if (fd >= 0 || errno != EEXIST) return fd;
    }
}

/* Where a write to `path` lands. realpath() would not do: a link's file may be yet to be made. */
static tr_status follow_links(const char *path, tr_path *target, tr_error *err) {
    /* Asks the kernel first, which refuses loops and strangers' links in shared folders. */
    if (access(path, F_OK) != 0 && errno != ENOENT) return cannot_write(path, TR_ERR_INPUT, err);
    TR_TRY(tr_path_format(target, err, "%s", path));
    for (uint32_t links = 0; links < MAX_LINKS; links++) {
        tr_path link = *target, contents = {0};
        if (readlink(link.text, contents.text, sizeof contents.text - 1) < 0) break;
        if (*contents.text == '/')
            *target = contents;
        else
            TR_TRY(tr_path_format(target, err, "%s/%s", dirname(link.text), contents.text));
    }
    return TR_OK;
}

/* Not so a pipe, a device, or a file without a name, any of which /dev/stdout may be. */
static bool is_replaceable(const struct stat *info) {
    return S_ISREG(info->st_mode) && info->st_nlink > 0;
}

tr_status tr_replacement_open(const char *path, tr_replacement *file, tr_error *err) {
    struct stat old;
    const bool existed = stat(path, &old) == 0;
    file->path = path;
    *file->temporary.text = '\0';
    if (existed && !is_replaceable(&old)) {
        file->fd = open(path, O_WRONLY | O_TRUNC | O_CLOEXEC);
        return file->fd < 0 ? cannot_write(path, TR_ERR_INPUT, err) : TR_OK;
    }
    /* A rename would pay no heed to the old file's write protection. */
    if (existed && access(path, W_OK) != 0) return cannot_write(path, TR_ERR_INPUT, err);
    TR_TRY(follow_links(path, &file->target, err));
    file->fd = open_beside(file->target.text, &file->temporary);
    if (file->fd < 0) return cannot_write(path, TR_ERR_INPUT, err);
    if (existed) (void)fchmod(file->fd, old.st_mode & 0777); /* Some file systems have no modes. */
    return TR_OK;
}

tr_status tr_replacement_close(const tr_replacement *file, tr_status status, tr_error *err) {
    const bool beside = *file->temporary.text;
    if (!status && beside && fsync(file->fd) != 0)
        status = cannot_write(file->path, TR_ERR_SYSTEM, err);
    if (close(file->fd) != 0 && !status) status = cannot_write(file->path, TR_ERR_SYSTEM, err);
    if (!status && beside && rename(file->temporary.text, file->target.text) != 0)
        status = cannot_write(file->path, TR_ERR_SYSTEM, err);
    if (status && beside) unlink(file->temporary.text);
    return status;
}

tr_status tr_file_replace(const char *path, const void *bytes, size_t size, tr_error *err) {
    tr_replacement file;
    TR_TRY(tr_replacement_open(path, &file, err));
    return tr_replacement_close(&file, tr_file_write_all(file.fd, path, bytes, size, err), err);
}

tr_status tr_file_check_writable(const char *path, tr_error *err) {
    struct stat info;
    if (stat(path, &info) == 0) {
        errno = EISDIR;
        if (S_ISDIR(info.st_mode) || access(path, W_OK) != 0)
            return cannot_write(path, TR_ERR_INPUT, err);
        if (!is_replaceable(&info)) return TR_OK;
    }
    tr_path target;
    TR_TRY(follow_links(path, &target, err));
    errno = ENOENT;
    if (!*path || access(dirname(target.text), W_OK | X_OK) != 0)
        return cannot_write(path, TR_ERR_INPUT, err);
    return TR_OK;
}

tr_status tr_folder_make(const char *path, tr_error *err) {
    if (!*path) return TR_FAIL(err, TR_ERR_INPUT, "the folder's name is empty");
    tr_path partial;
    TR_TRY(tr_path_format(&partial, err, "%s/", path));
    for (char *slash = strchr(partial.text + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        if (mkdir(partial.text, 0777) != 0) {
            const int cause = errno;
            if (!tr_path_is_folder(partial.text))
                return TR_FAIL(err, TR_ERR_INPUT, "cannot make the folder %s: %s", partial.text,
                               strerror(cause));
        }
        *slash = '/';
    }
    return TR_OK;
}

static int remove_entry(const char *path, const struct stat *info, int kind, struct FTW *walk) {
    (void)info, (void)kind, (void)walk;
    remove(path);
    return 0;
}

void tr_folder_remove(const char *path) {
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}
