/* Blames a broken AXI rule on the instruction whose transfer or fetch broke it. */
#include <string.h>

#include "tuner/verify/bare_core.h"
#include "tuner/verify/diagnose.h"

/* The messages are those of sim/verilator/axi_memory.c. Any other that speaks of AXI is about a
 * transaction that was left open. */
static tr_seen_burst find_burst(const tr_bus_watch *bus, const char *message) {
    const bool violates = strstr(message, "AXI violation") != NULL;
    if (violates && strstr(message, " AR")) return bus->last_read;
    if (violates && strstr(message, " AW")) return bus->last_write;
    if (violates) return tr_bus_watch_oldest_write(bus);
    return strstr(message, "AXI") ? tr_bus_watch_oldest(bus) : (tr_seen_burst){0};
}

static bool moves_address(const tr_bare_core *core, const tr_insn *insn, uint64_t address) {
    const uint64_t beat = tr_hw_bus_bytes(core->hw);
    if (!tr_insn_is_transfer(insn) || insn->memory_type >= TR_MEM_COUNT) return false;
    for (uint32_t y = 0; y < insn->y_size; y++) {
        const uint64_t row =
            core->bases[insn->memory_type] + tr_insn_row_address(core->hw, insn, y);
        if (address >= row / beat * beat && address < row + tr_insn_row_bytes(core->hw, insn))
            return true;
    }
    return false;
}

/* The load stage works on several instructions at once, so the address tells them apart. */
static uint32_t find_owner(const tr_bare_core *core, const tr_stream *stream,
                           const tr_core_state *state, const tr_seen_burst *burst) {
    const tr_stage stage = tr_bus_master_stage(burst->master);
    if (stage == TR_STAGE_COUNT)
        return (uint32_t)((burst->address - core->insn_address) / TR_INSN_BYTES);
    const uint32_t oldest = state->stages[stage].insn;
    for (uint32_t index = oldest; index < state->dispatched && index < stream->insn_count;
         index++) {
        const uint8_t *bytes = tr_stream_bytes(stream, index);
        tr_insn insn;
        tr_insn_decode(stream->isa, bytes, &insn);
        if (tr_insn_stage(bytes) == stage && moves_address(core, &insn, burst->address))
            return index;
    }
    return oldest;
}

void tr_bare_blame_bus(tr_bare_core *core, const char *message) {
    if (tr_json_get(core->check->result->finding, "instruction")) return;
    const tr_seen_burst burst = find_burst(tr_harness_bus(core->harness), message);
    if (!burst.exists) return;
    tr_isa isa;
    tr_isa_init(&isa, core->hw);
    const tr_stream stream = {&isa, core->dram.bytes + core->insn_address,
                              .insn_count = core->insn_count};
    const tr_core_state state = tr_harness_state(core->harness);
    tr_finding finding;
    tr_finding_clear(&finding);
    finding.kind = TR_FOUND_STOP;
    finding.insn = tr_name_insn(&stream, find_owner(core, &stream, &state, &burst));
    finding.has_cycle = tr_harness_has_probes(core->harness);
    finding.cycle = tr_harness_cycle(core->harness);
    for (tr_stage stage = 0; stage < TR_STAGE_COUNT; stage++)
        finding.running[stage] = tr_name_insn(&stream, state.stages[stage].insn);
    tr_error_set(&finding.cause, "the %s burst at 0x%x %s", burst.writes ? "write" : "read",
                 burst.address,
                 burst.master == TR_MASTER_FETCH ? "fetches the instructions from this one on"
                                                 : "is part of its transfer");
    tr_diagnose_directly(core->check, &finding);
}
