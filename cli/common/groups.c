#include "cli/common/groups.h"

#include <string.h>

enum { GROUP_WORDS = 8 };

/* The main job comes first. A word stands for all the commands that start with it. The extras
 * follow in the order of their folders, under the titles that those give. */
static const struct group {
    const char *title;
    const char *words[GROUP_WORDS];
} groups[] = {
    {"Layers and networks", {"run", "tune", "verify", "compile", "workloads", "space", "devices"}},
    {"Instruction streams", {"exec", "check", "disasm", "asm"}},
    {"Boards and farms", {"board", "farm"}},
};

/* Moves the commands that start with `word` up to `*placed`, and keeps their order. */
static void place(cli_command *commands, size_t count, size_t *placed, const char *title,
                  const char *word) {
    for (size_t i = *placed; i < count; i++) {
        cli_command command = commands[i];
        if (!cli_starts_with_word(command.name, word)) continue;
        command.group = title;
        memmove(&commands[*placed + 1], &commands[*placed], (i - *placed) * sizeof command);
        commands[(*placed)++] = command;
    }
}

void cli_group_commands(cli_command *commands, size_t count) {
    size_t placed = 0;
    for (const struct group *group = groups; group < groups + TR_COUNT(groups); group++)
        for (size_t i = 0; i < GROUP_WORDS && group->words[i]; i++)
            place(commands, count, &placed, group->title, group->words[i]);
    for (cli_command *rest = commands + placed; rest < commands + count; rest++)
        rest->group = rest->folder->group ? rest->folder->group : "Other commands";
}

bool cli_starts_group(const cli_command *commands, size_t index) {
    return index == 0 || strcmp(commands[index].group, commands[index - 1].group) != 0;
}
