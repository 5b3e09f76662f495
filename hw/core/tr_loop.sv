// Runs the three loops of a GEMM, ALU or extension and gives one step's indices per cycle.
// Stage 0 reads a micro-op, stage 1 adds the offsets, stage 2 holds the step until it is taken.
module tr_loop #(
  parameter int UopBits = 13,
  parameter int InpBits = 11,
  parameter int WgtBits = 10,
  parameter int AccBits = 11,
  // A memory of one element has no index bits, but a signal needs one.
  localparam int UopWidth = tr_pkg::max(UopBits, 1),
  localparam int DstWidth = tr_pkg::max(AccBits, 1),
  localparam int SrcWidth = tr_pkg::max(InpBits, DstWidth),
  localparam int WgtWidth = tr_pkg::max(WgtBits, 1)
) (
  input  logic                clk_i, rst_ni,
  input  logic                start_i,
  input  logic [127:0]        insn_i,
  output logic                busy_o,

  output logic                uop_read_o,
  output logic [UopWidth-1:0] uop_index_o,
  input  logic [31:0]         uop_i,

  output logic                valid_o,
  input  logic                ready_i,
  output logic [DstWidth-1:0] dst_o,
  output logic [SrcWidth-1:0] src_o,
  output logic [WgtWidth-1:0] wgt_o
);
  localparam int IterBits = tr_pkg::IterBits;
  localparam int SrcBits = tr_pkg::max(InpBits, AccBits);

  logic [31:0]         uop_bgn, uop_end, dst_out, dst_in, src_out, src_in, wgt_out, wgt_in;
  logic [IterBits-1:0] iter_out, iter_in;

  /* verilator lint_off PINMISSING */
  tr_fields #(
    .UopBits(UopBits), .InpBits(InpBits), .WgtBits(WgtBits), .AccBits(AccBits)
  ) u_fields (
    .insn_i, .uop_bgn_o(uop_bgn), .uop_end_o(uop_end), .iter_out_o(iter_out), .iter_in_o(iter_in),
    .dst_factor_out_o(dst_out), .dst_factor_in_o(dst_in),
    .src_factor_out_o(src_out), .src_factor_in_o(src_in),
    .wgt_factor_out_o(wgt_out), .wgt_factor_in_o(wgt_in)
  );
  /* verilator lint_on PINMISSING */

  logic [IterBits-1:0] outer_q, inner_q;  // Both count from 1.
  logic [UopWidth-1:0] next_uop;
  logic                running_q, fetched_q, advance, ends_uops, ends_inner;
  logic                ends_uops_q, ends_inner_q;

  assign advance = !valid_o || ready_i;
  assign uop_read_o = running_q && advance;
  assign next_uop = uop_index_o + 1'b1;
  assign ends_uops = UopBits == 0 || next_uop == uop_end[UopWidth-1:0];
  assign ends_inner = ends_uops && inner_q == iter_in;
  assign busy_o = running_q || fetched_q || valid_o;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      running_q <= 1'b0;
      fetched_q <= 1'b0;
      valid_o <= 1'b0;
    end else begin
      if (start_i) running_q <= uop_bgn < uop_end && iter_out != '0 && iter_in != '0;
      else if (advance && ends_inner && outer_q == iter_out) running_q <= 1'b0;
      if (advance) begin
        fetched_q <= running_q;
        valid_o <= fetched_q;
      end
    end

    if (start_i || uop_read_o) begin
      uop_index_o <= start_i || ends_uops ? uop_bgn[UopWidth-1:0] : next_uop;
      if (start_i || ends_inner) inner_q <= 1;
      else if (ends_uops) inner_q <= inner_q + 1'b1;
      if (start_i) outer_q <= 1;
      else if (ends_inner) outer_q <= outer_q + 1'b1;
      ends_uops_q  <= ends_uops;
      ends_inner_q <= ends_inner;
    end
  end

  logic [31:0] dst_field, src_field, wgt_field;
  logic        step;
  assign dst_field = uop_i & (2 ** AccBits - 1);
  assign src_field = (uop_i >> AccBits) & (2 ** SrcBits - 1);
  assign wgt_field = (uop_i >> (AccBits + SrcBits)) & (2 ** WgtBits - 1);
  assign step = fetched_q && advance;

  tr_index #(.Bits(DstWidth)) u_dst (
    .clk_i, .factor_out_i(dst_out[DstWidth-1:0]), .factor_in_i(dst_in[DstWidth-1:0]), .start_i,
    .step_i(step), .ends_uops_i(ends_uops_q), .ends_inner_i(ends_inner_q),
    .field_i(dst_field[DstWidth-1:0]), .index_o(dst_o)
  );
  tr_index #(.Bits(SrcWidth)) u_src (
    .clk_i, .factor_out_i(src_out[SrcWidth-1:0]), .factor_in_i(src_in[SrcWidth-1:0]), .start_i,
    .step_i(step), .ends_uops_i(ends_uops_q), .ends_inner_i(ends_inner_q),
    .field_i(src_field[SrcWidth-1:0]), .index_o(src_o)
  );
  tr_index #(.Bits(WgtWidth)) u_wgt (
    .clk_i, .factor_out_i(wgt_out[WgtWidth-1:0]), .factor_in_i(wgt_in[WgtWidth-1:0]), .start_i,
    .step_i(step), .ends_uops_i(ends_uops_q), .ends_inner_i(ends_inner_q),
    .field_i(wgt_field[WgtWidth-1:0]), .index_o(wgt_o)
  );

  logic unused;
  assign unused = ^{dst_out, dst_in, src_out, src_in, wgt_out, wgt_in, dst_field, src_field,
                    wgt_field};
endmodule
