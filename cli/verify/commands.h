/* The command that verifies a core, and its own options. */
#pragma once

#include "cli/common/command.h"

extern const cli_folder cli_verify_folder;
