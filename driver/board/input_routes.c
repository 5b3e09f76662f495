#include "driver/board/input_routes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"

/* docs/boards/pin-timing.md explains the times. */
static const struct {
    const char *name, *source; /* The I/O cell's port at which such a route begins. */
    const char *pads;          /* Part of a cell's name in each design that has such routes. */
    double other_ns;           /* What else must fit into the time. */
    double cycles;
    uint32_t clock_mhz; /* 0 for the core's clock. */
} kinds[] = {
    /* The SDRAM's data is registered on the falling edge, which nextpnr takes for a rising one. */
    {"sdram_read_data", "/INFF ", "u_pins.gen_data", 1.0, 0.5, 0},
    /* The FT232H's pins pass a delay line, which nextpnr takes for a register. */
    {"fifo_inputs", "/INDD ", "fifo_rxf_ni", 9.8, 1, 60}};

/* A route is written as "(INTERCONNECT CELL/PORT CELL/PORT (MIN:TYPICAL:MAX) ...)", in ps. Returns
 * a negative number if there is none from such a port. */
static double slowest_route_ns(const char *delays, const char *source) {
    double slowest = -1;
    for (const char *at = delays; (at = strstr(at, source)); at += strlen(source)) {
        const char *digits = at + strcspn(at, ")\n");
        while (digits > at && digits[-1] != ':')
            digits--;
        if (digits > at) slowest = TR_MAX(slowest, (double)strtoul(digits, NULL, 10) / 1000);
    }
    return slowest;
}

tr_status tr_figures_read_input_routes(tr_figures *figures, const char *delays, uint32_t clock_mhz,
                                       tr_error *err) {
    for (size_t i = 0; i < TR_COUNT(kinds); i++) {
        const double route_ns = slowest_route_ns(delays, kinds[i].source);
        if (route_ns < 0 && strstr(delays, kinds[i].pads))
            return TR_FAIL(err, TR_ERR_ILLEGAL,
                           "cannot check the timing of %s: nextpnr reports no such route",
                           kinds[i].name);
        if (route_ns < 0) continue;
        tr_clock_figure clock = {.achieved_mhz =
                                     1000 * kinds[i].cycles / (route_ns + kinds[i].other_ns),
                                 .needed_mhz = kinds[i].clock_mhz ? kinds[i].clock_mhz : clock_mhz};
        snprintf(clock.name, sizeof clock.name, "%s", kinds[i].name);
        TR_TRY(tr_buffer_add(&figures->clocks, &clock, sizeof clock, err));
    }
    return TR_OK;
}
