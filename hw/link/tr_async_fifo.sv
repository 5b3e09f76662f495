// A queue of 2**AddrBits entries between two clocks, either of which may stop. The pointers cross
// in Gray code. The reset empties both sides at once, and each leaves it by its own clock.
module tr_async_fifo #(
  parameter int Width = 8,
  parameter int AddrBits = 4
) (
  input  logic              rst_ni,      // Asynchronous.
  input  logic              in_clk_i,
  input  logic              in_valid_i,  // Ignored while in_room_o is 0.
  output logic [AddrBits:0] in_room_o,   // Entries that are surely free.
  input  logic [Width-1:0]  in_data_i,
  input  logic              out_clk_i,
  output logic              out_valid_o,
  input  logic              out_ready_i,
  output logic [Width-1:0]  out_data_o
);
  typedef logic [AddrBits:0] pointer_t;  // The extra bit tells full from empty.
  localparam pointer_t Depth = 1 << AddrBits;

  function automatic pointer_t to_gray(input pointer_t binary);
    to_gray = binary ^ (binary >> 1);
  endfunction

  function automatic pointer_t to_binary(input pointer_t gray);
    for (int i = 0; i <= AddrBits; i++) to_binary[i] = ^(gray >> i);
  endfunction

  logic [Width-1:0] memory[0:Depth-1];
  pointer_t write_q, write_gray_q, write_seen, read_q, read_gray_q, read_seen;
  logic     in_rst_n, out_rst_n, push;

  tr_synchronizer u_in_reset (.clk_i(in_clk_i), .rst_ni, .value_i(1'b1), .value_o(in_rst_n));
  tr_synchronizer #(.Width(AddrBits + 1)) u_read (
    .clk_i(in_clk_i), .rst_ni(in_rst_n), .value_i(read_gray_q), .value_o(read_seen)
  );
  assign push = in_valid_i && in_room_o != '0;

  pointer_t write_d;
  assign write_d = push ? write_q + 1'b1 : write_q;

  always_ff @(posedge in_clk_i) if (push) memory[write_q[AddrBits-1:0]] <= in_data_i;
  always_ff @(posedge in_clk_i or negedge in_rst_n) begin
    if (!in_rst_n) begin
      {write_q, write_gray_q, in_room_o} <= '0;
    end else begin
      write_q <= write_d;
      write_gray_q <= to_gray(write_d);
      in_room_o <= Depth - (write_d - to_binary(read_seen));
    end
  end

  tr_synchronizer u_out_reset (.clk_i(out_clk_i), .rst_ni, .value_i(1'b1), .value_o(out_rst_n));
  tr_synchronizer #(.Width(AddrBits + 1)) u_write (
    .clk_i(out_clk_i), .rst_ni(out_rst_n), .value_i(write_gray_q), .value_o(write_seen)
  );
  assign out_valid_o = read_gray_q != write_seen;
  assign out_data_o = memory[read_q[AddrBits-1:0]];

  always_ff @(posedge out_clk_i or negedge out_rst_n) begin
    if (!out_rst_n) begin
      {read_q, read_gray_q} <= '0;
    end else if (out_valid_o && out_ready_i) begin
      read_q <= read_q + 1'b1;
      read_gray_q <= to_gray(read_q + 1'b1);
    end
  end
endmodule
