// tr_fifo gives out what it took, in order. The solver picks any one entry, which is followed.
module prove_fifo #(
  parameter int Depth = 4
) (
  input logic       clk, rst_n, in_valid, out_ready, pick,
  input logic [3:0] in_data
);
  localparam int Capacity = Depth == 1 ? 1 : Depth + 1;
  logic [3:0] out_data, followed_q;
  logic [7:0] count_q, ahead_q;
  logic       in_ready, out_valid, push, pop, follows_q, waited_q, was_full_q;

  tr_fifo #(.Width(4), .Depth(Depth)) dut (
    .clk_i(clk), .rst_ni(rst_n), .in_valid_i(in_valid), .in_ready_o(in_ready), .in_data_i(in_data),
    .out_valid_o(out_valid), .out_ready_i(out_ready), .out_data_o(out_data)
  );
  assign push = in_valid && in_ready;
  assign pop = out_valid && out_ready;

  initial assume (!rst_n);
  always_ff @(posedge clk) begin
    count_q <= count_q + push - pop;
    waited_q <= count_q > pop;
    if (count_q == Capacity) was_full_q <= 1'b1;
    if (!follows_q) {follows_q, followed_q, ahead_q} <= {push && pick, in_data, count_q - 8'(pop)};
    else if (pop) {follows_q, ahead_q} <= {ahead_q != 0, ahead_q - 8'd1};
    if (!rst_n) {count_q, follows_q, waited_q, was_full_q} <= '0;
  end

  always_comb if (rst_n) begin
    no_overflow : assert (count_q <= Capacity);
    nothing_invented : assert (!out_valid || count_q != 0);
    nothing_withheld : assert (out_valid || !waited_q);
    takes_its_depth : assert (in_ready || count_q >= Depth);
    in_order : assert (!(out_valid && follows_q && ahead_q == 0) || out_data == followed_q);
    fills_and_delivers : cover (was_full_q && follows_q && ahead_q == 0 && pop && count_q == 1);
  end

`ifdef LEMMAS
  always_comb if (rst_n && follows_q) assert (ahead_q < count_q);
  if (Depth == 1) begin
    always_comb if (rst_n) assert (count_q == out_valid);
  end
  localparam int Bits = Depth == 1 ? 1 : $clog2(Depth);
  (* hierconn *) logic [Bits:0] \dut.gen_ram.write_q , \dut.gen_ram.read_q ;
  (* hierconn, mem2reg *) logic [3:0] \dut.gen_ram.u_ram.memory [0:Depth-1];
  (* hierconn *) logic \dut.refill ;
  if (Depth > 1) begin
    logic [Bits:0]   stored;
    logic [Bits-1:0] place;
    assign stored = \dut.gen_ram.write_q - \dut.gen_ram.read_q ;
    assign place = \dut.gen_ram.read_q + ahead_q - out_valid;
    always_comb if (rst_n) begin
      assert (stored <= Depth && count_q == stored + out_valid && (out_valid || stored <= 1));
      if (follows_q && ahead_q >= out_valid)
        assert (\dut.gen_ram.u_ram.memory [place] == followed_q);
      // Block RAM gives anything when a word is read as it is written.
      no_collision : assert (!(push && \dut.refill && stored[Bits-1:0] == 0));
    end
  end
`endif
endmodule
