// The sum of Count signed 16-bit terms, a power of two, with each level one bit wider.
module tr_adder_tree #(
  parameter int Count = 16,
  localparam int Levels = $clog2(Count)
) (
  input  logic [16*Count-1:0] terms_i,
  output logic [15+Levels:0]  sum_o
);
  for (genvar level = 0; level <= Levels; level++) begin : gen_level
    localparam int Width = 16 + level;
    logic [Width*(Count>>level)-1:0] sums;
    if (level == 0) begin : gen_terms
      assign sums = terms_i;
    end else begin : gen_sums
      for (genvar node = 0; node < Count >> level; node++) begin : gen_node
        logic [Width-2:0] a, b;
        assign {b, a} = gen_level[level-1].sums[2*(Width-1)*node+:2*(Width-1)];
        // Kept apart, or Yosys merges the tree into carry-save logic of twice the size.
        (* keep *) logic [Width-1:0] sum;
        assign sum = {a[Width-2], a} + {b[Width-2], b};
        assign sums[Width*node+:Width] = sum;
      end
    end
  end
  assign sum_o = gen_level[Levels].sums;
endmodule
