#include "tests/support/own_rtl.h"

#include "base/embedded.h"
#include "base/file.h"
#include "sim/verilator/sources.h"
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

void write_echo_rtl(void) {
    static const char *const parts[] = {"core", "link"};
    for (size_t part = 0; part < TR_COUNT(parts); part++) {
        tr_rtl_sources sources = {0};
        assert_ok(tr_rtl_sources_add_built_in(&sources, format("hw/%s/", parts[part]), &err));
        assert_ok(tr_folder_make(format("echo/%s", parts[part]), &err));
        const tr_rtl_file *files = TR_ITEMS(sources.files, tr_rtl_file);
        for (size_t i = 0; i < TR_LENGTH(sources.files, tr_rtl_file); i++)
            write_text(format("echo/%s/%s", parts[part], files[i].name), files[i].text.data);
        tr_rtl_sources_free(&sources);
    }
    write_text("echo/link/tr_system.sv", read_text(SOURCE_ROOT "/tests/sim/echo_system.sv"));
}
