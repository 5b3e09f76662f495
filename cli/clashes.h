/* Keeps a command from writing over a file that it reads, or writing two things to one file. */
#pragma once

#include "cli/args.h"

tr_status cli_refuse_clashes(const cli_args *args, tr_error *err);
