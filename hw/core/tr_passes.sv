// Splits each step into passes through ACC's one read port, and tracks them down the pipeline.
// A GEMM step is one pass. An ALU or REQUANT step is one for each group of lanes, after a pass that
// fetches the second operand, unless the last step's operand is the same and unchanged.
//
// A pass enters at stage 2 and writes at stage 5. It reads ACC as late as its work allows: a wide
// ALU and GEMM at stage 4, where the RAM's forwarding covers every distance; a narrow ALU at
// stage 3, as neighbouring passes then touch different lanes; REQUANT at stage 2, where it waits
// for a write that is still under way.
module tr_passes #(
  parameter int IndexBits = 11,
  parameter int Groups = 1,
  localparam int GroupBits = tr_pkg::max($clog2(Groups), 1)
) (
  input  logic                 clk_i, rst_ni,
  input  logic                 start_i,
  input  logic                 is_gemm_i, is_requant_i, uses_src_i,
  output logic                 busy_o,  // Falls in the cycle of the last write.

  input  logic                 valid_i,
  output logic                 ready_o,
  input  logic [IndexBits-1:0] dst_i, src_i,

  output logic                 read_o,
  output logic [IndexBits-1:0] read_index_o,
  // About the data that ACC gives in this cycle.
  output logic                 is_operand_o,
  output logic [GroupBits-1:0] read_group_o,

  output logic [5:3]           writing_o,  // The stage holds a pass that will write.
  output logic [IndexBits-1:0] write_index_o,
  output logic [GroupBits-1:0] write_group_o
);
  localparam int PlaceBits = IndexBits + GroupBits;

  logic [PlaceBits-1:0] place2, place3_q, place4_q, place5_q, read_place;
  logic [IndexBits-1:0] operand_index_q;
  logic [GroupBits-1:0] group_q;
  logic [4:3]           fetching_q;
  logic                 has_operand_q, fetch, hazard, go, last_group, reads_operand;

  assign fetch = uses_src_i && !(has_operand_q && (Groups > 1 || operand_index_q == src_i));
  assign place2 = {fetch ? src_i : dst_i, group_q};
  assign hazard = is_requant_i &&
      ((writing_o[3] && place3_q == place2) || (writing_o[4] && place4_q == place2));
  assign go = valid_i && !hazard;
  assign last_group = is_gemm_i || group_q == GroupBits'(Groups - 1);
  assign ready_o = !hazard && !fetch && last_group;
  assign busy_o = writing_o[4:3] != '0;
  assign {write_index_o, write_group_o} = place5_q;

  always_comb begin
    if (is_requant_i) {read_o, reads_operand, read_place} = {go, go && fetch, place2};
    else if (Groups > 1 && !is_gemm_i)
      {read_o, reads_operand, read_place} = {writing_o[3] || fetching_q[3], fetching_q[3], place3_q};
    else
      {read_o, reads_operand, read_place} = {writing_o[4] || fetching_q[4], fetching_q[4], place4_q};
  end
  assign read_index_o = read_place[PlaceBits-1:GroupBits];

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      writing_o <= '0;
      fetching_q <= '0;
    end else begin
      writing_o <= {writing_o[4:3], go && !fetch};
      fetching_q <= {fetching_q[3], go && fetch};
    end

    if (start_i) begin
      has_operand_q <= 1'b0;
      group_q <= '0;
    end else if (go) begin
      has_operand_q <= fetch || (Groups == 1 && dst_i != src_i);
      if (!fetch) group_q <= last_group ? '0 : group_q + 1'b1;
    end
    if (go) operand_index_q <= src_i;

    place3_q <= place2;
    place4_q <= place3_q;
    place5_q <= place4_q;
    is_operand_o <= reads_operand;
    read_group_o <= read_place[GroupBits-1:0];
  end
endmodule
