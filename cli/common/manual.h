/* A command's --help, the man page and the shell's completions, all from the same tables. */
#pragma once

#include <stdio.h>

#include "cli/common/command.h"

/** Lists all the commands, group by group. */
void cli_print_overview(const cli_command *commands, size_t count, FILE *to);
/** Lists the commands whose first word is `word`. */
void cli_print_subcommands(const cli_command *commands, size_t count, const char *word, FILE *to);
void cli_print_help(const cli_command *command);
void cli_print_man_page(const cli_command *commands, size_t count);
/** Prints the words that may follow those that were typed, one on each line. */
void cli_print_completions(const cli_command *commands, size_t count, char *const *words,
                           size_t word_count);
