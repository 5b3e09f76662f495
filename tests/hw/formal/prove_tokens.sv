// tr_tokens neither loses nor invents a token, if senders wait for room and takers for a token.
module prove_tokens #(
  parameter int Bits = 3
) (
  input logic clk, rst_n, wants_to_give, wants_to_take
);
  logic [31:0] owed_q;
  logic        room, available, give, take, was_full_q;

  tr_tokens #(.Bits(Bits)) dut (
    .clk_i(clk), .rst_ni(rst_n), .give_i(give), .take_i(take), .room_o(room),
    .available_o(available)
  );
  assign give = wants_to_give && room;
  assign take = wants_to_take && available;

  initial assume (!rst_n);
  always_ff @(posedge clk) begin
    owed_q <= rst_n ? owed_q + give - take : '0;
    was_full_q <= rst_n && (was_full_q || !room);
  end

  always_comb if (rst_n) begin
    available_while_owed : assert (available == (owed_q != 0));
    room_until_full : assert (room == (owed_q < 2 ** Bits - 1));
    gives_and_takes : cover (give && take);
    if (Bits <= 3) fills_and_empties : cover (was_full_q && !available);
  end

`ifdef LEMMAS
  (* hierconn *) logic [Bits-1:0] \dut.count_q ;
  always_comb if (rst_n) assert (\dut.count_q == owed_q);
`endif
endmodule
