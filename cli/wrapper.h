/* Runs another command in the foreground, so that the user can hardly tell that we are between. */
#pragma once

#include <signal.h>

#include "base/error.h"

/** Returns at once if `library` is in LD_PRELOAD. Otherwise this process starts again with it. */
tr_status cli_restart_with_preload(const char *library, tr_error *err);
/** Makes the modes of files hold for the commands that this thread runs, even as root. */
tr_status cli_give_up_file_override(tr_error *err);

/** Call it before any thread is started. Gives the signals that were blocked before. */
void cli_hold_signals(sigset_t *before);
/** Passes signals on until the command ends. `*ending` is as from waitpid. */
tr_status cli_run_wrapped(char *const command[], const sigset_t *before, int *ending,
                          tr_error *err);
/** Has cli_run_wrapped end its command. For any thread. */
void cli_abort_wrapped(void);
/** Ends this process with the same exit status or signal. */
_Noreturn void cli_end_like(int ending);
