/* Threads that outlive a run. After one they spin for a moment, so that the next starts at once,
 * and then they sleep. */
#pragma once

#include <stdint.h>

#include "base/error.h"

typedef struct tr_cpu_pool tr_cpu_pool; /* Use from one thread at a time. */
typedef void tr_cpu_work(void *context, uint32_t thread);

/** Makes `*pool`, which starts as NULL, able to run `threads` threads, counting the caller. */
tr_status tr_cpu_pool_reserve(tr_cpu_pool **pool, uint32_t threads, tr_error *err);
/** Calls `work` on the caller as thread 0, and on each of the next `threads` - 1 that gets to it
 * before the caller is through. Returns when all these calls have. */
void tr_cpu_pool_run(tr_cpu_pool *pool, uint32_t threads, tr_cpu_work *work, void *context);
/** Accepts NULL. */
void tr_cpu_pool_free(tr_cpu_pool *pool);
