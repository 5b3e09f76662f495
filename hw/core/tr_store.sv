// The store stage, with the OUT memory. A STORE is complete when its last burst is answered.
module tr_store #(
  parameter int AddrWidth = 32,
  parameter int LogBusBytes = 3,
  parameter int LogLanes = 4,
  parameter int AccBits = 11,
  localparam int Lanes = 1 << LogLanes,
  localparam int BusBytes = 1 << LogBusBytes
) (
  input  logic                  clk_i, rst_ni,
  input  logic                  halt_i,  // Finish the current instruction and start no other.
  output logic                  idle_o, error_o,
  input  logic [AddrWidth-1:0]  out_base_i,
  input  logic                  valid_i,
  output logic                  ready_o,
  input  tr_pkg::insn_t         insn_i,

  // Tokens from and to the compute stage.
  input  logic                  available_i, room_i,
  output logic                  take_o, give_o, waits_o,

  input  logic [Lanes-1:0]      out_write_i,
  input  logic [AccBits-1:0]    out_index_i,
  input  logic [8*Lanes-1:0]    out_data_i,

  output logic                  awvalid_o,
  input  logic                  awready_i,
  output logic [AddrWidth-1:0]  awaddr_o,
  output logic [3:0]            awlen_o,
  output logic                  wvalid_o,
  input  logic                  wready_i,
  output logic [8*BusBytes-1:0] wdata_o,
  output logic [BusBytes-1:0]   wstrb_o,
  output logic                  wlast_o,
  input  logic                  bvalid_i, bfailed_i
);
  localparam int LogChunkBytes = tr_pkg::min(LogBusBytes, LogLanes);
  localparam int ChunkBytes = 1 << LogChunkBytes;
  localparam int OffsetBits = tr_pkg::max(LogLanes, LogBusBytes + tr_pkg::LogBurst);

  logic       start, active, rows_left, burst_valid, may_ask, walking, read_q;
  logic [1:0] take, give;
  logic [3:0] unanswered_q;

  assign take_o = take[0];
  assign give_o = give[0];
  assign waits_o = valid_i && !active && insn_i.pop_prev && !available_i;
  assign idle_o = !(rows_left || burst_valid || walking || read_q || wvalid_o) &&
                  unanswered_q == '0;

  tr_issue u_issue (
    .clk_i, .rst_ni, .valid_i(valid_i && !halt_i),
    .pop_i({1'b0, insn_i.pop_prev}), .push_i({1'b0, insn_i.push_prev}),
    .available_i({1'b0, available_i}), .room_i({1'b0, room_i}), .take_o(take), .give_o(give),
    .start_o(start), .busy_i(!idle_o), .active_o(active), .retire_o(ready_o)
  );

  // Addresses.
  assign may_ask = !(&unanswered_q);
  assign awvalid_o = burst_valid && may_ask;

  tr_bursts #(
    .AddrWidth(AddrWidth), .LogBusBytes(LogBusBytes), .SizeBits(tr_pkg::size_bits(AccBits))
  ) u_bursts (
    .clk_i, .rst_ni, .start_i(start), .insn_i, .log_element_bytes_i(5'(LogLanes)),
    .base_i(out_base_i), .busy_o(rows_left),
    .valid_o(burst_valid), .ready_i(awready_i && may_ask), .addr_o(awaddr_o), .len_o(awlen_o)
  );

  always_ff @(posedge clk_i) begin
    if (!rst_ni) unanswered_q <= '0;
    else unanswered_q <= unanswered_q + 4'(awvalid_o && awready_i) - 4'(bvalid_i);
    error_o <= rst_ni && bvalid_i && bfailed_i;
  end

  // Data: walk, read OUT, gather a beat. All three stand still while a beat is refused.
  logic [AccBits-1:0]    index;
  logic [OffsetBits-1:0] offset, offset_q;
  logic [8*Lanes-1:0]    element;
  logic                  advance, ends_beat, ends_row, ends_beat_q, ends_row_q;
  logic                  unused_pad, unused_last;

  assign advance = !wvalid_o || wready_i;

  tr_walk #(.LogBusBytes(LogBusBytes), .IndexBits(AccBits), .OffsetBits(OffsetBits)) u_walk (
    .clk_i, .rst_ni, .start_i(start), .insn_i({16'b0, insn_i[111:0]}),  // Stores have no padding.
    .log_element_bytes_i(5'(LogLanes)),
    .valid_o(walking), .step_i(walking && advance), .index_o(index), .pad_o(unused_pad),
    .offset_o(offset), .ends_beat_o(ends_beat), .ends_row_o(ends_row), .last_o(unused_last)
  );

  tr_ram #(.Width(8 * Lanes), .Parts(Lanes), .AddrBits(AccBits)) u_out (
    .clk_i, .write_i(out_write_i), .write_addr_i(out_index_i), .write_data_i(out_data_i),
    .read_i(walking && advance), .read_addr_i(index), .read_data_o(element)
  );

  logic [31:0]         chunk_number;
  logic [BusBytes-1:0] chunk_strobes;
  assign chunk_number = 32'(offset_q) >> LogChunkBytes;
  assign chunk_strobes = BusBytes'({ChunkBytes{read_q}}) <<
                         (chunk_number & (BusBytes / ChunkBytes - 1)) * ChunkBytes;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      read_q <= 1'b0;
      wvalid_o <= 1'b0;
      wstrb_o <= '0;
    end else if (advance) begin
      read_q <= walking;
      wvalid_o <= read_q && ends_beat_q;
      wstrb_o <= (wvalid_o ? '0 : wstrb_o) | chunk_strobes;
    end

    if (advance) begin
      offset_q <= offset;
      ends_beat_q <= ends_beat;
      ends_row_q <= ends_row;
      wlast_o <= ends_row_q || &offset_q[LogBusBytes+:tr_pkg::LogBurst];
      for (int at = 0; at < BusBytes; at += ChunkBytes)
        if (chunk_strobes[at])
          wdata_o[8*at+:8*ChunkBytes] <=
              element[(chunk_number&(Lanes/ChunkBytes-1))*8*ChunkBytes+:8*ChunkBytes];
    end
  end

  logic unused;
  assign unused = take[1] ^ give[1];
endmodule
