// Deals instructions into the three stages' queues, and stops at the first illegal one.
// Bit 0 of each triple is the load stage, bit 1 compute, bit 2 store.
module tr_dispatch #(
  parameter int UopBits = 13,
  parameter int InpBits = 11,
  parameter int WgtBits = 10,
  parameter int AccBits = 11,
  parameter int CountBits = 28,
  parameter bit HasMul = 1,
  parameter bit HasExtensions = 1
) (
  input  logic                 clk_i,
  input  logic                 launch_i,
  input  logic                 valid_i,
  output logic                 ready_o,
  input  tr_pkg::insn_t        insn_i,
  output logic [2:0]           queue_valid_o,
  input  logic [2:0]           queue_ready_i,
  output logic [3:0]           error_o,
  output logic [CountBits-1:0] dealt_o  // Also the number of an illegal instruction.
);
  logic [2:0]  alu_opcode, stage;
  logic [15:0] sizes;
  logic [3:0]  error;
  logic        is_load, is_store, for_load, moves, too_large;

  /* verilator lint_off PINMISSING */
  tr_fields #(
    .UopBits(UopBits), .InpBits(InpBits), .WgtBits(WgtBits), .AccBits(AccBits)
  ) u_fields (.insn_i, .alu_opcode_o(alu_opcode));
  /* verilator lint_on PINMISSING */

  assign is_load = insn_i.opcode == tr_pkg::OpLoad;
  assign is_store = insn_i.opcode == tr_pkg::OpStore;
  assign for_load = is_load &&
      (insn_i.memory_type == tr_pkg::MemInp || insn_i.memory_type == tr_pkg::MemWgt);
  assign stage = {is_store, !is_store && !for_load, for_load};

  // A stage's counters are only as wide as its deepest memory needs.
  assign moves = (is_load || is_store) && insn_i.x_size != '0;
  assign sizes = insn_i.y_size | ({insn_i.y_pad_0, insn_i.y_size, insn_i.y_pad_1} != '0 ?
                                  insn_i.x_size : '0);
  assign too_large = stage[0] ? (sizes >> (tr_pkg::max(InpBits, WgtBits) + 1)) != '0 :
                     stage[1] ? (sizes >> (tr_pkg::max(UopBits, AccBits) + 1)) != '0 :
                                (sizes >> (AccBits + 1)) != '0;

  always_comb begin
    if (insn_i.opcode > (HasExtensions ? tr_pkg::OpRequant : tr_pkg::OpAlu))
      error = tr_pkg::ErrOpcode;
    else if (is_load ? insn_i.memory_type == tr_pkg::MemOut || insn_i.memory_type > tr_pkg::MemAcc8
                     : moves && insn_i.memory_type != tr_pkg::MemOut)
      error = tr_pkg::ErrMemoryType;
    else if (insn_i.opcode == tr_pkg::OpAlu &&
             alu_opcode > (HasMul ? tr_pkg::AluMul : tr_pkg::AluShr))
      error = tr_pkg::ErrAluOpcode;
    else if (stage[0] ? insn_i.pop_prev || insn_i.push_prev :
                        stage[2] && (insn_i.pop_next || insn_i.push_next))
      error = tr_pkg::ErrTokenFlag;
    else if (is_store && moves &&
             {insn_i.x_pad_0, insn_i.x_pad_1, insn_i.y_pad_0, insn_i.y_pad_1} != '0)
      error = tr_pkg::ErrStorePad;
    else if (moves && too_large) error = tr_pkg::ErrSize;
    else error = tr_pkg::ErrNone;
  end

  assign error_o = valid_i ? error : tr_pkg::ErrNone;
  assign queue_valid_o = valid_i && error == tr_pkg::ErrNone ? stage : '0;
  assign ready_o = (queue_valid_o & queue_ready_i) != '0;

  always_ff @(posedge clk_i) begin
    if (launch_i) dealt_o <= '0;
    else if (ready_o) dealt_o <= dealt_o + 1'b1;
  end
endmodule
