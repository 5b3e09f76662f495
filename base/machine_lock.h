/* An exclusive lock among all processes of a machine, whoever owns them. It needs no writable
 * folder, and the kernel drops it when its holder dies. */
#pragma once

#include "base/error.h"

/** `*fd` is -1 if the lock is taken for all of `seconds`, which may be 0 or INFINITY. close()
 * unlocks. */
tr_status tr_machine_lock(const char *name, double seconds, int *fd, tr_error *err);
