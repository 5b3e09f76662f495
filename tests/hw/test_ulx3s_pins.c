/* The ULX3S's pins against the chips at their other ends. docs/boards/pin-timing.md gives the
 * sources. */
#include "driver/board/input_routes.h"
#include "tests/support/board_rtl.h"
#include "tests/support/check.h"

static const char *const boards[] = {"ulx3s", "ulx3s-ft232h"};

static long count_wrong_reads(uint32_t mhz, int speedup) {
    const char *report =
        run_icarus(format("-Pbench.Mhz=%u -Pbench.Speedup=%d", mhz, speedup),
                   "'" SOURCE_ROOT "/tests/hw/sdram_timing_bench.sv' hw/mem/tr_sdram_pins.sv");
    assert_contains(report, " of 100 words are wrong");
    return strtol(report, NULL, 10);
}

static void the_sdram_is_read_in_time_at_each_clock(void **state) {
    (void)state;
    for (size_t i = 0; i < TR_COUNT(boards); i++)
        for (const uint32_t *mhz = offered_clocks(boards[i]); *mhz; mhz++)
            if (count_wrong_reads(*mhz, 1) || count_wrong_reads(*mhz, 3))
                stop("%s offers %u MHz, at which reads go wrong", boards[i], *mhz);
    assert_int_equal(count_wrong_reads(75, 1), 100);
    assert_int_equal(count_wrong_reads(100, 1), 100);
}

/* Its GPIO0 is on one of these, by revision. The other is its enable or GPIO22. */
static void the_esp32s_pins_are_pulled_up_and_not_driven(void **state) {
    (void)state;
    static const char *const sites[] = {"L2", "F1"};
    for (size_t i = 0; i < TR_COUNT(boards); i++) {
        write_board_sources(boards[i], 50);
        const cJSON *ports = tr_json_get(elaborate_top(""), "ports");
        const char *pins = read_text("pins.lpf");
        for (size_t k = 0; k < TR_COUNT(sites); k++) {
            const char *site = assert_contains(pins, format("SITE \"%s\";", sites[k])),
                       *line = format("%.*s", (int)strcspn(site, "\n"), site),
                       *port = assert_contains(line, "PORT \"") + strlen("PORT \"");
            assert_contains(line, "PULLMODE=UP");
            port = format("%.*s", (int)strcspn(port, "[\""), port);
            assert_string_equal(tr_json_get_text(tr_json_get(ports, port), "direction"), "input");
        }
    }
}

static bool uses_io_register(const cJSON *top, const char *name) {
    const cJSON *net = tr_json_get(tr_json_get(top, "netnames"), format("u_fifo.u_pins.%s", name));
    require(net);
    return tr_json_get(tr_json_get(net, "attributes"), "syn_useioff");
}

/* In ps, for the slowest FPGA, which has the latest clock. The chip changes its outputs between 0
 * and 9 ns after its clock, and needs its inputs 7.5 ns before it. */
static void the_ft232h_has_its_setup_and_hold(void **state) {
    (void)state;
    enum { PERIOD = 16667, CHIP_OUT = 9000, CHIP_SETUP = 7500, WIRE = 500, CLOCK_TREE = 2781 };
    enum { PAD_IN_MIN = 990, PAD_IN_MAX = 1140, OUT_REGISTER = 1200, PAD_OUT = 2674, STEP = 25 };
    enum { SETUP = 260, HOLD = 311, SHORTEST_ROUTE = 190 };
    static const char *const outputs[] = {"data_o", "oe_no", "rd_no", "wr_no", "siwu_no"};
    static const char *const inputs[] = {"rx_data_o", "rxf_nq", "txe_nq"};
    write_board_sources("ulx3s-ft232h", 50);
    const cJSON *top = elaborate_top("fifo_pads.sv tr_ft245.sv tr_ft245_pins.sv");
    for (size_t i = 0; i < TR_COUNT(outputs); i++)
        require(uses_io_register(top, outputs[i]));
    for (size_t i = 0; i < TR_COUNT(inputs); i++)
        require(!uses_io_register(top, inputs[i]));
    const uint32_t delay = STEP * cell_number(find_cell(top, "DELAYG"), "DEL_VALUE"),
                   latest_clock = PAD_IN_MAX + CLOCK_TREE, earliest_clock = PAD_IN_MIN + CLOCK_TREE;
    require(WIRE + latest_clock + OUT_REGISTER + PAD_OUT + WIRE + CHIP_SETUP <= PERIOD);
    require(PAD_IN_MIN + delay + SHORTEST_ROUTE >= latest_clock + HOLD);

    /* The inputs' setup depends on their routes. The build must refuse one that is too long. */
    const uint32_t longest = PERIOD + earliest_clock - (CHIP_OUT + PAD_IN_MAX + delay + SETUP);
    for (uint32_t route = longest - 50; route <= longest + 50; route += 100) {
        tr_figures figures = {0};
        assert_ok(tr_figures_read_input_routes(
            &figures, format("(INTERCONNECT a/INDD b/M (1:2:%u) (1:2:%u))", route, route), 50,
            &err));
        assert_int_equal(tr_figures_check_timing(&figures, &err) == TR_OK, route < longest);
        tr_figures_free(&figures);
    }
}

static void pads_without_their_routes_do_not_pass(void **state) {
    (void)state;
    tr_figures figures = {0};
    require(tr_figures_read_input_routes(&figures, "(INSTANCE fifo_rxf_ni)", 50, &err) != TR_OK);
    assert_contains(err.text, "cannot check the timing of fifo_inputs");
    require(tr_figures_read_input_routes(&figures, "(INSTANCE u_pins.gen_data)", 50, &err) !=
            TR_OK);
    assert_contains(err.text, "cannot check the timing of sdram_read_data");
    tr_figures_free(&figures);
}

int main(void) {
    ADD(pads_without_their_routes_do_not_pass);
    ADD(the_sdram_is_read_in_time_at_each_clock);
    ADD(the_esp32s_pins_are_pulled_up_and_not_driven);
    ADD(the_ft232h_has_its_setup_and_hold);
    return run_added_tests();
}
