/* The cycles that the steps of one loop instruction occupy ACC's read port. It mirrors
 * tr_passes.sv. */
#pragma once

#include "isa/insn.h"

uint64_t tr_count_passes(const tr_hw *hw, const tr_insn *insn, const tr_uop *uops);
