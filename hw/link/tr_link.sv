// Carries out the host's requests, one after another; docs/link.md gives the protocol. A byte is
// first picked into byte_q and used in a later cycle. A write's payload goes straight to memory,
// which is safe because its header has a CRC of its own.
module tr_link (
  input  logic                     clk_i, rst_ni,
  input  logic                     rx_valid_i,
  output logic                     rx_ready_o,
  input  logic [7:0]               rx_data_i,
  output logic                     tx_valid_o, tx_last_o,
  input  logic                     tx_ready_i,
  output logic [7:0]               tx_data_o,
  // The core's registers. Read data must stay until the next read.
  input  logic                     core_busy_i,
  output logic                     reg_write_o, reg_read_o,
  input  logic                     reg_written_i, reg_rvalid_i,
  output logic [7:0]               reg_waddr_o, reg_raddr_o,
  output logic [31:0]              reg_wdata_o,
  input  logic [31:0]              reg_rdata_i,
  output tr_config_pkg::request_t  bus_o,
  input  tr_config_pkg::response_t bus_i
);
  localparam logic [7:0] Version = 1, RequestMark = 8'hA5, ReplyMark = 8'h5A;
  localparam logic [2:0] OpIdentify = 0, OpRead = 1, OpCrc = 2, OpRegister = 3;
  localparam logic [2:0] OpWrite = 4, OpFill = 5, OpRun = 6, OpReset = 7;
  localparam logic [1:0] Done = 0, OutOfOrder = 1, Damaged = 2, Busy = 3;
  localparam int AddrWidth = tr_config_pkg::AddrWidth;
  localparam int LaneBits = tr_config_pkg::LogBusBits - 3, Lanes = 1 << LaneBits;

  typedef enum logic [3:0] {
    Hunt, Header, Decide, Payload, Store, Trailer, Verdict, Scan, Keep, Await, ReadRegister, Settle,
    WriteRegister, Head, Body, Tail
  } state_e;

  state_e               state_q;
  logic [3:0]           step_q;
  logic [2:0]           op_q;
  logic [4:0]           sequence_q, expected_q;
  logic [1:0]           status_q;
  logic [7:0]           tag_q, byte_q, picked, identity_q;
  logic [AddrWidth-1:0] addr_q;
  logic [23:0]          count_q;
  logic [8*Lanes-1:0]   word_q;
  logic [Lanes-1:0]     strobes_q;
  logic [LaneBits-1:0]  lane;
  logic [31:0]          crc, clock_q;
  logic                 waits_q, reads_clock_q, was_busy_q, have_q, asked_q, aw_q, w_q, stable_q;
  logic                 receives, sends, counts, reads_memory, empty, pick, used, accepted;

  logic [7:0] identity[0:511];
  initial begin
    for (int i = 0; i < 512; i++) identity[i] = i == 0 ? Version : tr_config_pkg::Identity[8*i+:8];
  end

  assign lane = addr_q[LaneBits-1:0];
  assign empty = count_q == '0;
  assign accepted = status_q == Done;
  assign counts = state_q == Payload || state_q == Scan || state_q == Keep || state_q == Body;
  assign sends = state_q == Head || state_q == Body || state_q == Tail;
  assign receives = state_q == Hunt || state_q == Header || state_q == Trailer ||
                    (state_q == Payload && op_q == OpWrite);
  assign reads_memory = !empty && (state_q == Scan || (state_q == Body && op_q == OpRead));
  assign pick = !have_q && !(counts && empty) &&
                (receives ? rx_valid_i : reads_memory ? bus_i.rvalid : counts || sends) &&
                (stable_q || op_q != OpIdentify);
  assign used = have_q && (!sends || tx_ready_i);
  assign rx_ready_o = pick && receives;
  assign tx_valid_o = have_q && sends;
  assign tx_last_o = state_q == Tail && step_q[1:0] == 2'd3;
  assign tx_data_o = byte_q;

  always_comb begin
    if (receives) picked = rx_data_i;
    else if (state_q == Tail || state_q == Keep) picked = crc[7:0];
    else if (state_q == Head)
      case (step_q[2:0])
        3'd0: picked = ReplyMark;
        3'd1: picked = tag_q;
        3'd2: picked = {expected_q, was_busy_q, status_q};
        3'd3: picked = count_q[7:0];
        default: picked = count_q[15:8];
      endcase
    else if (state_q == Scan || op_q == OpRead) picked = bus_i.rdata[8*lane+:8];
    else if (op_q == OpIdentify) picked = identity_q;
    else if (op_q == OpRegister && !reads_clock_q) picked = reg_rdata_i[8*addr_q[1:0]+:8];
    else picked = word_q[8*lane+:8];
  end

  tr_crc32 u_crc (
    .clk_i, .valid_i(used), .byte_i(byte_q), .crc_o(crc),
    .clear_i(state_q == Hunt || state_q == Decide || (state_q == Head && step_q[2:0] == '0))
  );

  assign reg_read_o = state_q == ReadRegister;
  assign reg_write_o = state_q == WriteRegister;
  // Of the registers below 0x40 only the cycles can be read, which saves the others' logic.
  assign reg_raddr_o = addr_q[6] ? {2'b01, addr_q[5:0]} : 8'h04;
  assign reg_waddr_o = op_q == OpReset ? 8'h58 : step_q[1] ? 8'h00 : step_q[0] ? 8'h0C : 8'h08;
  assign reg_wdata_o = op_q == OpReset || step_q[1] ? 32'd1 : step_q[0] ? 32'(addr_q) : 32'(count_q);

  assign bus_o.arvalid = reads_memory && !asked_q;
  assign bus_o.araddr = {addr_q[AddrWidth-1:LaneBits], LaneBits'(0)};
  assign bus_o.rready = asked_q && (empty || (used && &lane));
  assign bus_o.awvalid = aw_q;
  assign bus_o.awaddr = {addr_q[AddrWidth-1:LaneBits], LaneBits'(0)};
  assign bus_o.wvalid = w_q;
  assign bus_o.wdata = word_q;
  assign bus_o.wstrb = strobes_q;
  assign bus_o.wlast = 1'b1;
  assign bus_o.arid = '0;
  assign bus_o.arlen = '0;
  assign bus_o.awlen = '0;
  assign bus_o.settle = state_q == Settle;

  // What is known once the header's CRC is right, and whether a word must go to memory now.
  logic [1:0] verdict;
  logic       flush, in_header;
  assign verdict = op_q != OpIdentify && sequence_q != expected_q ? OutOfOrder :
      core_busy_i && op_q != OpIdentify && op_q != OpRegister && op_q != OpReset ? Busy : Done;
  assign flush = state_q == Payload && accepted && (empty ? strobes_q != '0 : used && &lane);
  assign in_header = used && state_q == Header;

  state_e state_d;
  always_comb begin
    state_d = state_q;
    case (state_q)
      Hunt: if (used && byte_q == RequestMark) state_d = Header;
      Header: if (used && step_q == 4'd13) state_d = Decide;
      Decide:
        if (crc != '0) state_d = Hunt;
        else if (op_q == OpWrite) state_d = Payload;
        else if (verdict != Done) state_d = Verdict;
        else
          case (op_q)
            OpCrc: state_d = Scan;
            OpRegister: state_d = Await;
            OpFill: state_d = Payload;
            OpRun: state_d = Settle;
            OpReset: state_d = WriteRegister;
            default: state_d = Head;
          endcase
      Payload:
        if (flush) state_d = Store;
        else if (empty) state_d = op_q == OpWrite ? Trailer : Verdict;
      Store: if (bus_i.bvalid) state_d = Payload;
      Trailer: if (used && step_q[1:0] == 2'd3) state_d = Verdict;
      Verdict: state_d = Head;
      Scan: if (empty) state_d = Keep;
      Keep: if (empty) state_d = Head;
      Await: if (!waits_q || !core_busy_i || rx_valid_i) state_d = ReadRegister;
      ReadRegister: if (reg_rvalid_i) state_d = Head;
      Settle: if (bus_i.settled) state_d = WriteRegister;
      WriteRegister: if (reg_written_i && (op_q == OpReset || step_q[1])) state_d = Verdict;
      Head: if (used && step_q[2]) state_d = Body;
      Body: if (empty) state_d = Tail;
      default: if (used && tx_last_o) state_d = Hunt;
    endcase
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      state_q <= Hunt;
      op_q <= OpIdentify;
      {expected_q, have_q, asked_q, aw_q, w_q, clock_q} <= '0;
    end else begin
      state_q <= state_d;
      clock_q <= clock_q + 1'b1;
      have_q <= pick || (have_q && !used);
      asked_q <= asked_q ? !bus_o.rready : bus_o.arvalid && bus_i.arready;
      aw_q <= flush || (aw_q && !bus_i.awready);
      w_q <= flush || (w_q && !bus_i.wready);
      if (in_header && step_q == 4'd0) {sequence_q, op_q} <= byte_q;
      if (state_q == Verdict && accepted && (op_q != OpWrite || crc == '0))
        expected_q <= expected_q + 1'b1;
    end
    if (pick) byte_q <= picked;
    if (state_d != state_q) step_q <= '0;
    else if (used || reg_written_i) step_q <= step_q + 1'b1;
    if (state_q == Decide) status_q <= verdict;
    else if (state_q == Verdict && accepted && op_q == OpWrite && crc != '0) status_q <= Damaged;
    if (state_q == Decide || state_q == Await) was_busy_q <= core_busy_i;
    if (in_header && step_q == 4'd1) tag_q <= byte_q;
    if (in_header && step_q == 4'd9) {reads_clock_q, waits_q} <= byte_q[1:0];
    identity_q <= identity[addr_q[8:0]];
    stable_q <= !used;
  end

  // A CRC is kept in the word's first four bytes, and sent from there.
  logic rewinds;
  assign rewinds = empty && (state_q == Scan || state_q == Keep);

  always_ff @(posedge clk_i) begin
    if (state_q == Store ? bus_i.bvalid && &lane && strobes_q[Lanes-1] : used && counts && !flush)
      addr_q <= addr_q + 1'b1;
    if (rewinds) addr_q[LaneBits-1:0] <= '0;
    if (used && counts) count_q <= count_q - 1'b1;
    if (rewinds || state_q == Verdict) count_q <= rewinds ? 24'd4 : '0;
    if (in_header) begin
      for (int i = 0; i < AddrWidth; i++) if (step_q == 4'(2 + i / 8)) addr_q[i] <= byte_q[i%8];
      for (int i = 0; i < 3; i++) if (step_q == 4'(6 + i)) count_q[8*i+:8] <= byte_q;
    end
    if (state_q == Decide || state_q == Store && bus_i.bvalid) strobes_q <= '0;
    if (used)
      for (int i = 0; i < Lanes; i++) begin
        if (lane == LaneBits'(i) && state_q == Payload) strobes_q[i] <= 1'b1;
        if (state_q == Header ? step_q == 4'd9 :
            lane == LaneBits'(i) && (state_q == Payload || state_q == Keep))
          word_q[8*i+:8] <= byte_q;
      end
    if (state_q == Await) word_q[31:0] <= clock_q;
  end

  logic unused;
  assign unused = ^{bus_i.rid, bus_i.rlast};
endmodule
