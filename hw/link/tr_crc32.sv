// CRC-32 (IEEE 802.3) without the final inversion, a byte a cycle. Fed its own low byte it shifts
// right, so a message followed by its CRC leaves zero.
module tr_crc32 (
  input  logic        clk_i,
  input  logic        clear_i, valid_i,
  input  logic [7:0]  byte_i,
  output logic [31:0] crc_o
);
  function automatic logic [31:0] add_byte(input logic [31:0] crc, input logic [7:0] data);
    add_byte = crc ^ 32'(data);
    for (int i = 0; i < 8; i++) add_byte = (add_byte >> 1) ^ (add_byte[0] ? 32'hEDB8_8320 : '0);
  endfunction

  always_ff @(posedge clk_i) begin
    if (clear_i) crc_o <= '1;
    else if (valid_i) crc_o <= add_byte(crc_o, byte_i);
  end
endmodule
