// Arty A7-100T: the UART of the FT2232H's channel B, and block RAM as memory.
module top (
  input  logic clk_i,  // 100 MHz
  input  logic uart_rx_i,
  output logic uart_tx_o,
  output logic led_ready_o, led_busy_o
);
  logic clk, locked, rst_n;

`ifdef SYNTHESIS
  // 100 MHz x 12 / CLKOUT0_DIVIDE
  logic feedback, unbuffered;
  PLLE2_BASE #(
    .CLKIN1_PERIOD(10.0), .DIVCLK_DIVIDE(1), .CLKFBOUT_MULT(12),
    .CLKOUT0_DIVIDE(1200 / tr_config_pkg::ClockMhz)
  ) u_pll (
    .CLKIN1(clk_i), .CLKFBIN(feedback), .CLKFBOUT(feedback), .CLKOUT0(unbuffered), .LOCKED(locked),
    .RST(1'b0), .PWRDWN(1'b0)
  );
  BUFG u_clock (.I(unbuffered), .O(clk));
`else
  assign {clk, locked} = {clk_i, 1'b1};
`endif
  tr_reset u_reset (.clk_i(clk), .clock_good_i(locked), .rst_no(rst_n));

  tr_config_pkg::request_t  request;
  tr_config_pkg::response_t response;
  logic [7:0] rx_data, tx_data;
  logic       rx_valid, tx_valid, tx_ready, unused_ready, unused_last;

  tr_uart #(.ClockMhz(tr_config_pkg::ClockMhz)) u_uart (
    .clk_i(clk), .rst_ni(rst_n), .rx_i(uart_rx_i), .tx_o(uart_tx_o),
    .rx_valid_o(rx_valid), .rx_data_o(rx_data),
    .tx_valid_i(tx_valid), .tx_ready_o(tx_ready), .tx_data_i(tx_data)
  );
  tr_system u_system (
    .clk_i(clk), .rst_ni(rst_n),
    .rx_valid_i(rx_valid), .rx_ready_o(unused_ready), .rx_data_i(rx_data),
    .tx_valid_o(tx_valid), .tx_last_o(unused_last), .tx_ready_i(tx_ready), .tx_data_o(tx_data),
    .busy_o(led_busy_o), .bus_o(request), .bus_i(response)
  );
  tr_block_ram u_memory (.clk_i(clk), .rst_ni(rst_n), .bus_i(request), .bus_o(response));

  assign led_ready_o = rst_n;
endmodule
