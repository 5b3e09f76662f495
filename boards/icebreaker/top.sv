// iCEBreaker: the UART of the FT2232H's channel B, and the UP5K's SPRAM as memory.
module top (
  input  logic clk_i,  // 12 MHz
  input  logic uart_rx_i,
  output logic uart_tx_o,
  output logic led_green_no, led_red_no  // Ready; running.
);
  logic clk, locked, rst_n;

`ifdef SYNTHESIS
  // 12 MHz x (DIVF + 1) / 32
  SB_PLL40_PAD #(
    .FEEDBACK_PATH("SIMPLE"), .DIVR(4'd0), .DIVF(7'(tr_config_pkg::ClockMhz * 8 / 3 - 1)),
    .DIVQ(3'd5), .FILTER_RANGE(3'd1)
  ) u_pll (.PACKAGEPIN(clk_i), .PLLOUTGLOBAL(clk), .LOCK(locked), .RESETB(1'b1), .BYPASS(1'b0));
`else
  assign {clk, locked} = {clk_i, 1'b1};
`endif
  tr_reset u_reset (.clk_i(clk), .clock_good_i(locked), .rst_no(rst_n));

  tr_config_pkg::request_t  request;
  tr_config_pkg::response_t response;
  logic [7:0] rx_data, tx_data;
  logic       rx_valid, tx_valid, tx_ready, busy, unused_ready, unused_last;

  tr_uart #(.ClockMhz(tr_config_pkg::ClockMhz)) u_uart (
    .clk_i(clk), .rst_ni(rst_n), .rx_i(uart_rx_i), .tx_o(uart_tx_o),
    .rx_valid_o(rx_valid), .rx_data_o(rx_data),
    .tx_valid_i(tx_valid), .tx_ready_o(tx_ready), .tx_data_i(tx_data)
  );
  tr_system u_system (
    .clk_i(clk), .rst_ni(rst_n),
    .rx_valid_i(rx_valid), .rx_ready_o(unused_ready), .rx_data_i(rx_data),
    .tx_valid_o(tx_valid), .tx_last_o(unused_last), .tx_ready_i(tx_ready), .tx_data_o(tx_data),
    .busy_o(busy), .bus_o(request), .bus_i(response)
  );
  tr_spram u_memory (.clk_i(clk), .rst_ni(rst_n), .bus_i(request), .bus_o(response));

  assign {led_green_no, led_red_no} = {!rst_n, !busy};
endmodule
