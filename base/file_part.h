/* Reading and writing an open file a part at a time. `name` is for messages. */
#pragma once

#include "base/buffer.h"

/** Appends the next `size` bytes to `out`; fewer only if the file ends. */
tr_status tr_file_read_part(int fd, const char *name, uint64_t size, tr_buffer *out, tr_error *err);
/** Adds all the bytes to the end of the file, or none. */
tr_status tr_file_append(int fd, const char *name, const void *bytes, size_t size, tr_error *err);
