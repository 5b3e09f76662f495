// Holds a clock domain in reset until some cycles after its clock is good. It relies on the FPGA
// starting its registers at their initial values.
module tr_reset (
  input  logic clk_i,
  input  logic clock_good_i,  // May be asynchronous.
  output logic rst_no
);
  logic [3:0] good_q = '0;
  always_ff @(posedge clk_i) good_q <= {good_q[2:1] & {2{good_q[1]}}, good_q[0], clock_good_i};
  assign rst_no = good_q[3];
endmodule
