// tr_ft245_pins against a chip that may raise or lower RXF# and TXE# in any cycle.
module prove_ft245_pins #(
  parameter int TurnBits = 2
) (
  input logic       clk, rst_n, rxf_n, txe_n, tx_valid, tx_last,
  input logic [7:0] chip_data, tx_data,
  input logic [2:0] freed
);
  localparam int Patience = 2 * 2 ** TurnBits + 6;  // The other side's turn, and a SIWU# pulse.
  logic [7:0] data, rx_data, given_q, owed_data_q, read_wait_q, write_wait_q;
  logic [3:0] room_q;
  logic       drive, oe_n, rd_n, wr_n, siwu_n, rx_valid, tx_ready, gives, takes, accepts;
  logic       gave_q, owes_q, owed_last_q, refused_q, opened_q, drove_q, flushed_q;
  logic [1:0] ended_q;

  tr_ft245_pins #(.TurnBits(TurnBits)) dut (
    .clk_i(clk), .rst_ni(rst_n), .rxf_ni(rxf_n), .txe_ni(txe_n), .data_i(chip_data), .data_o(data),
    .drive_o(drive), .oe_no(oe_n), .rd_no(rd_n), .wr_no(wr_n), .siwu_no(siwu_n),
    .rx_valid_o(rx_valid), .rx_room_i(room_q >= 3), .rx_data_o(rx_data),
    .tx_valid_i(tx_valid), .tx_last_i(tx_last), .tx_ready_o(tx_ready), .tx_data_i(tx_data)
  );
  assign gives = !rd_n && !rxf_n;
  assign takes = !wr_n && !txe_n;
  assign accepts = tx_valid && tx_ready;

  initial assume (!rst_n);
  always_ff @(posedge clk) begin
    {gave_q, given_q} <= {gives, chip_data};
    room_q <= room_q - rx_valid + (room_q < 8 ? freed : 3'd0);
    owes_q <= accepts || (owes_q && !takes);
    if (accepts) {owed_last_q, owed_data_q} <= {tx_last, tx_data};
    if (!wr_n) refused_q <= txe_n;
    ended_q <= {ended_q[0], takes && owed_last_q};
    {opened_q, drove_q, flushed_q} <= {!oe_n, drive, !siwu_n};
    read_wait_q <= !rxf_n && room_q >= 3 && !gives ? read_wait_q + 1'b1 : '0;
    write_wait_q <= !txe_n && (owes_q || tx_valid) && !takes ? write_wait_q + 1'b1 : '0;
    if (!rst_n) {room_q, owes_q, refused_q, ended_q, read_wait_q, write_wait_q} <= '0;
  end

  always_comb begin
    idle_in_reset : assert (rst_n || {drive, oe_n, rd_n, wr_n, siwu_n} == 5'b01111);
    if (rst_n) begin
      read_once : assert (rx_valid == gave_q && (!gave_q || rx_data == given_q));
      read_fits : assert (!rx_valid || room_q != 0);
      written_once : assert (!takes || (owes_q && drive && data == owed_data_q));
      written_before_the_next : assert (!accepts || !owes_q);
      oe_before_rd : assert (rd_n || (!oe_n && opened_q));
      no_contention : assert (!((drive || drove_q) && (!oe_n || opened_q)));
      siwu_after_a_last_byte : assert ((!siwu_n && !flushed_q) == ended_q[1]);
      no_write_in_siwu : assert (wr_n || (siwu_n && ended_q == 0));
      reads_are_served : assert (read_wait_q <= Patience);
      writes_are_served : assert (write_wait_q <= Patience);
      retries : cover (takes && refused_q);
      burst_is_cut : cover (gave_q && !rd_n && rxf_n);
      takes_the_last_room : cover (rx_valid && room_q == 1);
      flushes : cover (flushed_q && siwu_n);
      read_waits_a_turn : cover (gives && read_wait_q > 2 * 2 ** TurnBits);
      write_waits_a_turn : cover (takes && write_wait_q > 2 ** TurnBits);
    end
  end

`ifdef LEMMAS
  (* hierconn *) logic \dut.held , \dut.last_q ;
  always_comb if (rst_n) begin
    assert (owes_q == \dut.held );
    if (owes_q) assert ({\dut.last_q , data} == {owed_last_q, owed_data_q});
  end
`endif
endmodule
