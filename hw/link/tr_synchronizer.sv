// Brings a value into clk_i's domain. At most one of its bits may change at a time. With value_i
// tied high, it gives a reset that starts at once, even without a clock, and ends on an edge.
module tr_synchronizer #(
  parameter int Width = 1
) (
  input  logic             clk_i, rst_ni,  // The reset is asynchronous.
  input  logic [Width-1:0] value_i,
  output logic [Width-1:0] value_o = '0
);
  logic [Width-1:0] first_q;
  always_ff @(posedge clk_i or negedge rst_ni) begin
    if (!rst_ni) {value_o, first_q} <= '0;
    else {value_o, first_q} <= {first_q, value_i};
  end
endmodule
