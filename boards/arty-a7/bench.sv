// What surrounds the FPGA when the board is emulated.
module bench (
  input  logic clk_i,  // At the core's frequency, since no PLL is simulated.
  input  logic uart_rx_i,
  output logic uart_tx_o
);
  logic unused_ready, unused_busy;
  top u_top (.clk_i, .uart_rx_i, .uart_tx_o, .led_ready_o(unused_ready), .led_busy_o(unused_busy));
endmodule
