// Stands in for the PLL when a netlist is emulated: the bench's clock has the core's frequency.
/* verilator lint_off UNUSED */
/* verilator lint_off DECLFILENAME */
module SB_PLL40_PAD #(
  parameter FEEDBACK_PATH = "", DIVR = 0, DIVF = 0, DIVQ = 0, FILTER_RANGE = 0
) (
  input  logic PACKAGEPIN, RESETB, BYPASS,
  output logic PLLOUTGLOBAL, LOCK
);
  assign PLLOUTGLOBAL = PACKAGEPIN;
  assign LOCK = RESETB;
endmodule
/* verilator lint_on DECLFILENAME */
/* verilator lint_on UNUSED */
