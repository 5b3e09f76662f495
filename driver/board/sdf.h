/* What the checks of a routed design's paths share. They read the text that nextpnr writes with
 * --sdf. */
#pragma once

#include "driver/board/figures.h"

/** The largest delay on the rest of the line. An arc ends in "(MIN:TYPICAL:MAX)
 * (MIN:TYPICAL:MAX))", in ps, for a rising and a falling signal. */
double tr_sdf_slowest_ns(const char *line);

/** The time that a kind of path has. */
typedef struct {
    const char *name;
    const char *pads; /* Part of a cell's name in each design that has such paths. */
    double other_ns;  /* What else must fit into the time. */
    double cycles;
    uint32_t clock_mhz; /* 0 for the core's clock. */
} tr_path_limit;

/** Adds the speed that the longest such path allows, as a clock. A negative `longest_ns` means that
 * none was found, which is TR_ERR_ILLEGAL if `delays` names the pads. */
tr_status tr_sdf_add_clock(tr_figures *figures, const char *delays, const tr_path_limit *limit,
                           double longest_ns, uint32_t core_mhz, tr_error *err);
