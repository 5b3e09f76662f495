/* The script with which Vivado finishes what Yosys has synthesised. */
#pragma once

#include "base/buffer.h"

/** It reads top.edif and sources/pins.xdc beside itself, and writes `bitstream` there only if
 * timing is met. */
void tr_vivado_script(const char *part, const char *bitstream, tr_buffer *script);
