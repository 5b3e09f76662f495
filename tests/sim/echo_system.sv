// Takes the place of tr_system in the emulator's tests. It sends back what it gets, and knows two
// words: after "later..." it sends "!" once a long run has passed, and "stop...." is fatal.
module tr_system (
  input  logic                     clk_i, rst_ni,
  input  logic                     rx_valid_i,
  output logic                     rx_ready_o,
  input  logic [7:0]               rx_data_i,
  output logic                     tx_valid_o, tx_last_o,
  input  logic                     tx_ready_i,
  output logic [7:0]               tx_data_o,
  output logic                     busy_o,
  output tr_config_pkg::request_t  bus_o,
  input  tr_config_pkg::response_t bus_i
);
  logic [63:0] word_q = '0;
  int          age_q = 0, run_q = 0;  // Cycles since the first byte, and since "later...".
  logic        arrives, run_ends;
  assign arrives = rst_ni && rx_valid_i && rx_ready_o;
  assign run_ends = run_q == 500_000;

  tr_fifo #(.Width(8), .Depth(16)) u_echo (
    .clk_i, .rst_ni, .in_valid_i(rx_valid_i || run_ends), .in_ready_o(rx_ready_o),
    .in_data_i(run_ends ? "!" : rx_data_i),
    .out_valid_o(tx_valid_o), .out_ready_i(tx_ready_i), .out_data_o(tx_data_o)
  );
  assign {tx_last_o, busy_o, bus_o} = '0;

  always_ff @(posedge clk_i) begin
    if (arrives) word_q <= {word_q[55:0], rx_data_i};
    if (arrives || age_q != 0) age_q <= age_q + 1;
    if (word_q == "later...") run_q <= run_q + 1;
    if (word_q == "stop....") $fatal(1, "told to stop after %0d cycles", age_q);
  end
endmodule
