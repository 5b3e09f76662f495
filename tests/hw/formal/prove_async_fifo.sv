// tr_async_fifo gives out what it took, in order, however its clocks and its reset move. The
// solver picks any one entry, which is followed.
module prove_async_fifo #(
  parameter int AddrBits = 2
) (
  input logic       rst_n, in_clk, out_clk, in_valid, out_ready, pick,
  input logic [1:0] in_data
);
  localparam int Depth = 1 << AddrBits;
  typedef logic [AddrBits:0] count_t;
  count_t     room, promised_q, pushed_q, popped_q, count, place_q, ahead;
  logic [1:0] out_data, followed_q;
  logic       out_valid, push, pop, picked_q, delivered_q, follows;

  tr_async_fifo #(.Width(2), .AddrBits(AddrBits)) dut (
    .rst_ni(rst_n), .in_clk_i(in_clk), .in_valid_i(in_valid), .in_room_o(room), .in_data_i(in_data),
    .out_clk_i(out_clk), .out_valid_o(out_valid), .out_ready_i(out_ready), .out_data_o(out_data)
  );
  assign push = in_valid && room != 0;
  assign pop = out_valid && out_ready;
  assign count = pushed_q - popped_q;
  assign ahead = place_q - popped_q;
  assign follows = picked_q && !delivered_q;

  initial assume (!rst_n);
  always_ff @(posedge in_clk or negedge rst_n) begin
    if (!rst_n) begin
      {pushed_q, promised_q, picked_q, followed_q, place_q} <= '0;
    end else begin
      pushed_q <= pushed_q + push;
      promised_q <= room - push;
      if (!picked_q) {picked_q, followed_q, place_q} <= {push && pick, in_data, pushed_q};
    end
  end
  always_ff @(posedge out_clk or negedge rst_n) begin
    if (!rst_n) begin
      {popped_q, delivered_q} <= '0;
    end else if (pop) begin
      popped_q <= popped_q + 1'b1;
      if (follows && ahead == 0) delivered_q <= 1'b1;
    end
  end

  // What crosses, in this step and the last.
  (* hierconn *) count_t \dut.u_write.value_i , \dut.u_read.value_i ;
  count_t write_was_q, read_was_q;
  always_ff @($global_clock)
    {write_was_q, read_was_q} <= {\dut.u_write.value_i , \dut.u_read.value_i };

  always_comb if (rst_n) begin
    no_overflow : assert (32'(count) + room <= Depth);
    room_stays : assert (room >= promised_q);
    nothing_invented : assert (!out_valid || count != 0);
    in_order : assert (!(out_valid && follows && ahead == 0) || out_data == followed_q);
    one_write_bit_changes : assert ($onehot0(write_was_q ^ \dut.u_write.value_i ));
    one_read_bit_changes : assert ($onehot0(read_was_q ^ \dut.u_read.value_i ));
    fills : cover (count == Depth);
    delivers_and_frees : cover (delivered_q && room == Depth);
  end

`ifdef LEMMAS
  (* hierconn *) count_t \dut.write_q , \dut.u_write.first_q , \dut.write_seen ;
  (* hierconn *) count_t \dut.read_q , \dut.u_read.first_q , \dut.read_seen ;
  (* hierconn *) logic \dut.u_in_reset.first_q , \dut.in_rst_n ;
  (* hierconn *) logic \dut.u_out_reset.first_q , \dut.out_rst_n ;
  (* hierconn, mem2reg *) logic [1:0] \dut.memory [0:Depth-1];

  // How far a Gray-coded pointer lies behind the writer.
  function automatic count_t lag(input count_t gray, input count_t writer);
    count_t binary;
    for (int i = 0; i <= AddrBits; i++) binary[i] = ^(gray >> i);
    lag = writer - binary;
  endfunction

  always_comb begin
    assert (\dut.u_in_reset.first_q >= \dut.in_rst_n );
    assert (\dut.u_out_reset.first_q >= \dut.out_rst_n );
    assert (\dut.write_q == pushed_q && \dut.read_q == popped_q);
    assert (lag(\dut.u_write.value_i , pushed_q) == 0);
    assert (lag(\dut.u_write.first_q , pushed_q) <= lag(\dut.write_seen , pushed_q));
    assert (lag(\dut.write_seen , pushed_q) <= count);
    assert (lag(\dut.u_read.value_i , pushed_q) == count);
    assert (lag(\dut.u_read.first_q , pushed_q) >= count);
    assert (lag(\dut.read_seen , pushed_q) >= lag(\dut.u_read.first_q , pushed_q));
    assert (32'(lag(\dut.read_seen , pushed_q)) + room <= Depth);
    assert (picked_q >= delivered_q);
    if (follows) assert (ahead < count && \dut.memory [place_q[AddrBits-1:0]] == followed_q);
  end
`endif
endmodule
