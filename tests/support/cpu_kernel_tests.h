/* The problems that every CPU kernel must get right, wherever it runs. */
#pragma once

#include "tests/support/check.h"

typedef struct {
    const char *kernel;
    const char *command[5]; /* Starts a build of tests/driver/cpu_checker.c. */
    uint32_t layers;        /* Of each random family. */
} cpu_subject;

/** The subject must outlive the tests. */
void add_cpu_kernel_tests(const cpu_subject *subject);
/** What the checker prints for a few random layers; the test fails unless it ends as told. */
const char *check_some_layers(const cpu_subject *subject, bool succeeds);
