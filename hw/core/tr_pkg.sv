// The instruction set and the constants that the core's modules share.
package tr_pkg;
  // Not every module, and not every set of parameters, uses every constant.
  /* verilator lint_off UNUSEDPARAM */
  localparam logic [2:0] OpLoad = 0, OpStore = 1, OpGemm = 2, OpFinish = 3, OpAlu = 4;
  localparam logic [2:0] OpGemmSet = 5, OpRequant = 6;
  localparam logic [2:0] MemUop = 0, MemWgt = 1, MemInp = 2, MemAcc = 3, MemOut = 4, MemAcc8 = 5;
  localparam logic [2:0] AluMin = 0, AluMax = 1, AluAdd = 2, AluShr = 3, AluMul = 4;

  // Values of the error register.
  localparam logic [3:0] ErrNone = 0, ErrOpcode = 1, ErrMemoryType = 2, ErrAluOpcode = 3;
  localparam logic [3:0] ErrTokenFlag = 4, ErrStorePad = 5, ErrSize = 6, ErrRead = 7, ErrWrite = 8;

  localparam int FamilyGeneric = 0, FamilyIce40 = 1, FamilyEcp5 = 2, FamilyXilinx = 3;

  // The readers of memory, most urgent first. The number is also the AXI ID.
  localparam int ReaderCompute = 0, ReaderFetch = 1, ReaderLoad = 2;

  // A burst stays inside an aligned block of 16 beats, so it never crosses 4 KiB and also suits
  // the AXI3 ports of Zynq-7000 and Cyclone V.
  localparam int LogBurst = 4;
  localparam int IterBits = 14;
  localparam int StallCounters = 7;
  /* verilator lint_on UNUSEDPARAM */

  // LOAD and STORE. The last five fields are the head of every instruction.
  typedef struct packed {
    logic [3:0]  x_pad_1;
    logic [3:0]  x_pad_0;
    logic [3:0]  y_pad_1;
    logic [3:0]  y_pad_0;
    logic [15:0] x_stride;
    logic [15:0] x_size;
    logic [15:0] y_size;
    logic [5:0]  unused;
    logic [31:0] dram_base;
    logic [15:0] sram_base;
    logic [2:0]  memory_type;
    logic        push_next;
    logic        push_prev;
    logic        pop_next;
    logic        pop_prev;
    logic [2:0]  opcode;
  } insn_t;

  // VTA's packing rule: a field starts where the last one ended, unless it would straddle bit 64.
  function automatic int place(input int free, input int width);
    place = free < 64 && free + width > 64 ? 64 : free;
  endfunction

  function automatic int max(input int a, input int b);
    max = a > b ? a : b;
  endfunction

  function automatic int min(input int a, input int b);
    min = a < b ? a : b;
  endfunction

  // Bits of an x_size or y_size that a memory with this many index bits can need.
  function automatic int size_bits(input int index_bits);
    size_bits = index_bits < 16 ? index_bits + 1 : 16;
  endfunction
endpackage
