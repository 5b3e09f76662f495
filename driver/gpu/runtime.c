#include "driver/gpu/runtime.h"

#include <stdio.h>
#include <string.h>

#include "base/embedded.h"

void tr_gpu_include(tr_buffer *source, const char *path) {
    tr_buffer_printf(source, "#line 1 \"%s\"\n%s", path, tr_embedded_text(path));
}

void tr_gpu_set_uuid(tr_gpu_traits *device, const uint8_t *uuid) {
    for (size_t i = 0; i < 16; i++)
        snprintf(device->identity + 2 * i, 3, "%02x", uuid[i]);
}

tr_status tr_gpu_compile_failure(const char *log, tr_error *err) {
    const char *line = strcasestr(log, "error");
    if (!line) line = log;
    while (line > log && line[-1] != '\n')
        line--;
    return TR_FAIL(err, TR_ERR_STREAM, "the kernel did not compile: %.*s", (int)strcspn(line, "\n"),
                   line);
}
