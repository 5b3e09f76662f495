/* Verilator's line and toggle coverage, summed over runs and over the instances of each module. */
#pragma once

#include "base/json.h"
#include "base/map.h"

/** Start from {0}. */
typedef struct {
    tr_map counts;    /* By point. */
    tr_buffer points; /* Their names, each ended by a NUL. */
} tr_coverage;

/** Starts the name of a file with the counts up to the end of a model's first reset. Its noise
 * toggles every signal and takes any branch, so only its blocks are used. Those cannot be left out,
 * as Verilator counts the unconditional lines of an always_comb only once, at the start. */
#define TR_COVERAGE_OF_START "start-"

/** Adds every file in the folder, each a coverage.dat. */
tr_status tr_coverage_add_folder(tr_coverage *coverage, const char *folder, tr_error *err);
/** Writes the sum in the same format, which verilator_coverage reads. */
tr_status tr_coverage_write(const tr_coverage *coverage, const char *path, tr_error *err);
/** Gives a row for each source file, and one named "total". docs/verify.md lists the keys. */
tr_status tr_coverage_summarize(const tr_coverage *coverage, cJSON **rows, tr_error *err);
void tr_coverage_free(tr_coverage *coverage);
