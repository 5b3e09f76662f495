/* Whether a layer and its stream fit the device's memory. */
#pragma once

#include "driver/compiler/tiling.h"

/** Refuses a layer that no tiling could run on this hardware. */
tr_status tr_compile_check_layer(const tr_layout *layout, bool portable, tr_error *err);
/** Gives tr_compile's verdict on size, mostly without compiling, and limits the number of steps. */
tr_status tr_compile_check_size(const tr_tiling *tiling, tr_error *err);
