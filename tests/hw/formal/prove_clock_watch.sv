// tr_clock_watch notices a clock that stops at any moment, and trusts one that runs. Its own clock
// moves in every step; the watched one does as it likes.
module prove_clock_watch (
  input logic rst_n, watched_clk
);
  localparam int StopSteps = 36, StartSteps = 58;
  logic [5:0] still_q = '0, moving_q = '0;
  logic       clk = 1'b0, was_q, stopped, watched_rst_n, ran_q = 1'b0;

  tr_clock_watch #(.Bits(4)) dut (
    .clk_i(clk), .rst_ni(rst_n), .watched_clk_i(watched_clk), .stopped_o(stopped),
    .watched_rst_no(watched_rst_n)
  );

  initial assume (!rst_n);
  always_ff @($global_clock) begin
    {clk, was_q, ran_q} <= {!clk, watched_clk, ran_q || watched_rst_n};
    still_q <= watched_clk == was_q ? still_q + (still_q != StopSteps) : '0;
    moving_q <= watched_clk != was_q && rst_n ? moving_q + (moving_q != StartSteps) : '0;
  end

  always_comb begin
    notices_a_stop : assert (still_q != StopSteps || (stopped && !watched_rst_n));
    no_false_alarm : assert (moving_q != StartSteps || (!stopped && watched_rst_n));
    runs : cover (moving_q == StartSteps);
    stops_after_running : cover (ran_q && still_q == StopSteps);
  end
endmodule
