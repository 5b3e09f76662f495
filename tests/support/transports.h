/* The two ways to an emulated board with a UART, for tests that run on both. */
#pragma once

#include "tests/support/check.h"

typedef struct {
    const char *name;           /* Alone, it is the device when there is one board. */
    const char *emulate;        /* The command's first words. */
    const char *first, *second; /* The devices when there are two. */
} transport;

extern const transport on_ftdi, on_serial;

/** Adds a long test for `ftdi` under its own name, and for `serial` with " on serial" after it. Its
 * state is the transport. */
#define ADD_LONG_ON_BOTH(test)                      \
    (add_test_to(LONG_TIER, #test, test, &on_ftdi), \
     add_test_to(LONG_TIER, #test " on serial", test, &on_serial))
