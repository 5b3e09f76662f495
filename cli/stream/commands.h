/* The commands that work on instruction streams, and their own options. */
#pragma once

#include "cli/common/command.h"
#include "isa/case.h"

enum { OPT_NO_DATA = OPT_SHARED_END };

/** An error from it is printed after the folder's name, unless it is CLI_FAIL_REPORTED. */
typedef tr_status cli_case_visitor(void *context, const char *folder, const tr_case *found,
                                   tr_error *err);

/** Reads and visits each case folder among the operands. It prints each error and goes on, unless
 * the link is lost. Returns TR_ERR_INPUT if any folder was bad input, or else the last failure. */
tr_status cli_each_case(const cli_args *args, cli_case_visitor *visit, void *context,
                        tr_error *err);
/** Starts a row of results with the case's name and folder. */
cJSON *cli_case_row(const char *folder, const tr_case *found);

extern const cli_command cli_exec, cli_check, cli_disasm, cli_asm;
extern const cli_folder cli_stream_folder;
