// For verify.py: writes to the file `witness` which instruction meets a fault that no case folder
// can show. It numbers the instructions itself, and shares nothing with the probes or the search.
// A line has the event, and then each stage that it affects with its instruction.
module witness #(parameter int LogAccDepth = 1, LogBusBytes = 1, QueueDepth = 1) (
  input logic clk_i, rst_ni
);
  localparam int Ring = 4096;
  int held[3][Ring], entered[3], retired[3];  // Each stage's instructions, and two counts of them.
  int open[4];  // The open bursts of each read ID, and then the writes.
  int count, fetching;
  logic [2:0] retires;
  logic stalled_q = 1'b0;
  int stalled_id_q;

  if (QueueDepth > 1) begin : gen_overlap
    assign retires[0] = tr_core.u_load.gen_overlap.u_fill.retire_o;
  end else begin : gen_in_turn
    assign retires[0] = tr_core.u_load.gen_in_turn.u_issue.retire_o;
  end
  assign retires[2:1] = {tr_core.u_store.u_issue.retire_o, tr_core.u_compute.u_issue.retire_o};

  function automatic void say(string line);
    int file;
    file = $fopen("witness", "a");
    $fdisplay(file, "%s", line);
    $fclose(file);
  endfunction

  function automatic string owner(int id);
    if (id == 0) return $sformatf(" compute:%0d", held[1][retired[1] % Ring]);
    if (id == 2) return $sformatf(" load:%0d", held[0][retired[0] % Ring]);
    if (id == 3) return $sformatf(" store:%0d", held[2][retired[2] % Ring]);
    return $sformatf(" any:%0d", fetching);
  endfunction

  function automatic string if_open(int id);
    logic offered = id == 3 ? tr_core.m_awvalid_o : tr_core.m_arvalid_o && tr_core.m_arid_o == id;
    if (open[id] > 0 || offered) return owner(id);
    return "";
  endfunction

  /* verilator lint_off BLKSEQ */
  always @(posedge clk_i) begin
    stalled_q <= rst_ni && tr_core.m_rvalid_i && !tr_core.m_rready_o;
    stalled_id_q <= int'(tr_core.m_rid_i);
    if (!rst_ni || tr_core.launch) begin
      for (int i = 0; i < 3; i++) {entered[i], retired[i]} = 0;
      for (int i = 0; i < 4; i++) open[i] = 0;
      count = 0;
    end else if (tr_core.busy_o) begin
      if (tr_core.m_arvalid_o && tr_core.m_arid_o == 1)
        fetching = tr_core.m_araddr_o / 16 - 32'(tr_core.first_insn);
      if (tr_core.queue_valid[2] && tr_core.queue_ready[2] && tr_core.fetched.y_size != 0 &&
          tr_core.fetched.x_size != 0 &&
          (tr_core.fetched.y_size | tr_core.fetched.x_size) >> (LogAccDepth + 1) != 0)
        say($sformatf("oversized store:%0d", count));
      if (tr_core.m_arvalid_o && tr_core.m_arid_o == 1 &&
          tr_core.m_araddr_o % 4096 + ((32'(tr_core.m_arlen_o) + 1) << LogBusBytes) > 4096)
        say({"crossing", owner(1)});
      if (tr_core.m_arvalid_o && tr_core.m_arready_i && tr_core.m_awvalid_o &&
          tr_core.m_awready_i && QueueDepth == 1)
        say({"collision", owner(3)});
      if (stalled_q && !tr_core.m_rvalid_i) say({"withdrawn", owner(stalled_id_q)});
      // The engine's reset follows in the next cycle.
      if (tr_core.halt && !tr_core.u_regs.running_q && tr_core.engine_rst_n)
        say({"cut", if_open(0), if_open(1), if_open(2), if_open(3)});

      if (tr_core.m_arvalid_o && tr_core.m_arready_i) open[tr_core.m_arid_o]++;
      if (tr_core.m_rvalid_i && tr_core.m_rready_o && tr_core.m_rlast_i) open[tr_core.m_rid_i]--;
      if (tr_core.m_awvalid_o && tr_core.m_awready_i) open[3]++;
      if (tr_core.m_bvalid_i) open[3]--;
      for (int i = 0; i < 3; i++) begin
        if (retires[i] && !tr_core.halt) retired[i]++;
        if (tr_core.queue_valid[i] && tr_core.queue_ready[i]) begin
          held[i][entered[i] % Ring] = count;
          entered[i]++;
          count++;
        end
      end
    end
  end
endmodule

bind tr_core witness #(
  .LogAccDepth(LogAccDepth), .LogBusBytes(LogBusBytes), .QueueDepth(QueueDepth)
) u_witness (.clk_i, .rst_ni);
