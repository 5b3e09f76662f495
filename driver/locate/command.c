#include "driver/locate/command.h"

#include <inttypes.h>

#include "base/text.h"
#include "isa/case.h"

void tr_describe_with_command(const tr_finding *finding, const tr_device_spec *spec,
                              tr_buffer *text) {
    tr_finding_describe(finding, text);
    if (*finding->shrunk.text)
        tr_add_exec_command(text, "to replay the small case", finding->shrunk.text,
                            finding->needs_earlier ? 2 : 1, spec);
}

void tr_add_exec_command(tr_buffer *text, const char *purpose, const char *folder, size_t cases,
                         const tr_device_spec *spec) {
    tr_buffer_printf(text, "\n  %s: tilerig exec", purpose);
    tr_text_add_shell_word(text, folder);
    if (cases > 1) tr_buffer_printf(text, "/" TR_SLICE_FOLDER "*");
    tr_add_device_options(text, spec);
}

void tr_add_device_options(tr_buffer *text, const tr_device_spec *spec) {
    tr_text_add_shell_option(text, "-d", spec->uri);
    tr_buffer_printf(text, "%s --seed %" PRIu64, spec->portable ? " --portable" : "", spec->seed);
    if (spec->stall_percent) tr_buffer_printf(text, " --back-pressure %u", spec->stall_percent);
    tr_text_add_shell_option(text, "--rtl", spec->rtl_folder);
}
