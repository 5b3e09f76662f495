/* Made-up AutoTVM records, and the lines of files. All is freed when the test ends. */
#pragma once

#include "tests/support/check.h"

#define TEST_LOGS SOURCE_ROOT "/tests/logs/"
#define VTA_TARGET "ext_dev -keys=vta,cpu -device=vta"

/** A line, with its LF, for a dense layer with 256 inputs and `out_blocks` blocks of outputs. It
 * has failed if `seconds` is 0. */
char *dense_record(const char *model, int out_blocks, int index, double seconds);
/** The same layer in format 0.1, with tile_ci=4. */
char *dense_record_0_1(const char *model, int out_blocks, double seconds);
/** With its LF; counted from 1. */
char *line_of(const char *text, size_t number);
/** `text` with its first `old` replaced. Fails the test if there is none. */
char *replaced(const char *text, const char *old, const char *fresh);
