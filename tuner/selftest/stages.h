/* The stages of `board test`. Only for this folder. */
#pragma once

#include "driver/board/selftest.h"
#include "tuner/selftest/board_test.h"

typedef struct {
    tr_board_test *test;
    const tr_port_driver *driver;
    tr_port port;
    tr_memory_test memory;
    /* A wrong byte in the link's test, which is left for the memory's to report. */
    tr_memory_fault early_fault;
    tr_error early_failure;

    /* What the running stage has to say. */
    cJSON *row;
    tr_buffer detail;
    const char *const *causes; /* If it fails. */
    uint64_t failing_seed;
    uint64_t closed_retries; /* Those of ports that are no longer open. */
} tr_stage_run;

typedef struct {
    const char *name;
    tr_status (*run)(tr_stage_run *self, tr_error *err);
} tr_test_stage;

enum { TR_TEST_STAGE_COUNT = 6 };
extern const tr_test_stage tr_test_stages[TR_TEST_STAGE_COUNT];
