// Shares the AXI read channels among the three readers. Each has its own ID, so answers to different
// readers may come in any order. No input reaches an output without a register between.
module tr_read_port #(
  parameter int AddrWidth = 32,
  parameter int BusWidth = 64,
  parameter int Outstanding = 32
) (
  input  logic                   clk_i, rst_ni,
  input  logic                   halt_i,  // Take no more requests, and throw the answers away.
  output logic                   idle_o, error_o,

  input  logic [2:0]             request_valid_i,
  output logic [2:0]             request_ready_o,
  input  logic [3*AddrWidth-1:0] request_addr_i,
  input  logic [3*4-1:0]         request_len_i,
  output logic [2:0]             beat_valid_o,
  input  logic [2:0]             beat_ready_i,
  output logic [BusWidth-1:0]    beat_o,

  output logic                   arvalid_o,
  input  logic                   arready_i,
  output logic [1:0]             arid_o,
  output logic [AddrWidth-1:0]   araddr_o,
  output logic [3:0]             arlen_o,
  input  logic                   rvalid_i,
  output logic                   rready_o,
  input  logic [1:0]             rid_i,
  input  logic [BusWidth-1:0]    rdata_i,
  input  logic                   rfailed_i, rlast_i
);
  localparam int BurstBits = $clog2(Outstanding + 1);

  logic [BurstBits-1:0] bursts_q;
  logic [1:0]           winner;
  logic [3:0]           len;
  logic                 window_open, grant, answered, ends_burst;

  assign winner = request_valid_i[0] ? 2'd0 : request_valid_i[1] ? 2'd1 : 2'd2;
  assign len = request_valid_i[0] ? request_len_i[0+:4] :
               request_valid_i[1] ? request_len_i[4+:4] : request_len_i[8+:4];
  assign grant = request_valid_i != '0 && !halt_i && (!arvalid_o || arready_i) &&
                 bursts_q != BurstBits'(Outstanding) && window_open;
  assign request_ready_o = grant ? 3'b1 << winner : '0;
  assign rready_o = halt_i || (beat_valid_o & ~beat_ready_i) == '0;
  assign answered = rvalid_i && rready_o;
  assign ends_burst = answered && rlast_i;
  assign idle_o = bursts_q == '0;

  // An urgent read waits behind all that was asked for before it, so ask for no more beats than it
  // takes to cover the latency.
  if (Outstanding > 1) begin : gen_window
    localparam int Window = tr_pkg::max(2 * Outstanding, 2 ** tr_pkg::LogBurst + 1);
    localparam int BeatBits = $clog2(Window + 2 ** tr_pkg::LogBurst);
    logic [BeatBits-1:0] beats_q;
    assign window_open = beats_q < BeatBits'(Window);
    always_ff @(posedge clk_i) begin
      if (!rst_ni) beats_q <= '0;
      else beats_q <= beats_q + (grant ? BeatBits'(len) + 1'b1 : '0) - BeatBits'(answered);
    end
  end else begin : gen_single
    assign window_open = 1'b1;
  end

  always_ff @(posedge clk_i) begin
    if (!rst_ni) begin
      bursts_q <= '0;
      arvalid_o <= 1'b0;
      beat_valid_o <= '0;
      error_o <= 1'b0;
    end else begin
      bursts_q <= bursts_q + BurstBits'(grant) - BurstBits'(ends_burst);
      arvalid_o <= grant || (arvalid_o && !arready_i);
      if (rready_o) beat_valid_o <= rvalid_i && !rfailed_i && !halt_i ? 3'b1 << rid_i : '0;
      error_o <= answered && rfailed_i;
    end

    if (grant) begin
      arid_o <= winner;
      arlen_o <= len;
      araddr_o <= request_valid_i[0] ? request_addr_i[0+:AddrWidth] :
                  request_valid_i[1] ? request_addr_i[AddrWidth+:AddrWidth] :
                                       request_addr_i[2*AddrWidth+:AddrWidth];
    end
    if (answered) beat_o <= rdata_i;
  end
endmodule
