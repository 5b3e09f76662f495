// A VTA 0.0.2 accelerator: an AXI4 master for memory and an AXI4-Lite slave for its registers.
// docs/hardware.md describes the parameters; the defaults are the PYNQ's. Reset is synchronous.
module tr_core #(
  parameter int LogBatch = 0,
  parameter int LogBlock = 4,
  parameter int LogUopBytes = 15,
  parameter int LogInpBytes = 15,
  parameter int LogWgtBytes = 18,
  parameter int LogAccBytes = 17,
  parameter int LogBusBits = 6,
  parameter int AddrWidth = 29,
  parameter int AluLanes = 16,
  parameter int HasMul = 1,
  parameter int HasExtensions = 1,
  parameter int QueueDepth = 512,
  parameter int OutstandingReads = 32,
  parameter int TokenBits = 16,
  parameter int HasStallCounters = 1,
  parameter int Family = tr_pkg::FamilyGeneric,
  localparam int BusWidth = 1 << LogBusBits
) (
  input  logic                  clk_i, rst_ni,

  output logic                  busy_o,  // From a launch until the core has left the bus alone.
  // Registers. Writes are whole words.
  input  logic                  s_awvalid_i,
  output logic                  s_awready_o,
  input  logic [7:0]            s_awaddr_i,
  input  logic                  s_wvalid_i,
  output logic                  s_wready_o,
  input  logic [31:0]           s_wdata_i,
  output logic                  s_bvalid_o,
  input  logic                  s_bready_i,
  output logic [1:0]            s_bresp_o,
  input  logic                  s_arvalid_i,
  output logic                  s_arready_o,
  input  logic [7:0]            s_araddr_i,
  output logic                  s_rvalid_o,
  input  logic                  s_rready_i,
  output logic [31:0]           s_rdata_o,
  output logic [1:0]            s_rresp_o,

  // Memory. Writes use one ID.
  output logic                  m_arvalid_o,
  input  logic                  m_arready_i,
  output logic [1:0]            m_arid_o,
  output logic [31:0]           m_araddr_o,
  output logic [7:0]            m_arlen_o,
  output logic [2:0]            m_arsize_o,
  output logic [1:0]            m_arburst_o,
  input  logic                  m_rvalid_i,
  output logic                  m_rready_o,
  input  logic [1:0]            m_rid_i,
  input  logic [BusWidth-1:0]   m_rdata_i,
  input  logic [1:0]            m_rresp_i,
  input  logic                  m_rlast_i,
  output logic                  m_awvalid_o,
  input  logic                  m_awready_i,
  output logic [31:0]           m_awaddr_o,
  output logic [7:0]            m_awlen_o,
  output logic [2:0]            m_awsize_o,
  output logic [1:0]            m_awburst_o,
  output logic                  m_wvalid_o,
  input  logic                  m_wready_i,
  output logic [BusWidth-1:0]   m_wdata_o,
  output logic [BusWidth/8-1:0] m_wstrb_o,
  output logic                  m_wlast_o,
  input  logic                  m_bvalid_i,
  output logic                  m_bready_o,
  input  logic [1:0]            m_bresp_i
);
  localparam int LogBusBytes = LogBusBits - 3;
  localparam int LogLanes = LogBatch + LogBlock;
  localparam int CountBits = AddrWidth - 4;
  localparam int UopBits = LogUopBytes - 2;
  localparam int InpBits = LogInpBytes - LogLanes;
  localparam int WgtBits = LogWgtBytes - 2 * LogBlock;
  localparam int AccBits = LogAccBytes - LogLanes - 2;
  localparam int InpWidth = tr_pkg::max(InpBits, 1);
  localparam int WgtWidth = tr_pkg::max(WgtBits, 1);
  localparam int AccWidth = tr_pkg::max(AccBits, 1);
  localparam int Load = 0, Compute = 1, Store = 2;
  localparam int FromCompute = tr_pkg::ReaderCompute, FromFetch = tr_pkg::ReaderFetch;
  localparam int FromLoad = tr_pkg::ReaderLoad;

  logic [5*AddrWidth-1:0] bases;
  logic [CountBits-1:0]   first_insn, insn_count, dealt;
  logic [3:0]             insn_error;
  logic [2:0]             queue_valid, queue_ready, head_valid, head_ready;
  logic [1:0]             compute_waits;
  logic                   engine_rst_n, launch, halt, finish, stepped, operands_read;
  logic                   reads_idle, writes_idle, read_failed, write_failed;
  logic                   load_waits, store_waits, compute_loading;

  assign s_wready_o = s_awready_o;
  assign {s_bresp_o, s_rresp_o} = '0;

  tr_regs #(
    .AddrWidth(AddrWidth), .HasStallCounters(HasStallCounters != 0),
    .Geometry({8'(AddrWidth), 8'(LogBusBits), 8'(LogBlock), 8'(LogBatch)}),
    .Buffers({8'(LogAccBytes), 8'(LogWgtBytes), 8'(LogInpBytes), 8'(LogUopBytes)}),
    .Capabilities({8'(OutstandingReads), 8'(TokenBits), 4'($clog2(QueueDepth)),
                   5'($clog2(AluLanes)), 4'b0, 1'(HasStallCounters), 1'(HasExtensions), 1'(HasMul)})
  ) u_regs (
    .clk_i, .rst_ni,
    .awvalid_i(s_awvalid_i), .wvalid_i(s_wvalid_i), .write_ready_o(s_awready_o),
    .awaddr_i(s_awaddr_i), .wdata_i(s_wdata_i), .bvalid_o(s_bvalid_o), .bready_i(s_bready_i),
    .arvalid_i(s_arvalid_i), .arready_o(s_arready_o), .araddr_i(s_araddr_i),
    .rvalid_o(s_rvalid_o), .rready_i(s_rready_i), .rdata_o(s_rdata_o),
    .busy_o, .launch_o(launch), .halt_o(halt), .engine_rst_no(engine_rst_n),
    .first_insn_o(first_insn), .insn_count_o(insn_count), .bases_o(bases),
    .finish_i(finish), .bus_idle_i(reads_idle && writes_idle), .stepped_i(stepped),
    .error_i(read_failed ? tr_pkg::ErrRead : write_failed ? tr_pkg::ErrWrite : insn_error),
    .dealt_i(dealt),
    .stalls_i({store_waits, load_waits, compute_loading, !head_valid[Compute],
               compute_waits[1] && !compute_waits[0], compute_waits[0], operands_read})
  );

  // The read side of the bus.
  logic [3*AddrWidth-1:0] request_addr;
  logic [3*4-1:0]         request_len;
  logic [2:0]             request_valid, request_ready, beat_valid, beat_ready;
  logic [BusWidth-1:0]    beat;
  logic [AddrWidth-1:0]   araddr, awaddr;

  assign m_araddr_o = 32'(araddr);
  assign m_awaddr_o = 32'(awaddr);
  assign {m_arlen_o[7:4], m_awlen_o[7:4]} = '0;
  assign {m_arsize_o, m_awsize_o} = {2{3'(LogBusBytes)}};
  assign {m_arburst_o, m_awburst_o} = {2{2'b01}};  // INCR
  assign m_bready_o = 1'b1;
  assign beat_ready[FromFetch] = 1'b1;

  tr_read_port #(
    .AddrWidth(AddrWidth), .BusWidth(BusWidth), .Outstanding(OutstandingReads)
  ) u_read_port (
    .clk_i, .rst_ni(engine_rst_n), .halt_i(halt), .idle_o(reads_idle), .error_o(read_failed),
    .request_valid_i(request_valid), .request_ready_o(request_ready),
    .request_addr_i(request_addr), .request_len_i(request_len),
    .beat_valid_o(beat_valid), .beat_ready_i(beat_ready), .beat_o(beat),
    .arvalid_o(m_arvalid_o), .arready_i(m_arready_i), .arid_o(m_arid_o), .araddr_o(araddr),
    .arlen_o(m_arlen_o[3:0]),
    .rvalid_i(m_rvalid_i), .rready_o(m_rready_o), .rid_i(m_rid_i), .rdata_i(m_rdata_i),
    .rfailed_i(m_rresp_i[1]), .rlast_i(m_rlast_i)
  );

  // From memory to the three queues.
  logic [127:0] fetched;
  logic         fetched_valid, fetched_ready;

  tr_fetch #(.AddrWidth(AddrWidth), .LogBusBytes(LogBusBytes), .QueueDepth(QueueDepth)) u_fetch (
    .clk_i, .rst_ni(engine_rst_n), .launch_i(launch), .first_i(first_insn), .count_i(insn_count),
    .request_valid_o(request_valid[FromFetch]), .request_ready_i(request_ready[FromFetch]),
    .request_addr_o(request_addr[FromFetch*AddrWidth+:AddrWidth]),
    .request_len_o(request_len[FromFetch*4+:4]),
    .beat_valid_i(beat_valid[FromFetch]), .beat_i(beat),
    .valid_o(fetched_valid), .ready_i(fetched_ready), .insn_o(fetched)
  );

  tr_dispatch #(
    .UopBits(UopBits), .InpBits(InpBits), .WgtBits(WgtBits), .AccBits(AccBits),
    .CountBits(CountBits), .HasMul(HasMul != 0), .HasExtensions(HasExtensions != 0)
  ) u_dispatch (
    .clk_i, .launch_i(launch), .valid_i(fetched_valid), .ready_o(fetched_ready), .insn_i(fetched),
    .queue_valid_o(queue_valid), .queue_ready_i(queue_ready), .error_o(insn_error), .dealt_o(dealt)
  );

  for (genvar stage = Load; stage <= Store; stage++) begin : gen_queue
    logic [127:0] head;
    tr_fifo #(.Width(128), .Depth(QueueDepth)) u_fifo (
      .clk_i, .rst_ni(engine_rst_n),
      .in_valid_i(queue_valid[stage]), .in_ready_o(queue_ready[stage]), .in_data_i(fetched),
      .out_valid_o(head_valid[stage]), .out_ready_i(head_ready[stage]), .out_data_o(head)
    );
  end

  // Tokens to (in) and from (out) the compute stage. Bit 0 is the load stage, bit 1 the store stage.
  logic [1:0] in_give, in_take, in_room, in_available, out_give, out_take, out_room, out_available;

  for (genvar side = 0; side < 2; side++) begin : gen_tokens
    tr_tokens #(.Bits(TokenBits)) u_in (
      .clk_i, .rst_ni(engine_rst_n), .give_i(in_give[side]), .take_i(in_take[side]),
      .room_o(in_room[side]), .available_o(in_available[side])
    );
    tr_tokens #(.Bits(TokenBits)) u_out (
      .clk_i, .rst_ni(engine_rst_n), .give_i(out_give[side]), .take_i(out_take[side]),
      .room_o(out_room[side]), .available_o(out_available[side])
    );
  end

  // The three stages.
  logic [InpWidth-1:0]          inp_index;
  logic [WgtWidth-1:0]          wgt_index;
  logic [AccWidth-1:0]          out_index;
  logic [(8<<LogLanes)-1:0]     inp, out_data;
  logic [(8<<(2*LogBlock))-1:0] wgt;
  logic [(1<<LogLanes)-1:0]     out_write;

  tr_load #(
    .AddrWidth(AddrWidth), .LogBusBytes(LogBusBytes), .LogInpBytes(LogLanes),
    .LogWgtBytes(2 * LogBlock), .InpBits(InpWidth), .WgtBits(WgtWidth),
    .Overlap(QueueDepth == 1 ? 0 : tr_pkg::min(QueueDepth, 8))
  ) u_load (
    .clk_i, .rst_ni(engine_rst_n),
    .inp_base_i(bases[AddrWidth+:AddrWidth]), .wgt_base_i(bases[2*AddrWidth+:AddrWidth]),
    .valid_i(head_valid[Load]), .ready_o(head_ready[Load]), .insn_i(gen_queue[Load].head),
    .available_i(out_available[0]), .room_i(in_room[0]), .take_o(out_take[0]), .give_o(in_give[0]),
    .waits_o(load_waits),
    .request_valid_o(request_valid[FromLoad]), .request_ready_i(request_ready[FromLoad]),
    .request_addr_o(request_addr[FromLoad*AddrWidth+:AddrWidth]),
    .request_len_o(request_len[FromLoad*4+:4]),
    .beat_valid_i(beat_valid[FromLoad]), .beat_ready_o(beat_ready[FromLoad]), .beat_i(beat),
    .read_i(operands_read), .inp_index_i(inp_index), .wgt_index_i(wgt_index),
    .inp_o(inp), .wgt_o(wgt)
  );

  tr_compute #(
    .LogBatch(LogBatch), .LogBlock(LogBlock), .AddrWidth(AddrWidth), .LogBusBytes(LogBusBytes),
    .UopBits(UopBits), .InpBits(InpBits), .WgtBits(WgtBits), .AccBits(AccBits),
    .AluLanes(tr_pkg::min(AluLanes, 1 << LogLanes)), .HasMul(HasMul != 0),
    .HasExtensions(HasExtensions != 0), .Family(Family)
  ) u_compute (
    .clk_i, .rst_ni(engine_rst_n),
    .uop_base_i(bases[0+:AddrWidth]), .acc_base_i(bases[3*AddrWidth+:AddrWidth]),
    .valid_i(head_valid[Compute]), .ready_o(head_ready[Compute]), .insn_i(gen_queue[Compute].head),
    .finish_o(finish), .stepped_o(stepped),
    .available_i(in_available), .room_i(out_room), .take_o(in_take), .give_o(out_give),
    .waits_o(compute_waits), .loading_o(compute_loading),
    .request_valid_o(request_valid[FromCompute]), .request_ready_i(request_ready[FromCompute]),
    .request_addr_o(request_addr[FromCompute*AddrWidth+:AddrWidth]),
    .request_len_o(request_len[FromCompute*4+:4]),
    .beat_valid_i(beat_valid[FromCompute]), .beat_ready_o(beat_ready[FromCompute]), .beat_i(beat),
    .operands_read_o(operands_read), .inp_index_o(inp_index), .wgt_index_o(wgt_index),
    .inp_i(inp), .wgt_i(wgt),
    .out_write_o(out_write), .out_index_o(out_index), .out_data_o(out_data)
  );

  tr_store #(
    .AddrWidth(AddrWidth), .LogBusBytes(LogBusBytes), .LogLanes(LogLanes), .AccBits(AccWidth)
  ) u_store (
    .clk_i, .rst_ni(engine_rst_n), .halt_i(halt), .idle_o(writes_idle), .error_o(write_failed),
    .out_base_i(bases[4*AddrWidth+:AddrWidth]),
    .valid_i(head_valid[Store]), .ready_o(head_ready[Store]), .insn_i(gen_queue[Store].head),
    .available_i(out_available[1]), .room_i(in_room[1]), .take_o(out_take[1]), .give_o(in_give[1]),
    .waits_o(store_waits),
    .out_write_i(out_write), .out_index_i(out_index), .out_data_i(out_data),
    .awvalid_o(m_awvalid_o), .awready_i(m_awready_i), .awaddr_o(awaddr), .awlen_o(m_awlen_o[3:0]),
    .wvalid_o(m_wvalid_o), .wready_i(m_wready_i), .wdata_o(m_wdata_o), .wstrb_o(m_wstrb_o),
    .wlast_o(m_wlast_o), .bvalid_i(m_bvalid_i), .bfailed_i(m_bresp_i[1])
  );

  logic unused;
  assign unused = m_rresp_i[0] ^ m_bresp_i[0];
endmodule
