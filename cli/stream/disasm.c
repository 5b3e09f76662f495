#include "cli/stream/commands.h"
#include "isa/asm.h"

static tr_status print_case(void *with_data, const char *folder, const tr_case *found,
                            tr_error *err) {
    (void)folder;
    tr_buffer text = {0};
    const tr_status status = tr_disassemble(found, *(bool *)with_data, &text, err);
    if (!status) fwrite(text.data, 1, text.size, stdout);
    tr_buffer_free(&text);
    return status;
}

static tr_status disassemble(const cli_args *args, tr_error *err) {
    bool with_data = !args->text[OPT_NO_DATA];
    return cli_each_case(args, print_case, &with_data, err);
}

const cli_command cli_disasm = {.name = "disasm",
                                .usage = "CASE",
                                .summary = "Prints a case folder as text",
                                .details = "`tilerig asm` turns the text back into the same bytes.",
                                .example = "tests/vectors/1x16-mlp --no-data",
                                .options = {OPT_NO_DATA},
                                .min_operands = 1,
                                .max_operands = 1,
                                .common = {OPT_HW},
                                .run = disassemble};
