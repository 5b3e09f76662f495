/* The groups in which --help and the man page list the commands. */
#pragma once

#include "cli/common/command.h"

/** Puts the commands in the order of their groups, and sets each one's `group`. */
void cli_group_commands(cli_command *commands, size_t count);
/** Whether this one of the ordered commands is the first of its group. */
bool cli_starts_group(const cli_command *commands, size_t index);
