/* The FPGA tools: finding them, and running them. */
#pragma once

#include "base/file.h"

typedef struct {
    const char *name;
    tr_path path;
} tr_tool;

/** Looks on PATH and then in tools/bin beside this program, where ./dev puts what Debian lacks;
 * first for `name` and then for its WebAssembly build, yowasp-NAME. The error names the package. */
tr_status tr_tool_find(const char *name, tr_tool *tool, tr_error *err);

/** Runs the tool in `folder` (NULL: here). `arguments` holds `const char *`. A path in them must be
 * relative, since a yowasp tool has a /tmp of its own. If the tool fails: TR_ERR_SYSTEM, with the
 * line of `output` that says why. */
tr_status tr_tool_run(const tr_tool *tool, const tr_buffer *arguments, const char *folder,
                      tr_buffer *output, tr_error *err);

static inline void tr_arguments_add(tr_buffer *arguments, const char *word) {
    tr_buffer_append(arguments, &word, sizeof word);
}

#define TR_ARGUMENTS_ADD(arguments, ...)                                \
    do {                                                                \
        const char *const added[] = {__VA_ARGS__};                      \
        tr_buffer_append(arguments, (const void *)added, sizeof added); \
    } while (0)
