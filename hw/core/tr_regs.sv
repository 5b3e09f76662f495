// The AXI4-Lite registers: VTA's "VCR" map, with ours from 0x40 up (docs/hardware.md lists them),
// and the life of a run. An error or a soft reset halts the engine, waits until the bus is quiet and
// then resets it, so that no AXI transaction is cut off.
module tr_regs #(
  parameter int AddrWidth = 32,
  parameter bit HasStallCounters = 1,
  parameter logic [31:0] Geometry = '0,
  parameter logic [31:0] Buffers = '0,
  parameter logic [31:0] Capabilities = '0,
  localparam int CountBits = AddrWidth - 4
) (
  input  logic                             clk_i, rst_ni,

  input  logic                             awvalid_i, wvalid_i,
  output logic                             write_ready_o,
  input  logic [7:0]                       awaddr_i,
  input  logic [31:0]                      wdata_i,
  output logic                             bvalid_o,
  input  logic                             bready_i,
  input  logic                             arvalid_i,
  output logic                             arready_o,
  input  logic [7:0]                       araddr_i,
  output logic                             rvalid_o,
  input  logic                             rready_i,
  output logic [31:0]                      rdata_o,

  output logic                             busy_o, launch_o, halt_o, engine_rst_no,
  output logic [CountBits-1:0]             first_insn_o, insn_count_o,
  output logic [5*AddrWidth-1:0]           bases_o,  // From bit 0: UOP, INP, WGT, ACC, OUT.
  input  logic                             finish_i, bus_idle_i, stepped_i,
  input  logic [3:0]                       error_i,
  input  logic [CountBits-1:0]             dealt_i,
  input  logic [tr_pkg::StallCounters-1:0] stalls_i
);
  // Offsets divided by four.
  localparam logic [5:0] Control = 0, Cycles = 1, InsnCount = 2, InsnAddr = 3, Bases = 4, Steps = 9;
  localparam logic [5:0] Identity = 16, GeometryReg = 17, BuffersReg = 18, CapabilitiesReg = 19;
  localparam logic [5:0] Error = 20, ErrorInsn = 21, SoftReset = 22, Stalls = 24;
  localparam logic [31:0] IdentityValue = 32'h5452_0001;  // "TR", then the map's version.
  localparam int PageBits = 12;  // Base addresses are whole pages.

  logic [5:0]  written, asked;
  logic [31:0] cycles_q, steps_q, stall_count;
  logic [3:0]  error_q;
  logic        running_q, finished_q, controls, resets;

  assign written = awaddr_i[7:2];
  assign asked = araddr_i[7:2];
  assign controls = write_ready_o && written == Control;
  assign resets = write_ready_o && written == SoftReset && wdata_i[0];
  assign launch_o = controls && wdata_i[0] && !running_q && !halt_o && engine_rst_no;
  assign busy_o = running_q || halt_o;
  assign arready_o = !rvalid_o;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      {write_ready_o, bvalid_o, rvalid_o} <= '0;
    end else begin
      write_ready_o <= awvalid_i && wvalid_i && !write_ready_o && !bvalid_o;
      bvalid_o <= write_ready_o || (bvalid_o && !bready_i);
      rvalid_o <= rvalid_o ? !rready_i : arvalid_i;
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      {running_q, finished_q, halt_o, engine_rst_no} <= '0;
      error_q <= tr_pkg::ErrNone;
    end else begin
      engine_rst_no <= !(halt_o && bus_idle_i);
      if (controls) finished_q <= 1'b0;
      if (launch_o || resets) error_q <= tr_pkg::ErrNone;

      if (resets) begin
        {running_q, finished_q, halt_o} <= 3'b001;
      end else if (halt_o) begin
        if (!engine_rst_no) {running_q, finished_q, halt_o} <= {1'b0, running_q, 1'b0};
      end else if (error_i != tr_pkg::ErrNone && engine_rst_no) begin
        error_q <= error_i;
        halt_o  <= 1'b1;
      end else if (launch_o) begin
        running_q <= 1'b1;
      end else if (finish_i && running_q) begin
        {running_q, finished_q} <= 2'b01;
      end
    end
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      {first_insn_o, insn_count_o, bases_o} <= '0;
    end else if (write_ready_o) begin
      if (written == InsnCount) insn_count_o <= wdata_i[CountBits-1:0];
      if (written == InsnAddr) first_insn_o <= wdata_i[AddrWidth-1:4];
      for (int i = 0; i < 5; i++)
        if (written == Bases + 6'(i))
          bases_o[i*AddrWidth+:AddrWidth] <= {wdata_i[AddrWidth-1:PageBits], PageBits'(0)};
    end

    if (!rst_ni || launch_o) begin
      cycles_q <= '0;
      steps_q  <= '0;
    end else if (running_q) begin
      cycles_q <= cycles_q + 1'b1;
      if (stepped_i) steps_q <= steps_q + 1'b1;
    end
  end

  if (HasStallCounters) begin : gen_stalls
    logic [32*tr_pkg::StallCounters-1:0] counts_q;
    always_ff @(posedge clk_i) begin
      if (!rst_ni || launch_o) counts_q <= '0;
      else if (running_q)
        for (int i = 0; i < tr_pkg::StallCounters; i++)
          counts_q[32*i+:32] <= counts_q[32*i+:32] + 32'(stalls_i[i]);
    end
    assign stall_count = asked[5:3] == Stalls[5:3] && asked[2:0] < 3'(tr_pkg::StallCounters) ?
        counts_q[32*asked[2:0]+:32] : '0;
  end else begin : gen_no_stalls
    assign stall_count = '0;
  end

  always_ff @(posedge clk_i) begin
    if (arvalid_i && arready_o)
      case (asked)
        Control: rdata_o <= 32'({finished_q, running_q});
        Cycles: rdata_o <= cycles_q;
        InsnCount: rdata_o <= 32'(insn_count_o);
        InsnAddr: rdata_o <= 32'({first_insn_o, 4'b0});
        Bases: rdata_o <= 32'(bases_o[0+:AddrWidth]);
        Bases + 6'd1: rdata_o <= 32'(bases_o[AddrWidth+:AddrWidth]);
        Bases + 6'd2: rdata_o <= 32'(bases_o[2*AddrWidth+:AddrWidth]);
        Bases + 6'd3: rdata_o <= 32'(bases_o[3*AddrWidth+:AddrWidth]);
        Bases + 6'd4: rdata_o <= 32'(bases_o[4*AddrWidth+:AddrWidth]);
        Steps: rdata_o <= steps_q;
        Identity: rdata_o <= IdentityValue;
        GeometryReg: rdata_o <= Geometry;
        BuffersReg: rdata_o <= Buffers;
        CapabilitiesReg: rdata_o <= Capabilities;
        Error: rdata_o <= 32'(error_q);
        ErrorInsn: rdata_o <= error_q == tr_pkg::ErrNone ? '0 : 32'(dealt_i);
        SoftReset: rdata_o <= 32'(halt_o || !engine_rst_no);
        default: rdata_o <= stall_count;
      endcase
  end

  logic unused;
  assign unused = ^{awaddr_i[1:0], araddr_i[1:0], wdata_i, stalls_i};
endmodule
