#include "driver/board/input_routes.h"

#include <math.h>
#include <string.h>

#include "driver/board/sdf.h"

/* docs/boards/pin-timing.md explains the times. */
static const struct {
    const char *source; /* The I/O cell's port at which such a route begins. */
    tr_path_limit limit;
} kinds[] = {
    /* The SDRAM's data is registered on the falling edge, which nextpnr takes for a rising one. */
    {"/INFF ", {"sdram_read_data", "u_pins.gen_data", 1.0, 0.5, 0}},
    /* The FT232H's pins pass a delay line, which nextpnr takes for a register. */
    {"/INDD ", {"fifo_inputs", "fifo_rxf_ni", 9.8, 1, 60}}};

/* A route is written as "(INTERCONNECT CELL/PORT CELL/PORT DELAYS)". Returns a negative number if
 * there is none from such a port. */
static double slowest_route_ns(const char *delays, const char *source) {
    double slowest = -1;
    for (const char *at = delays; (at = strstr(at, source)); at += strlen(source)) {
        const char *times = at + strcspn(at, "(\n");
        if (*times == '(') slowest = fmax(slowest, tr_sdf_slowest_ns(times));
    }
    return slowest;
}

tr_status tr_figures_read_input_routes(tr_figures *figures, const char *delays, uint32_t clock_mhz,
                                       tr_error *err) {
    for (size_t i = 0; i < TR_COUNT(kinds); i++)
        TR_TRY(tr_sdf_add_clock(figures, delays, &kinds[i].limit,
                                slowest_route_ns(delays, kinds[i].source), clock_mhz, err));
    return TR_OK;
}
