#include "isa/asm.h"
#include "base/text.h"
#include "cli/common/device_specs.h"
#include "cli/stream/commands.h"

static tr_status assemble(const cli_args *args, tr_error *err) {
    const char *path = args->operands[0];
    tr_hw defaults;
    TR_TRY(cli_read_hw(args, &defaults, err));
    tr_buffer text = {0};
    tr_case made = {0};
    tr_status status = tr_text_read(path, UINT32_MAX, &text, err);
    if (!status) status = tr_assemble(text.data, path, &defaults, &made, err);
    if (!status) status = tr_case_write(&made, args->text[OPT_FOLDER], err);
    tr_case_free(&made);
    tr_buffer_free(&text);
    return status;
}

const cli_command cli_asm = {.name = "asm",
                             .usage = "FILE -o DIR",
                             .summary = "Turns the text form of a stream into a case folder",
                             .details = "The text is as `tilerig disasm` prints it. The stream is "
                                        "not checked; `tilerig check` does that.",
                             .example = "mlp.s -o mlp",
                             .options = {OPT_FOLDER},
                             .min_operands = 1,
                             .max_operands = 1,
                             .common = {OPT_HW},
                             .run = assemble};
