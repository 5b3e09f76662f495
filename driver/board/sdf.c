#include "driver/board/sdf.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

double tr_sdf_slowest_ns(const char *line) {
    double slowest = 0;
    for (const char *at = line; *at && *at != '\n'; at++)
        if (*at == ':') slowest = fmax(slowest, strtod(at + 1, NULL) / 1000);
    return slowest;
}

tr_status tr_sdf_add_clock(tr_figures *figures, const char *delays, const tr_path_limit *limit,
                           double longest_ns, uint32_t core_mhz, tr_error *err) {
    if (longest_ns < 0 && strstr(delays, limit->pads))
        return TR_FAIL(err, TR_ERR_ILLEGAL,
                       "cannot check the timing of %s: nextpnr reports no such route", limit->name);
    if (longest_ns < 0) return TR_OK;
    tr_clock_figure clock = {.achieved_mhz = 1000 * limit->cycles / (longest_ns + limit->other_ns),
                             .needed_mhz = limit->clock_mhz ? limit->clock_mhz : core_mhz};
    snprintf(clock.name, sizeof clock.name, "%s", limit->name);
    return tr_buffer_add(&figures->clocks, &clock, sizeof clock, err);
}
