#include "sim/timing/writer.h"

tr_writer tr_writer_start(const tr_hw *hw, const tr_insn *insn, uint64_t now) {
    return (tr_writer){.insn = insn,
                       .address = tr_insn_row_address(hw, insn, 0),
                       .asks = now + 2,
                       .sent = now + 2};
}

bool tr_writer_run(tr_writer *writer, const tr_hw *hw, tr_shared_memory *memory, uint64_t until) {
    const tr_insn *insn = writer->insn;
    const uint32_t log_bus = hw->log_bus_bits - 3;
    const uint32_t log_chunk = TR_MIN(log_bus, tr_hw_log_element_bytes(hw, TR_MEM_OUT));
    while (writer->asks <= until) {
        const uint64_t now = tr_shared_memory_await(memory, writer->asks);
        if (now > until) break;
        const uint64_t row_end =
            tr_insn_row_address(hw, insn, writer->row) + tr_insn_row_bytes(hw, insn);
        const uint64_t end = tr_burst_end(writer->address, row_end, log_bus);
        tr_shared_memory_begin(memory, now, tr_burst_beats(writer->address, end, log_bus));
        writer->sent += (end - writer->address) >> log_chunk;
        /* The answer comes in the burst's last cycle, and not before the cycle after its data. */
        writer->asks = memory->waits = TR_MAX(TR_MAX(memory->works, now + 2), writer->sent + 2);
        writer->address = end;
        if (end < row_end) continue;
        if (++writer->row == insn->y_size) return false;
        writer->address = tr_insn_row_address(hw, insn, writer->row);
    }
    return true;
}
