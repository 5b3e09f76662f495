// A queue of at least Depth entries, a power of two. Depth 1 is a single register; a deeper one is
// a RAM whose read register is the head, and shows an entry two cycles after it came in.
module tr_fifo #(
  parameter int Width = 128,
  parameter int Depth = 512
) (
  input  logic             clk_i, rst_ni,
  input  logic             in_valid_i,
  output logic             in_ready_o,
  input  logic [Width-1:0] in_data_i,
  output logic             out_valid_o,
  input  logic             out_ready_i,
  output logic [Width-1:0] out_data_o
);
  logic push, refill;
  assign push = in_valid_i && in_ready_o;

  always_ff @(posedge clk_i) begin
    if (!rst_ni) out_valid_o <= 1'b0;
    else out_valid_o <= refill || (out_valid_o && !out_ready_i);
  end

  if (Depth == 1) begin : gen_register
    assign in_ready_o = !out_valid_o;
    assign refill = push;
    always_ff @(posedge clk_i) if (push) out_data_o <= in_data_i;
  end else begin : gen_ram
    localparam int AddrBits = $clog2(Depth);
    logic [AddrBits:0] write_q, read_q;  // The extra bit tells full from empty.

    assign in_ready_o = write_q != {~read_q[AddrBits], read_q[AddrBits-1:0]};
    assign refill = write_q != read_q && (!out_valid_o || out_ready_i);

    always_ff @(posedge clk_i) begin
      if (!rst_ni) begin
        write_q <= '0;
        read_q  <= '0;
      end else begin
        if (push) write_q <= write_q + 1'b1;
        if (refill) read_q <= read_q + 1'b1;
      end
    end

    tr_ram #(.Width(Width), .AddrBits(AddrBits)) u_ram (
      .clk_i,
      .write_i(push), .write_addr_i(write_q[AddrBits-1:0]), .write_data_i(in_data_i),
      .read_i(refill), .read_addr_i(read_q[AddrBits-1:0]), .read_data_o(out_data_o)
    );
  end
endmodule
