/* What must hold for anything that a parser accepts. */
#pragma once

#include "isa/case.h"
#include "tests/fuzz/support/fuzz.h"
#include "tuner/record/record.h"

/** Its inline form reads back as itself. */
void fuzz_check_workload(const tr_workload *workload);
/** Its JSON reads back as itself. */
void fuzz_check_hw(const tr_hw *hw);
/** It can be written in each form, and is a record again when read. */
void fuzz_check_record(const tr_record *record);
/** Assembling its disassembly gives every byte back. */
void fuzz_check_disassembly(const tr_case *source);
