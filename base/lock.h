/* An exclusive lock between processes. The kernel drops it when its holder dies. */
#pragma once

#include "base/error.h"

/** Opens `path` for reading and appending, creating it if need be, and waits for its lock. The
 * holder may replace or rename the file: a waiter then locks the new one. close() unlocks. */
tr_status tr_lock_open(const char *path, int *fd, tr_error *err);
