// The core's clock from the ULX3S's 25 MHz. In simulation clk_i already has the core's frequency.
module tr_ecp5_pll (
  input  logic clk_i,
  output logic clk_o, locked_o
);
`ifdef SYNTHESIS
  // The output is fed back, so it is 25 MHz / InDivider x FeedbackDivider. The VCO stays near 600.
  localparam int ClockMhz = tr_config_pkg::ClockMhz;
  localparam int InDivider = ClockMhz % 25 == 0 ? 1 : 5;
  localparam int FeedbackDivider = ClockMhz * InDivider / 25, OutDivider = 600 / ClockMhz;

  if (ClockMhz % 5 != 0 || ClockMhz > 100) begin : gen_refusal
    $error("CLOCK_MHZ must be a multiple of 5, and at most 100, on this board");
  end

  (* FREQUENCY_PIN_CLKI = "25", ICP_CURRENT = "12", LPF_RESISTOR = "8" *)
  (* MFG_ENABLE_FILTEROPAMP = "1", MFG_GMCREF_SEL = "2" *)
  EHXPLLL #(
    .CLKI_DIV(InDivider), .CLKFB_DIV(FeedbackDivider), .FEEDBK_PATH("CLKOP"),
    .CLKOP_ENABLE("ENABLED"), .CLKOP_DIV(OutDivider), .CLKOP_CPHASE(OutDivider - 1)
  ) u_pll (
    .CLKI(clk_i), .CLKFB(clk_o), .CLKOP(clk_o), .LOCK(locked_o), .RST(1'b0), .STDBY(1'b0),
    .PHASESEL0(1'b0), .PHASESEL1(1'b0), .PHASEDIR(1'b1), .PHASESTEP(1'b1), .PHASELOADREG(1'b1),
    .PLLWAKESYNC(1'b0), .ENCLKOP(1'b0)
  );
`else
  assign {clk_o, locked_o} = {clk_i, 1'b1};
`endif
endmodule
