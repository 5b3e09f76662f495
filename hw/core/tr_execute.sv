// The ACC memory and everything that writes it: GEMM, the ALU, REQUANT and loads. Every write also
// goes to OUT, so that OUT is always the low bytes of ACC.
module tr_execute #(
  parameter int LogBatch = 0,
  parameter int LogBlock = 4,
  parameter int LogBusBytes = 3,
  parameter int UopBits = 13,
  parameter int InpBits = 11,
  parameter int WgtBits = 10,
  parameter int AccBits = 11,
  parameter int OffsetBits = 6,
  parameter int AluLanes = 16,
  parameter bit HasMul = 1,
  parameter bit HasExtensions = 1,
  parameter int Family = tr_pkg::FamilyGeneric,
  localparam int LogLanes = LogBatch + LogBlock,
  localparam int Lanes = 1 << LogLanes,
  localparam int IndexBits = tr_pkg::max(AccBits, 1)
) (
  input  logic                         clk_i, rst_ni,
  input  logic                         start_i,
  input  tr_pkg::insn_t                insn_i,
  output logic                         busy_o,

  // Steps, from tr_loop. INP and WGT answer operands_read_o in the next cycle.
  input  logic                         valid_i,
  output logic                         ready_o,
  input  logic [IndexBits-1:0]         dst_i, src_i,
  output logic                         operands_read_o,
  input  logic [8*Lanes-1:0]           inp_i,
  input  logic [(8<<(2*LogBlock))-1:0] wgt_i,

  // Chunks of an ACC or ACC_8BIT load, from tr_fill.
  input  logic                         fill_write_i, fill_pad_i,
  input  logic [IndexBits-1:0]         fill_index_i,
  input  logic [OffsetBits-1:0]        fill_offset_i,
  input  logic [(8<<LogBusBytes)-1:0]  beat_i,

  output logic [Lanes-1:0]             out_write_o,
  output logic [IndexBits-1:0]         out_index_o,
  output logic [8*Lanes-1:0]           out_data_o
);
  localparam int Groups = Lanes / AluLanes;
  localparam int GroupBits = tr_pkg::max($clog2(Groups), 1);

  logic [15:0] imm;
  logic [7:0]  clip_min, clip_max;
  logic [4:0]  shift;
  logic [2:0]  alu_opcode;
  logic        reset, use_imm, use_bias, bias_first;

  /* verilator lint_off PINMISSING */
  tr_fields #(
    .UopBits(UopBits), .InpBits(InpBits), .WgtBits(WgtBits), .AccBits(AccBits)
  ) u_fields (
    .insn_i, .reset_o(reset), .alu_opcode_o(alu_opcode), .use_imm_o(use_imm), .imm_o(imm),
    .use_bias_o(use_bias), .bias_first_o(bias_first), .shift_o(shift),
    .clip_min_o(clip_min), .clip_max_o(clip_max)
  );
  /* verilator lint_on PINMISSING */

  // Decoded once, to keep the queue's output off the paths through the adders.
  logic is_gemm_q, is_alu_q, is_requant_q, multiplies_q, accumulates_q, uses_src_q;
  logic is_gemm, is_alu, is_requant;
  assign is_gemm = insn_i.opcode == tr_pkg::OpGemm ||
                   (HasExtensions && insn_i.opcode == tr_pkg::OpGemmSet);
  assign is_alu = insn_i.opcode == tr_pkg::OpAlu;
  assign is_requant = HasExtensions && insn_i.opcode == tr_pkg::OpRequant;

  always_ff @(posedge clk_i) begin
    if (start_i) begin
      {is_gemm_q, is_alu_q, is_requant_q} <= {is_gemm, is_alu, is_requant};
      multiplies_q <= is_gemm && !reset;
      accumulates_q <= insn_i.opcode == tr_pkg::OpGemm && !reset;
      uses_src_q <= is_alu ? !use_imm : is_requant && use_bias;
    end
  end

  logic [IndexBits-1:0] read_index, write_index;
  logic [GroupBits-1:0] read_group, write_group;
  logic [5:3]           writing;
  logic                 read, is_operand;

  tr_passes #(.IndexBits(IndexBits), .Groups(Groups)) u_passes (
    .clk_i, .rst_ni, .start_i,
    .is_gemm_i(is_gemm_q), .is_requant_i(is_requant_q), .uses_src_i(uses_src_q), .busy_o,
    .valid_i, .ready_o, .dst_i, .src_i,
    .read_o(read), .read_index_o(read_index), .is_operand_o(is_operand), .read_group_o(read_group),
    .writing_o(writing), .write_index_o(write_index), .write_group_o(write_group)
  );

  logic [32*Lanes-1:0] dots, sums;
  assign operands_read_o = valid_i && multiplies_q;

  tr_gemm #(.Batch(1 << LogBatch), .Block(1 << LogBlock), .Family(Family)) u_gemm (
    .clk_i, .valid_i(writing[3] && multiplies_q), .inp_i, .wgt_i, .dots_o(dots)
  );

  logic [32*AluLanes-1:0] results;

  for (genvar lane = 0; lane < AluLanes; lane++) begin : gen_alu
    logic [31:0] selected, a, operand_q, from_alu, from_requant;
    logic        less;

    always_ff @(posedge clk_i) begin
      if (start_i) operand_q <= is_requant ? '0 : 32'($signed(imm));
      else if (is_operand) operand_q <= selected;
    end

    if (Groups > 1) begin : gen_narrow
      assign selected = sums[32*(32'(read_group)*AluLanes+lane)+:32];
      always_ff @(posedge clk_i) {a, less} <= {selected, $signed(selected) < $signed(operand_q)};
    end else begin : gen_wide
      logic unused;
      assign unused = read_group;
      assign selected = sums[32*lane+:32];
      assign a = selected;
      assign less = $signed(a) < $signed(operand_q);
    end

    tr_alu #(.HasMul(HasMul)) u_alu (
      .valid_i(writing[5] && is_alu_q), .opcode_i(alu_opcode), .a_i(a), .b_i(operand_q),
      .less_i(less), .result_o(from_alu)
    );

    if (HasExtensions) begin : gen_requant
      tr_requant u_requant (
        .clk_i, .valid_i(is_requant_q ? writing : '0), .bias_first_i(bias_first), .shift_i(shift),
        .clip_min_i(clip_min), .clip_max_i(clip_max), .sum_i(selected), .bias_i(operand_q),
        .result_o(from_requant)
      );
    end else begin : gen_no_requant
      logic unused;
      assign unused = ^{bias_first, shift, clip_min, clip_max, writing[4]};
      assign from_requant = '0;
    end
    assign results[32*lane+:32] = from_alu | from_requant;
  end

  localparam int WideLanes = 1 << tr_pkg::min(LogBusBytes - 2, LogLanes);  // In one chunk.
  localparam int ByteLanes = 1 << tr_pkg::min(LogBusBytes, LogLanes);

  logic [32*WideLanes-1:0]    wide_chunk;
  logic [8*ByteLanes-1:0]     byte_chunk;
  logic [Lanes/WideLanes-1:0] wide_write;
  logic [Lanes/ByteLanes-1:0] byte_write;
  logic                       fills_wide, fills_bytes;

  assign fills_wide = fill_write_i && insn_i.memory_type == tr_pkg::MemAcc;
  assign fills_bytes = fill_write_i && insn_i.memory_type == tr_pkg::MemAcc8;

  tr_unpack #(
    .LogBusBytes(LogBusBytes), .LogElementBytes(LogLanes + 2), .OffsetBits(OffsetBits)
  ) u_wide (
    .write_i(fills_wide), .pad_i(fill_pad_i), .offset_i(fill_offset_i), .beat_i,
    .chunk_o(wide_chunk), .write_o(wide_write)
  );
  tr_unpack #(
    .LogBusBytes(LogBusBytes), .LogElementBytes(LogLanes), .OffsetBits(OffsetBits)
  ) u_bytes (
    .write_i(fills_bytes), .pad_i(fill_pad_i), .offset_i(fill_offset_i), .beat_i,
    .chunk_o(byte_chunk), .write_o(byte_write)
  );

  logic [32*Lanes-1:0] data;
  assign out_index_o = writing[5] ? write_index : fill_index_i;

  always_comb begin
    if (writing[5] && is_gemm_q)
      for (int lane = 0; lane < Lanes; lane++)
        data[32*lane+:32] = (accumulates_q ? sums[32*lane+:32] : '0) + dots[32*lane+:32];
    else if (fills_wide) data = {Lanes / WideLanes{wide_chunk}};
    else if (fills_bytes)
      for (int lane = 0; lane < Lanes; lane++)
        data[32*lane+:32] = 32'($signed(byte_chunk[8*(lane%ByteLanes)+:8]));
    else data = {Groups{results}};
    for (int lane = 0; lane < Lanes; lane++) out_data_o[8*lane+:8] = data[32*lane+:8];
  end

  always_comb begin
    out_write_o = '0;
    if (writing[5])
      out_write_o = is_gemm_q ? '1 : Lanes'({AluLanes{1'b1}}) << 32'(write_group) * AluLanes;
    else if (fill_write_i)
      for (int lane = 0; lane < Lanes; lane++)
        out_write_o[lane] = wide_write[lane/WideLanes] || byte_write[lane/ByteLanes];
  end

  tr_ram #(.Width(32 * Lanes), .Parts(Lanes), .AddrBits(IndexBits), .Forward(1)) u_acc (
    .clk_i, .write_i(out_write_o), .write_addr_i(out_index_o), .write_data_i(data),
    .read_i(read), .read_addr_i(read_index), .read_data_o(sums)
  );
endmodule
