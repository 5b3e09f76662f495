/* Each board's script through the real Yosys, around a tiny system in place of the core.
 * With --full, which needs Yosys 0.69, it also elaborates each board's whole design. */
#include "tests/support/board_rtl.h"
#include "tests/support/own_rtl.h"
#include "tests/support/program.h"

static const char tiny_system[] =
    "module tr_system (\n"
    "  input  logic clk_i, rst_ni, rx_valid_i, tx_ready_i,\n"
    "  output logic rx_ready_o, tx_valid_o, tx_last_o, busy_o,\n"
    "  input  logic [7:0] rx_data_i, output logic [7:0] tx_data_o,\n"
    "  output tr_config_pkg::request_t bus_o, input tr_config_pkg::response_t bus_i\n"
    ");\n"
    "  always_ff @(posedge clk_i) {tx_valid_o, tx_data_o} <= {rx_valid_i, rx_data_i + 8'd1};\n"
    "  assign {rx_ready_o, tx_last_o, busy_o} = 3'b100;\n"
    "  assign bus_o = '0;\n"
    "endmodule\n";

static void gives_only_cells_that_the_router_knows(void **state) {
    setenv("TILERIG_CACHE", "cache", true);
    write_echo_rtl();
    write_text("echo/link/tr_system.sv", tiny_system);
    tilerig(0, format("board build %s --netlist-only --rtl echo -o out", (const char *)*state));
    const char *cells = read_text("out/cells.txt");
    assert_contains(cells, "PLL");
    require(!strchr(cells, '$'));
}

static void elaborates(void **state) {
    write_board_sources(*state, *offered_clocks(*state));
    static const char command[] =
        "rm -f bench.sv *_model.sv; yosys -q -p \"logger -werror is.implicitly.declared; "
        "read_verilog -sv -defer $(echo *_pkg.sv $(ls *.sv | grep -v _pkg.sv)); "
        "hierarchy -top top; proc; select -assert-none t:\\$*latch*; "
        "select -assert-min 1 *tr_mul_pair*\"";
    run_tool((const char *[]){"sh", "-c", command, NULL}, NULL, true);
}

static const struct board {
    const char *name;
    bool needs_newer_yosys;
} boards[] = {{"icebreaker", false},
              {"ulx3s", false},
              {"ulx3s-ft232h", false},
              {"arty-a7", false},
              {"tangnano20k", true}};

int main(int argc, char **argv) {
    const bool full = argc > 1 && strcmp(argv[1], "--full") == 0;
    for (size_t i = 0; i < TR_COUNT(boards); i++) {
        const char *name = boards[i].name;
        if (full || !boards[i].needs_newer_yosys)
            add_test_to(i ? LONG_TIER : QUICK_TIER, name, gives_only_cells_that_the_router_knows,
                        name);
        if (full) add_test(name, elaborates, name);
    }
    return run_added_tests();
}
