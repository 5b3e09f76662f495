/* An exclusive lock among all processes of a machine, whoever owns them. It needs no writable
 * folder, and the kernel drops it when its holder dies. */
#pragma once

#include <stdbool.h>

#include "base/error.h"

/** `*fd` is -1 if the lock is taken and `wait` is false. close() unlocks. */
tr_status tr_machine_lock(const char *name, bool wait, int *fd, tr_error *err);
