/* Whether a layer and its stream fit the device's memory. */
#pragma once

#include "driver/compiler/tiling.h"

/** Refuses a layer that no tiling could run on this hardware. */
tr_status tr_compile_check_layer(const tr_layout *layout, bool portable, tr_error *err);
/** Refuses a stream that has too many steps, or would not fit. In a small memory that is
 * tr_compile's verdict; in a large one, where compiling every config would take minutes, a generous
 * estimate's. */
tr_status tr_compile_check_size(const tr_tiling *tiling, tr_error *err);
