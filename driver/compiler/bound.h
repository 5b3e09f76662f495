/* A lower bound on a tiling's cycles, without compiling it. */
#pragma once

#include "driver/compiler/tiling.h"

tr_status tr_tiling_lower_bound(const tr_tiling *tiling, uint64_t *cycles, tr_error *err);
