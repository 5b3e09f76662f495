#include "cli/common/clashes.h"

#include <libgen.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"
#include "cli/common/command.h"
#include "driver/graph/model.h"
#include "isa/board_name.h"
#include "isa/case.h"
#include "sim/verilator/board_files.h"

static tr_status refuse_same(const cli_args *args, cli_option output, const char *label,
                             const char *path, tr_error *err) {
    if (!args->text[output] || !tr_path_same_file(args->text[output], path)) return TR_OK;
    return TR_FAIL(err, TR_ERR_INPUT, "--%s %s would overwrite %s %s",
                   cli_spec(args->folder, output)->name, args->text[output], label, path);
}

static tr_status refuse_board_file(const cli_args *args, cli_option output, const char *folder,
                                   tr_error *err) {
    tr_path real, inside;
    if (!args->text[output] || !realpath(args->text[output], real.text)) return TR_OK;
    const char *name = strrchr(real.text, '/') + 1;
    if (strcmp(name, TR_BOARD_FILE) != 0 && !tr_board_files_include(name)) return TR_OK;
    TR_TRY(tr_path_format(&inside, err, "%s/%s", folder, name));
    return refuse_same(args, output, "the board's", inside.text, err);
}

tr_status cli_refuse_overwriting(const cli_args *args, cli_option output, const char *label,
                                 const char *path, tr_error *err) {
    if (tr_board_is_folder(path)) return refuse_board_file(args, output, path, err);
    /* An input that is not a file is a built-in name, or gets its own error later. */
    return tr_path_exists(path) ? refuse_same(args, output, label, path, err) : TR_OK;
}

static bool holds_file(const char *folder, const char *name) {
    tr_path path;
    return !tr_path_format(&path, NULL, "%s/%s", folder, name) && tr_path_exists(path.text);
}

/* Whether `path` is a file of a case that exists, or of one that this command is going to write. */
static bool belongs_to_case(const cli_args *args, const char *path) {
    tr_path file, folder, written;
    if (!realpath(path, file.text) && tr_path_format(&file, NULL, "%s", path)) return false;
    const char *slash = strrchr(file.text, '/');
    if (!tr_case_has_file(slash ? slash + 1 : file.text) ||
        !realpath(dirname(file.text), folder.text))
        return false;
    if (holds_file(folder.text, "case.json") && holds_file(folder.text, "insn.bin")) return true;
    if (!args->text[OPT_FOLDER] || !realpath(args->text[OPT_FOLDER], written.text)) return false;
    const char *last = strrchr(folder.text, '/') + 1;
    const bool is_slice = strncmp(last, TR_SLICE_FOLDER, strlen(TR_SLICE_FOLDER)) == 0;
    return strcmp(is_slice ? dirname(folder.text) : folder.text, written.text) == 0;
}

static bool belongs_to_rtl(const cli_args *args, const char *path) {
    return args->text[OPT_RTL] && tr_path_is_within(path, args->text[OPT_RTL]) &&
           tr_rtl_is_source(path);
}

/* `output` points into the command's options. Each pair of outputs is compared only once. */
static tr_status check_output(const cli_args *args, const cli_option *output, tr_error *err) {
    if (belongs_to_case(args, args->text[*output])) {
        TR_TRY(tr_file_check_writable(args->text[*output], err));
        return TR_FAIL(err, TR_ERR_INPUT, "--%s %s would overwrite a file of a case folder",
                       cli_spec(args->folder, *output)->name, args->text[*output]);
    }
    if (belongs_to_rtl(args, args->text[*output]))
        return TR_FAIL(err, TR_ERR_INPUT, "--%s %s would overwrite a source file of --rtl",
                       cli_spec(args->folder, *output)->name, args->text[*output]);
    for (const cli_given *other = args->given; other < args->given + args->given_count; other++) {
        const cli_option_spec *spec = cli_spec(args->folder, other->option);
        char label[64];
        snprintf(label, sizeof label, "--%s", spec->name);
        if (spec->path == CLI_WRITES_FILE && cli_is_listed(output + 1, other->option))
            TR_TRY(refuse_same(args, *output, label, other->text, err));
        if (spec->path == CLI_READS_FILE)
            TR_TRY(cli_refuse_overwriting(args, *output, label, other->text, err));
    }
    for (size_t i = 0; i < args->operand_count; i++) {
        TR_TRY(cli_refuse_overwriting(args, *output, "the operand", args->operands[i], err));
        if (tr_model_needs_file(args->operands[i], args->text[*output]))
            return TR_FAIL(err, TR_ERR_INPUT, "--%s %s would overwrite the weights of %s",
                           cli_spec(args->folder, *output)->name, args->text[*output],
                           args->operands[i]);
    }
    return TR_OK;
}

/* An option that writes one file for each time that it is given is checked for each of them. */
tr_status cli_refuse_clashes(const cli_args *args, tr_error *err) {
    cli_args one = *args;
    for (const cli_option *option = args->allowed; *option; option++) {
        if (cli_spec(args->folder, *option)->path != CLI_WRITES_FILE) continue;
        const cli_given *each;
        for (size_t i = 0; args->text[*option] && (each = cli_nth(args, *option, i)); i++) {
            one.text[*option] = each->text;
            TR_TRY(check_output(&one, option, err));
        }
    }
    return TR_OK;
}
