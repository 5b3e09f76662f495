#include "base/file_part.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#include "base/arith.h"
#include "base/file.h"

tr_status tr_file_read_part(int fd, const char *name, uint64_t size, tr_buffer *out,
                            tr_error *err) {
    while (size > 0 && !out->failed) {
        char block[1 << 16];
        const ssize_t got = read(fd, block, (size_t)TR_MIN(size, sizeof block));
        if (got < 0 && errno == EINTR) continue;
        if (got < 0) return TR_FAIL(err, TR_ERR_INPUT, "cannot read %s: %s", name, strerror(errno));
        tr_buffer_append(out, block, (size_t)got);
        size = got ? size - (uint64_t)got : 0;
    }
    return tr_buffer_status(out, err);
}

tr_status tr_file_append(int fd, const char *name, const void *bytes, size_t size, tr_error *err) {
    const off_t end = lseek(fd, 0, SEEK_END);
    const tr_status status = tr_file_write_all(fd, name, bytes, size, err);
    if (status && end >= 0 && lseek(fd, 0, SEEK_END) > end && ftruncate(fd, end) != 0)
        tr_error_locate(err, status, "its last line is cut off");
    return status;
}
