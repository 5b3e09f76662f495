// Block RAM with one write port and one synchronous read port. A read of the address being written
// gives the new data with Forward, and anything without.
module tr_ram #(
  parameter int Width = 32,
  parameter int AddrBits = 8,
  parameter bit Forward = 0
) (
  input  logic                clk_i,
  input  logic                write_i,
  input  logic [AddrBits-1:0] write_addr_i,
  input  logic [Width-1:0]    write_data_i,
  input  logic                read_i,
  input  logic [AddrBits-1:0] read_addr_i,
  output logic [Width-1:0]    read_data_o
);
  (* no_rw_check *) logic [Width-1:0] memory[0:2**AddrBits-1];
  logic [Width-1:0] read_q;

  always_ff @(posedge clk_i) begin
    if (read_i) read_q <= memory[read_addr_i];
    if (write_i) memory[write_addr_i] <= write_data_i;
  end

  if (Forward) begin : gen_forward
    logic             collided_q;
    logic [Width-1:0] written_q;
    always_ff @(posedge clk_i) begin
      if (read_i) begin
        collided_q <= write_i && write_addr_i == read_addr_i;
        written_q  <= write_data_i;
      end
    end
    assign read_data_o = collided_q ? written_q : read_q;
  end else begin : gen_plain
    assign read_data_o = read_q;
  end
endmodule
