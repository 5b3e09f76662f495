/* What a command is, and what a folder of commands exports. */
#pragma once

#include "cli/common/args.h"

typedef struct cli_command {
    const char *name, *usage, *summary;
    const char *details, *example;
    bool lists_operators; /* Its details go on with a line for each family of operators. */
    cli_option_list options;
    /** Every command accepts the common options. If only some have an effect, this lists those, and
     * --help shows no others. If none has, it lists only OPT_HELP. */
    cli_option common[OPT_HELP - OPT_DEVICE + 1];
    const char *device_help, *hw_help; /* If set, they replace the usual help of -d and --hw. */
    size_t min_operands, max_operands;
    bool folder_is_optional; /* Otherwise a command that takes -o DIR requires it. */
    bool takes_several_hw;
    /** main prints the error, unless it comes from CLI_FAIL_REPORTED. */
    tr_status (*run)(const cli_args *args, tr_error *err);
    /** If set, this is a variant that replaces that command of the base folder. It gives its own
     * `usage`, `details`, `min_operands` and `run`, and adds its `options` to the original's. */
    const struct cli_command *extends;
    const cli_folder *folder; /* Filled in by cli_list_commands. */
    const char *group;        /* Likewise: the title under which --help lists it. */
} cli_command;

/** A command that is left out of --help, because only tilerig's own child processes run it. */
typedef struct {
    const char *name;
    bool takes_operand;
    tr_status (*run)(const char *operand, tr_error *err);
} cli_child_command;

enum { CLI_FOLDER_COMMANDS = 12, CLI_FOLDER_CHILDREN = 2 };

struct cli_folder {
    const cli_option_spec *options; /* A cli_option_specs, or NULL. */
    const cli_folder *base;         /* A folder whose options this one takes too, or NULL. */
    const cli_command *commands[CLI_FOLDER_COMMANDS];
    cli_child_command children[CLI_FOLDER_CHILDREN];
    const char *group; /* For an extra: the title under which --help lists its commands. */
};

/** The folders of this build, ended by NULL. The program's main file defines the list. */
extern const cli_folder *const cli_folders[];

/** Whether the first word of a command's name is `word`. */
bool cli_starts_with_word(const char *name, const char *word);
/** Appends a cli_command for each command of every folder, in the order of their groups. */
tr_status cli_list_commands(tr_buffer *commands, tr_error *err);
/** Looks the option up in the folder, in its base, and then among the shared options. */
const cli_option_spec *cli_spec(const cli_folder *folder, cli_option option);
/** Returns an option of any command for which `matches` is true, or NULL. */
const cli_option_spec *cli_find_any_option(bool (*matches)(const cli_option_spec *, const char *),
                                           const char *word);
