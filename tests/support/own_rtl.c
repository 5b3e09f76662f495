#include "tests/support/own_rtl.h"

#include "base/embedded.h"
#include "base/file.h"
#include "tests/support/check.h"

void edit_rtl(const char *file, const char *old, const char *replacement) {
    assert_ok(tr_folder_make("mine/core", &err));
    assert_ok(tr_folder_make("mine/link", &err));
    for (const tr_embedded_file *each = tr_embedded_files; each->path; each++)
        if (strncmp(each->path, "hw/core/", 8) == 0 || strncmp(each->path, "hw/link/", 8) == 0)
            write_text(format("mine/%s", each->path + strlen("hw/")), each->text);
    const char *path = format("mine/%s", file), *text = read_text(path), *at = strstr(text, old);
    require(at);
    write_text(path, format("%.*s%s%s", (int)(at - text), text, replacement, at + strlen(old)));
}
