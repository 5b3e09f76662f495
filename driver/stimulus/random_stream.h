/* Seeded random streams that are legal, use every instruction, and keep all three stages busy. */
#pragma once

#include "isa/case.h"

/** The case has no result. Each of its tokens orders two instructions that touch the same element
 * or both write INP, or makes FINISH wait. Call tr_case_free whatever it returns. */
tr_status tr_random_stream(const tr_hw *hw, uint64_t seed, uint32_t length, tr_case *made,
                           tr_error *err);
