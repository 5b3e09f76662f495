// Tells whether another clock has run steadily for 2**Bits cycles of clk_i. It counts as stopped
// when eight of its cycles take three quarters of that time.
module tr_clock_watch #(
  parameter int Bits = 8
) (
  input  logic clk_i, rst_ni,
  input  logic watched_clk_i,
  output logic stopped_o,
  output logic watched_rst_no = 1'b0  // The inverse, kept apart for use as an asynchronous reset.
);
  logic [3:0] beat_q = '0;  // Its top bit is slow enough for a clk_i of an eighth the frequency.
  always_ff @(posedge watched_clk_i) beat_q <= beat_q + 1'b1;

  logic [Bits-1:0] silent_q, steady_q;
  logic [2:0]      seen_q;
  logic            runs;
  assign runs = rst_ni && &steady_q;

  always_ff @(posedge clk_i) begin
    seen_q <= {seen_q[1:0], beat_q[3]};
    if (!rst_ni) silent_q <= '1;
    else if (seen_q[2] != seen_q[1]) silent_q <= '0;
    else if (!(&silent_q)) silent_q <= silent_q + 1'b1;
    if (!rst_ni || &silent_q[Bits-1:Bits-2]) steady_q <= '0;
    else if (!(&steady_q)) steady_q <= steady_q + 1'b1;
    {stopped_o, watched_rst_no} <= {!runs, runs};
  end
endmodule
