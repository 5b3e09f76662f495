#include "cli/common/command.h"

#include <string.h>

#include "cli/common/groups.h"

static void extend(cli_command *original, const cli_command *variant) {
    original->usage = variant->usage;
    if (variant->details) original->details = variant->details;
    original->min_operands = variant->min_operands;
    original->run = variant->run;
    original->folder = variant->folder;
    cli_option *end = original->options;
    while (*end)
        end++;
    for (const cli_option *added = variant->options; *added; added++)
        *end++ = *added;
}

bool cli_starts_with_word(const char *name, const char *word) {
    return strlen(word) == strcspn(name, " ") && strncmp(name, word, strlen(word)) == 0;
}

tr_status cli_list_commands(tr_buffer *commands, tr_error *err) {
    for (const cli_folder *const *folder = cli_folders; *folder; folder++) {
        for (size_t i = 0; i < CLI_FOLDER_COMMANDS && (*folder)->commands[i]; i++) {
            cli_command command = *(*folder)->commands[i];
            command.folder = *folder;
            if (!command.extends) tr_buffer_append(commands, &command, sizeof command);
            TR_EACH (cli_command, listed, *commands)
                if (command.extends && strcmp(listed->name, command.extends->name) == 0)
                    extend(listed, &command);
        }
    }
    cli_group_commands(TR_ITEMS(*commands, cli_command), TR_LENGTH(*commands, cli_command));
    return tr_buffer_status(commands, err);
}

const cli_option_spec *cli_spec(const cli_folder *folder, cli_option option) {
    while (folder && !(folder->options && folder->options[option].name))
        folder = folder->base;
    return folder ? &folder->options[option] : &cli_options[option];
}

const cli_option_spec *cli_find_any_option(bool (*matches)(const cli_option_spec *, const char *),
                                           const char *word) {
    for (cli_option id = OPT_SHARED_END - 1; id > OPT_NONE; id--)
        if (matches(&cli_options[id], word)) return &cli_options[id];
    for (const cli_folder *const *folder = cli_folders; *folder; folder++) {
        const cli_option_spec *options = (*folder)->options;
        for (size_t id = 0; options && id < CLI_MAX_OPTIONS; id++)
            if (options[id].name && matches(&options[id], word)) return &options[id];
    }
    return NULL;
}
