/* How a board's bitstream is made: its family's tools, and the "build" keys of its board.json. */
#pragma once

#include "driver/board/figures.h"
#include "isa/board.h"

typedef struct {
    const char *name;      /* board.json's "family". */
    const char *synthesis; /* The Yosys command. */
    const char *pins;      /* The file in the board's folder. */
    const char *suffix;    /* Of the bitstream. */
    const char *sync_word; /* Near the start of every bitstream. */
    /* All NULL where no open tool routes. */
    const char *router, *pins_option, *routed_option, *packer, *pack_option;
    const char *pins_prefix;   /* Before the file's name in the argument of pins_option, or NULL. */
    const char *output_option; /* Before the packer's output, or NULL. */
    uint32_t oldest_yosys;     /* 65 for version 0.65; 0 if any will do. */
    /** Times the paths that nextpnr does not, from the text that it writes with --sdf. May be NULL.
     */
    tr_status (*time_paths)(tr_figures *figures, const char *delays, uint32_t clock_mhz,
                            tr_error *err);
} tr_family;

/** NULL for a board with no design of ours. */
const tr_family *tr_family_of(const tr_board *board);

/** The member of a board's `parts` with that name, in any letter case; the first for NULL. */
tr_status tr_board_find_part(const tr_board *board, const cJSON *parts, const char *name,
                             const cJSON **part, tr_error *err);

/** Points into the board. */
typedef struct {
    const tr_family *family;
    const cJSON *keys; /* "build" */
    const cJSON *part; /* A member of its "parts". */
    const cJSON *axi;  /* The board's "axi" keys, if the design goes into a Zynq. */
    tr_hw_name name;   /* The board's, and the part's unless that is the default. */
} tr_recipe;

/** `part` may be NULL for the board's first. Refuses a clock that the board cannot make. */
tr_status tr_recipe_find(const tr_board *board, const char *part, tr_recipe *recipe, tr_error *err);
