/* A board's `bench`, Verilated and loaded. */
#pragma once

#include "isa/board.h"
#include "sim/verilator/bench_pins.h"

typedef struct {
    const tr_board *board;
    const char *rtl_folder; /* NULL: the built-in RTL. */
    const char *netlist;    /* Not NULL: a file whose synthesised `top` replaces the RTL's. */
    const char *yosys;      /* With a netlist: the program whose cell models it needs. */
} tr_bench_recipe;

bool tr_bench_has_fifo_pins(const tr_board *board);
/** Builds the library unless it is cached. It stays loaded. */
tr_status tr_bench_load(const tr_bench_recipe *recipe, const tr_notes *notes,
                        const tr_bench_functions **functions, tr_error *err);
