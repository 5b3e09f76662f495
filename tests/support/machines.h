/* Hardware configs, ports, cases and tasks for tests. Each new geometry on rtl costs a Verilation,
 * so tests share these. */
#pragma once

#include "driver/backend/check.h"
#include "driver/workload/layer/layer.h"
#include "isa/case.h"
#include "tests/support/check.h"

typedef struct {
    const char *name, *keys;
} machine;

enum { MACHINE_COUNT = 5 };
/** The default first; the others lie at the corners of the core's parameters. */
extern const machine machines[MACHINE_COUNT];

/** `keys` is a board's name, or a list such as "LOG_BLOCK=3 MUL=0". */
tr_hw hardware(const char *keys);
tr_port open_port(const char *device, const tr_hw *hw, uint32_t stall_percent);
tr_case assemble(const char *text);
/** `workload` is anything that the commands take and that names one workload. */
tr_task make_task(const char *workload, const char *device, const tr_hw *hw, bool portable);

/** Adds a test for each conformance vector, whose state is the vector's name. Those for the default
 * machine are quick, and the others go to the tier `others`. */
void add_vector_tests(CMUnitTestFunction test, test_tier others);
tr_case read_vector(const char *name);
