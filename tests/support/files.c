#include "tests/support/files.h"

#include <libgen.h>
#include <sys/stat.h>

#include "base/file.h"

void put_bytes(const char *path, const void *bytes, size_t size) {
    assert_ok(tr_folder_make(dirname(format("%s", path)), &err));
    assert_ok(tr_file_replace(path, bytes, size, &err));
}

void put_file(const char *path, const char *text) {
    put_bytes(path, text, strlen(text));
}

void put_program(const char *name, const char *script) {
    const char *path = format("bin/%s", name), *search = getenv("PATH");
    put_file(path, format("#!/bin/sh\n%s\n", script));
    require(chmod(path, 0755) == 0 && search);
    if (strncmp(search, "bin:", strlen("bin:")) != 0)
        setenv("PATH", format("bin:%s", search), true);
}
