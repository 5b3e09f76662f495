// The fields of GEMM, ALU and the extensions, whose places depend on the memories' depths.
// Indices and factors come out 32 bits wide.
module tr_fields #(
  parameter int UopBits = 13,
  parameter int InpBits = 11,
  parameter int WgtBits = 10,
  parameter int AccBits = 11
) (
  input  logic [127:0]                insn_i,
  output logic                        reset_o,
  output logic [31:0]                 uop_bgn_o, uop_end_o,
  output logic [tr_pkg::IterBits-1:0] iter_out_o, iter_in_o,
  output logic [31:0]                 dst_factor_out_o, dst_factor_in_o,
  output logic [31:0]                 src_factor_out_o, src_factor_in_o,
  output logic [31:0]                 wgt_factor_out_o, wgt_factor_in_o,
  output logic [2:0]                  alu_opcode_o,
  output logic                        use_imm_o,
  output logic [15:0]                 imm_o,
  output logic                        use_bias_o, bias_first_o,
  output logic [4:0]                  shift_o,
  output logic [7:0]                  clip_min_o, clip_max_o
);
  localparam int IterBits = tr_pkg::IterBits;
  localparam int UopBgn = 8;
  localparam int UopEnd = tr_pkg::place(UopBgn + UopBits, UopBits + 1);
  localparam int IterOut = tr_pkg::place(UopEnd + UopBits + 1, IterBits);
  localparam int IterIn = tr_pkg::place(IterOut + IterBits, IterBits);
  localparam int DstOut = tr_pkg::place(IterIn + IterBits, AccBits);
  localparam int DstIn = tr_pkg::place(DstOut + AccBits, AccBits);

  localparam int InpOut = tr_pkg::place(DstIn + AccBits, InpBits);
  localparam int InpIn = tr_pkg::place(InpOut + InpBits, InpBits);
  localparam int WgtOut = tr_pkg::place(InpIn + InpBits, WgtBits);
  localparam int WgtIn = tr_pkg::place(WgtOut + WgtBits, WgtBits);

  localparam int SrcOut = tr_pkg::place(DstIn + AccBits, AccBits);
  localparam int SrcIn = tr_pkg::place(SrcOut + AccBits, AccBits);
  localparam int AluOpcode = tr_pkg::place(SrcIn + AccBits, 3);
  localparam int UseImm = AluOpcode + 3;
  localparam int Imm = tr_pkg::place(UseImm + 1, 16);

  localparam int BiasFirst = SrcOut + AccBits;
  localparam int Shift = tr_pkg::place(BiasFirst + 1, 5);
  localparam int ClipMin = tr_pkg::place(Shift + 5, 8);
  localparam int ClipMax = tr_pkg::place(ClipMin + 8, 8);

  localparam logic [31:0] UopMask = 2 ** UopBits - 1, InpMask = 2 ** InpBits - 1;
  localparam logic [31:0] WgtMask = 2 ** WgtBits - 1, AccMask = 2 ** AccBits - 1;

  logic [159:0] word;  // Room to take 32 bits from anywhere.
  logic         is_alu, is_requant;
  assign word = 160'(insn_i);
  assign is_alu = insn_i[2:0] == tr_pkg::OpAlu;
  assign is_requant = insn_i[2:0] == tr_pkg::OpRequant;

  assign reset_o = word[7];
  assign uop_bgn_o = word[UopBgn+:32] & UopMask;
  assign uop_end_o = word[UopEnd+:32] & (2 * UopMask + 1);
  assign iter_out_o = word[IterOut+:IterBits];
  assign iter_in_o = word[IterIn+:IterBits];
  assign dst_factor_out_o = word[DstOut+:32] & AccMask;
  assign dst_factor_in_o = word[DstIn+:32] & AccMask;
  assign src_factor_out_o = is_alu || is_requant ? word[SrcOut+:32] & AccMask :
                                                   word[InpOut+:32] & InpMask;
  assign src_factor_in_o = is_requant ? '0 :
                           is_alu ? word[SrcIn+:32] & AccMask : word[InpIn+:32] & InpMask;
  assign wgt_factor_out_o = word[WgtOut+:32] & WgtMask;
  assign wgt_factor_in_o = word[WgtIn+:32] & WgtMask;
  assign alu_opcode_o = word[AluOpcode+:3];
  assign use_imm_o = word[UseImm];
  assign imm_o = word[Imm+:16];
  assign use_bias_o = word[7];
  assign bias_first_o = word[BiasFirst];
  assign shift_o = word[Shift+:5];
  assign clip_min_o = word[ClipMin+:8];
  assign clip_max_o = word[ClipMax+:8];

  logic unused;
  assign unused = ^word;
endmodule
