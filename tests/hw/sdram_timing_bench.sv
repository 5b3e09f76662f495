// tr_sdram_pins with the delays of a ULX3S between it and a chip that is read in every cycle. A
// signal is unknown from the earliest time that it may change until the latest. Times are in ps;
// docs/boards/pin-timing.md gives their sources.
module bench #(
  parameter int Mhz = 50,
  parameter int Speedup = 1  // 3 for the fastest FPGA.
);
  localparam int ClockRegister = 987 / Speedup, OutRegister = 1200 / Speedup;
  localparam int PadOutMin = 1988 / Speedup, PadOutMax = 2674 / Speedup;
  localparam int PadInMin = 990 / Speedup, PadInMax = 1140 / Speedup;
  localparam int InSetup = 439, InHold = 311, Trace = 500, Jitter = 500;
  localparam int ChipSetup = 1500, ChipHold = 800, Access = 7500, OutputHold = 1800;

  // From an edge inside the FPGA to the chip.
  localparam int ClockMin = ClockRegister + PadOutMin, ClockMax = ClockRegister + PadOutMax + Trace;
  localparam int OutMin = OutRegister + PadOutMin, OutMax = OutRegister + PadOutMax + Trace;

  logic        clk = 1'b0, sdram_clk;
  logic [12:0] address = '0, sdram_a, settled_a, taken_a;
  logic [15:0] data, from_chip;
  wire  [15:0] dq = from_chip;
  int          wrong = 0;

  always #(500_000 / Mhz) clk = !clk;

  tr_sdram_pins u_pins (
    .clk_i(clk), .command_i(3'b101), .bank_i(2'b0), .mask_i(2'b0), .address_i(address),
    .drive_i(1'b0), .data_i(16'b0), .data_o(data), .sdram_clk_o(sdram_clk), .sdram_command_o(),
    .sdram_ba_o(), .sdram_dqm_o(), .sdram_a_o(sdram_a), .sdram_dq_io(dq)
  );

  // The address as the earliest clock finds it. It must stay until the latest one has passed.
  always @(sdram_a) settled_a <= #(OutMax + ChipSetup + Jitter - ClockMin) sdram_a;

  // The chip takes a read on one edge, and answers it after the next: a CAS latency of 2.
  always @(posedge sdram_clk) begin
    from_chip <= #(ClockMin + OutputHold + PadInMin - InHold - Jitter) 'x;
    from_chip <= #(ClockMax + Access + Trace + PadInMax + InSetup + Jitter) 16'(taken_a);
    taken_a = settled_a;
    #(ClockMax + ChipHold + Jitter - OutMin) if (sdram_a !== taken_a) taken_a = 'x;
  end

  // The controller expects the data three edges after the one that registers the command.
  always @(posedge clk) begin
    address <= address + 1'b1;
    if (address >= 4 && data !== 16'(address) - 16'd3) wrong++;
    if (address == 103) begin
      $display("%0d of 100 words are wrong at %0d MHz", wrong, Mhz);
      $finish;
    end
  end
endmodule
