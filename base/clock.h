/* Clocks, in seconds. */
#pragma once

#include <time.h>

static inline double tr_clock_read(clockid_t clock) {
    struct timespec now = {0};
    clock_gettime(clock, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

static inline double tr_clock_steady(void) {
    return tr_clock_read(CLOCK_MONOTONIC);
}

static inline double tr_clock_unix(void) {
    return tr_clock_read(CLOCK_REALTIME);
}

/** Processor time of the calling thread. */
static inline double tr_clock_cpu(void) {
    return tr_clock_read(CLOCK_THREAD_CPUTIME_ID);
}
