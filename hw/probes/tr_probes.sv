// Tells tilerig what happens inside a Verilated tr_core: what each stage does in each cycle, and
// every write to an on-chip memory. It only reads the core's signals, and is never synthesised.
// sim/verilator/tracker.c turns the reports into instructions. If you rename one of these signals
// in a copy of hw/, rename it in that copy of this file too.
/* verilator tracing_off */
/* verilator coverage_off */
module tr_probes #(
  parameter int LogBatch = 0,
  parameter int LogBlock = 4,
  parameter int LogBusBits = 6,
  parameter int QueueDepth = 512,
  parameter bit HasRescale = 1
) (
  input logic clk_i, rst_ni
);
  localparam int Block = 1 << LogBlock, Lanes = Block << LogBatch;
  localparam int DataBits = tr_pkg::max(tr_pkg::max(32 * Lanes, 1 << LogBusBits), 64);
  localparam int EnableBits = tr_pkg::max(Lanes, 8 * Block * Block >> LogBusBits);

  // sim/verilator/probes.h has the first two of these lists too, and pins.h has the others.
  typedef enum int {Uop, Wgt, Inp, Acc, Out, Table, Parameters} target_e;
  typedef enum int {
    Works, Steps, Fetch, TokenLoad, TokenCompute, TokenStore, Results, Reads, Writes, Push
  } activity_e;
  typedef enum int {ByLoad, ByCompute, BySums, ByRescale, ByConfig} writer_e;
  typedef enum int {ResultIssued, ResultSummed, RescaleBegun, RescaleEnded} result_event_e;

  // Returns whether anyone observes the run that is being launched.
  import "DPI-C" function bit tr_probe_launch();
  // From bit 0 up, `events` says that an instruction enters the queue, is at its head, starts and
  // retires. Then come two bits for the tokens taken, and two for those given.
  import "DPI-C" function void tr_probe_stage(
      input int stage, activity, events, input bit [127:0] head);
  // An element has `parts` parts, each with a bit in `enables`. Narrower data is repeated over it.
  import "DPI-C" function void tr_probe_write(
      input int target, writer, index, parts, part_bytes, data_bytes,
      input bit [EnableBits:0] enables, input bit [DataBits-1:0] data);
  // A result of the quantised modes moves on. Results stay in order, so they need no numbers.
  import "DPI-C" function void tr_probe_result(input int result_event);

  logic observed_q = 1'b0;
  logic observes;
  assign observes = observed_q && rst_ni && tr_core.busy_o && !tr_core.halt;

`define TR_PROBE_RAM(ram, target, writer, element_bytes) \
  if (ram.write_i != '0) \
    tr_probe_write(target, writer, int'(ram.write_addr_i), $bits(ram.write_i), \
                   (element_bytes) / $bits(ram.write_i), $bits(ram.write_data_i) / 8, \
                   (EnableBits + 1)'(ram.write_i), DataBits'(ram.write_data_i));

`define TR_PROBE_STAGE(stage, activity, starts, retires, takes, gives) \
  tr_probe_stage(stage, activity, \
                 int'({gives, takes, retires, starts, tr_core.head_valid[stage], \
                       tr_core.queue_valid[stage] && tr_core.queue_ready[stage]}), \
                 tr_core.gen_queue[stage].head);

  // The load stage. With deep queues, the instruction that fills is not the one that started last.
  logic load_active, load_busy, load_retires;

  if (QueueDepth > 1) begin : gen_overlap
    assign load_active = tr_core.u_load.gen_overlap.u_fill.active_o;
    assign load_busy = tr_core.u_load.gen_overlap.u_fill.busy_i;
    assign load_retires = tr_core.u_load.gen_overlap.u_fill.retire_o;
  end else begin : gen_in_turn
    assign load_active = tr_core.u_load.gen_in_turn.u_issue.active_o;
    assign load_busy = tr_core.u_load.gen_in_turn.u_issue.busy_i;
    assign load_retires = tr_core.u_load.gen_in_turn.u_issue.retire_o;
  end

  function automatic activity_e load_activity();
    if (load_active) return load_busy ? Reads : load_retires ? Works : Push;
    if (!tr_core.head_valid[tr_pkg::StageLoad]) return Fetch;
    return tr_core.load_waits ? TokenCompute : Works;
  endfunction

  function automatic activity_e compute_activity();
    if (!tr_core.head_valid[tr_pkg::StageCompute]) return Fetch;
    if (tr_core.compute_waits[tr_pkg::Prev]) return TokenLoad;
    if (tr_core.compute_waits[tr_pkg::Next]) return TokenStore;
    if (!tr_core.u_compute.u_issue.active_o) return tr_core.u_compute.may_start ? Works : Results;
    if (tr_core.u_compute.step_valid)
      return tr_core.u_compute.quantized_q && !tr_core.stepped ? Results : Steps;
    if (tr_core.u_compute.u_issue.busy_i) return tr_core.compute_loading ? Reads : Works;
    return tr_core.u_compute.u_issue.retire_o ? Works : Push;
  endfunction

  function automatic activity_e store_activity();
    if (!tr_core.head_valid[tr_pkg::StageStore]) return Fetch;
    if (!tr_core.u_store.u_issue.active_o) return tr_core.store_waits ? TokenCompute : Works;
    if (tr_core.u_store.u_issue.busy_i) return Writes;
    return tr_core.u_store.u_issue.retire_o ? Works : Push;
  endfunction

  always @(posedge clk_i) begin
    if (!rst_ni) observed_q <= 1'b0;
    else if (tr_core.launch) observed_q <= tr_probe_launch();

    if (observes) begin
      `TR_PROBE_STAGE(tr_pkg::StageLoad, load_activity(), tr_core.u_load.ask_start, load_retires,
                      {tr_core.out_take[tr_pkg::Prev], 1'b0}, {tr_core.in_give[tr_pkg::Prev], 1'b0})
      `TR_PROBE_STAGE(tr_pkg::StageCompute, compute_activity(), tr_core.u_compute.u_issue.start_o,
                      tr_core.u_compute.u_issue.retire_o, tr_core.in_take, tr_core.out_give)
      `TR_PROBE_STAGE(tr_pkg::StageStore, store_activity(), tr_core.u_store.u_issue.start_o,
                      tr_core.u_store.u_issue.retire_o,
                      {1'b0, tr_core.out_take[tr_pkg::Next]}, {1'b0, tr_core.in_give[tr_pkg::Next]})
      `TR_PROBE_RAM(tr_core.u_compute.u_uop.u_ram, Uop, ByCompute, 4)
      `TR_PROBE_RAM(tr_core.u_load.u_wgt.u_ram, Wgt, ByLoad, Block * Block)
    end
  end

  // INP, ACC and OUT are also written by the quantised modes, if the core has them.
`define TR_ACC tr_core.u_compute.u_execute.u_write_back.u_acc
`define TR_QUANTIZED tr_core.u_compute.u_execute.gen_quantized.u_quantized
`define TR_RESCALE tr_core.u_compute.u_execute.gen_quantized.u_quantized.u_rescale

  if (HasRescale) begin : gen_quantized
    // The parameters are reported from their registers, in the cycle after they were written.
    logic wrote_factors_q = 1'b0, wrote_shifts_q = 1'b0;

    always @(posedge clk_i) begin
      if (observes) begin
        `TR_PROBE_RAM(tr_core.u_load.u_inp, Inp,
                      `TR_RESCALE.inp_write_o ? ByRescale : ByLoad, Lanes)
        if (`TR_RESCALE.out_write_o) `TR_PROBE_RAM(tr_core.u_store.u_out, Out, ByRescale, Lanes)
        if (`TR_RESCALE.writes_bytes) tr_probe_result(RescaleEnded);
        `TR_PROBE_RAM(`TR_ACC, Acc, `TR_QUANTIZED.writes_sums ? BySums :
                      `TR_RESCALE.acc_write_o != '0 ? ByRescale : ByCompute, 4 * Lanes)
        if (!`TR_RESCALE.out_write_o) `TR_PROBE_RAM(tr_core.u_store.u_out, Out, ByCompute, Lanes)
        if (`TR_RESCALE.start_i) tr_probe_result(RescaleBegun);
        if (`TR_QUANTIZED.valid_q.result) tr_probe_result(ResultSummed);
        if (`TR_QUANTIZED.issues_i && `TR_QUANTIZED.ends_result_i) tr_probe_result(ResultIssued);

        if (`TR_RESCALE.table_write_i)
          tr_probe_write(Table, ByCompute, int'(`TR_RESCALE.table_index_i), 1, 1, 1, 1,
                         DataBits'(`TR_RESCALE.table_data_i));
        // These three are reported by lane. `index` is their place among a lane's bytes.
        if (wrote_factors_q) begin
          tr_probe_write(Parameters, ByConfig, 0, Block, 4, 4 * Block, '1,
                         DataBits'(`TR_RESCALE.biases_q));
          tr_probe_write(Parameters, ByConfig, 4, Block, 4, 4 * Block, '1,
                         DataBits'(`TR_RESCALE.multipliers_q));
        end
        if (wrote_shifts_q)
          tr_probe_write(Parameters, ByConfig, 8, Block, 1, Block, '1,
                         DataBits'(`TR_RESCALE.shifts_q));
      end
      wrote_factors_q <= observes && `TR_RESCALE.parameters_valid_i[0];
      wrote_shifts_q <= observes && `TR_RESCALE.parameters_valid_i[8/Block];
    end
  end else begin : gen_plain_only
    always @(posedge clk_i) begin
      if (observes) begin
        `TR_PROBE_RAM(tr_core.u_load.u_inp, Inp, ByLoad, Lanes)
        `TR_PROBE_RAM(`TR_ACC, Acc, ByCompute, 4 * Lanes)
        `TR_PROBE_RAM(tr_core.u_store.u_out, Out, ByCompute, Lanes)
      end
    end
  end
endmodule

bind tr_core tr_probes #(
  .LogBatch(LogBatch), .LogBlock(LogBlock), .LogBusBits(LogBusBits), .QueueDepth(QueueDepth),
  .HasRescale(UnitLanes > 0)
) u_probes (.clk_i, .rst_ni);
