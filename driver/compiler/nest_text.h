/* A tiling as a loop nest, for people to read. */
#pragma once

#include "driver/compiler/tiling.h"

void tr_tiling_format(const tr_tiling *tiling, tr_buffer *text);
