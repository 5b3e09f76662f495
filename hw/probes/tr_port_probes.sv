// Tells the board emulator what happens on the memory's port, which the core and the link share.
// It is compiled with tr_probes.sv, only reads signals, and is never synthesised.
/* verilator tracing_off */
/* verilator coverage_off */
module tr_port_probes (
  input logic                     clk_i, rst_ni, busy_i,
  input tr_config_pkg::request_t  request_i,
  input tr_config_pkg::response_t response_i
);
  // The arguments are the members of tr_port_pins in sim/verilator/bench_pins.h.
  import "DPI-C" function void tr_probe_port(
      input bit core_is_busy, arvalid, arready, rvalid, rready, rlast, awvalid, awready, bvalid,
      input int arid, rid, araddr, awaddr);

  logic in_use, in_use_q = 1'b0;
  assign in_use = rst_ni && (busy_i || request_i.arvalid || request_i.awvalid ||
                             response_i.rvalid || response_i.bvalid);

  always @(posedge clk_i) begin
    in_use_q <= in_use;
    if (rst_ni && (in_use || in_use_q))
      tr_probe_port(busy_i, request_i.arvalid, response_i.arready, response_i.rvalid,
                    request_i.rready, response_i.rlast, request_i.awvalid, response_i.awready,
                    response_i.bvalid, int'(request_i.arid), int'(response_i.rid),
                    int'(request_i.araddr), int'(request_i.awaddr));
  end
endmodule

bind tr_system tr_port_probes u_port_probes (
  .clk_i, .rst_ni, .busy_i(busy_o), .request_i(bus_o), .response_i(bus_i)
);
