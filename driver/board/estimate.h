/* The DSP and block RAM that a hardware config would take on a board, without synthesis. */
#pragma once

#include "isa/board.h"

typedef struct tr_fabric tr_fabric;

typedef struct {
    uint64_t dsp, ram_blocks;
} tr_fpga_blocks;

/** A board's FPGA, and what the board puts around the core. */
typedef struct {
    tr_hw_name name; /* "ulx3s", or "ulx3s:45f" for a part other than its first. */
    const tr_fabric *fabric;
    tr_fpga_blocks capacity;
    bool has_link, has_block_ram_memory;
} tr_fpga;

/** `part` may be NULL for the board's first. */
tr_status tr_fpga_find(const tr_board *board, const char *part, tr_fpga *fpga, tr_error *err);
/** `hw` must be valid. */
tr_fpga_blocks tr_fpga_estimate(const tr_fpga *fpga, const tr_hw *hw);

static inline bool tr_fpga_fits(const tr_fpga *fpga, tr_fpga_blocks used) {
    return used.dsp <= fpga->capacity.dsp && used.ram_blocks <= fpga->capacity.ram_blocks;
}
