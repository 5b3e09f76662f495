// Turns the beats of one LOAD into writes to an on-chip memory, padding included.
module tr_fill #(
  parameter int LogBusBytes = 3,
  parameter int IndexBits = 11,
  parameter int OffsetBits = 8
) (
  input  logic                  clk_i, rst_ni,
  input  logic                  start_i,
  input  tr_pkg::insn_t         insn_i,
  input  logic [4:0]            log_element_bytes_i,
  output logic                  busy_o,  // Falls in the cycle of the last write.
  input  logic                  beat_valid_i,
  output logic                  beat_ready_o,
  output logic                  write_o, pad_o,
  output logic [IndexBits-1:0]  index_o,
  output logic [OffsetBits-1:0] offset_o
);
  logic valid, ends_beat, last, unused_ends_row;

  assign write_o = valid && (pad_o || beat_valid_i);
  assign beat_ready_o = valid && !pad_o && ends_beat;
  assign busy_o = valid && !(write_o && last);

  tr_walk #(.LogBusBytes(LogBusBytes), .IndexBits(IndexBits), .OffsetBits(OffsetBits)) u_walk (
    .clk_i, .rst_ni, .start_i, .insn_i, .log_element_bytes_i,
    .valid_o(valid), .step_i(write_o), .index_o, .pad_o, .offset_o,
    .ends_beat_o(ends_beat), .ends_row_o(unused_ends_row), .last_o(last)
  );
endmodule
