// Counts along one axis of a padded rectangle, and starts again after the last position.
module tr_padded_count #(
  parameter int SizeBits = 16
) (
  input  logic                clk_i,
  input  logic [3:0]          pad_before_i, pad_after_i,
  input  logic [SizeBits-1:0] size_i,
  input  logic                start_i, step_i,
  output logic                in_data_o, ends_data_o, last_o
);
  localparam int Bits = tr_pkg::max(SizeBits, 4);

  // The axis is three stretches, any of which may be empty: padding, data, padding.
  logic            before_q, restart, ends_stretch, to_before, to_data;
  logic [Bits-1:0] left_q;

  assign ends_stretch = left_q == Bits'(1);
  assign ends_data_o = ends_stretch && in_data_o;
  assign last_o = ends_stretch && (!(before_q || in_data_o) ||
                                   (pad_after_i == '0 && (in_data_o || size_i == '0)));
  assign restart = start_i || last_o;
  assign to_before = restart && pad_before_i != '0;
  assign to_data = !to_before && (restart || before_q) && size_i != '0;

  always_ff @(posedge clk_i) begin
    if (start_i || (step_i && ends_stretch)) begin
      before_q <= to_before;
      in_data_o <= to_data;
      left_q <= to_data ? Bits'(size_i) : Bits'(4'(to_before ? pad_before_i : pad_after_i));
    end else if (step_i) begin
      left_q <= left_q - 1'b1;
    end
  end
endmodule
