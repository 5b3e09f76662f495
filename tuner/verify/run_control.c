/* Checks of what the registers do during a run: the counters, the soft reset and bus errors. None
 * depends on how fast the core is. */

#include "base/arith.h"
#include "tuner/verify/bare_core.h"

enum { POLL_CYCLES = 256, MOST_POLLS = 4000, COUNTER_COUNT = 1 + TR_COUNTER_COUNT };

#define COUNTS(counter) (1U << (1 + (counter)))

static tr_status pass_cycles(tr_bare_core *core, uint32_t cycles, tr_error *err) {
    for (uint32_t done = 0; done < cycles; done += POLL_CYCLES) {
        if (tr_poll_interrupt(core->vcr.poller, core->vcr.interrupted))
            return TR_FAIL(err, TR_ERR_INTERRUPTED, "interrupted");
        TR_TRY(tr_harness_wait(core->harness, TR_MIN(cycles - done, POLL_CYCLES), err));
    }
    core->check->result->cycles += cycles;
    return TR_OK;
}

static uint32_t counter_offset(uint32_t counter) {
    return counter ? TR_VCR_COUNTERS + 4 * (counter - 1) : TR_VCR_CYCLES;
}

/* Adds how far each counter gets in `cycles`, and in the time that reading them takes. */
static tr_status measure(tr_bare_core *core, uint32_t cycles, uint32_t *growth, tr_error *err) {
    uint32_t before[COUNTER_COUNT];
    for (uint32_t i = 0; i < COUNTER_COUNT; i++)
        TR_TRY(tr_harness_read(core->harness, counter_offset(i), &before[i], err));
    TR_TRY(pass_cycles(core, cycles, err));
    for (uint32_t i = 0; i < COUNTER_COUNT; i++) {
        TR_TRY(tr_harness_read(core->harness, counter_offset(i), &growth[i], err));
        growth[i] -= before[i];
    }
    return TR_OK;
}

/* While a stream hangs, each counter in `counting` counts every cycle, and the others none. */
static tr_status test_hang(tr_bare_core *core, const tr_insn *insns, uint32_t count,
                           uint32_t counting, uint32_t cycles, tr_error *err) {
    const tr_hw *hw = core->hw;
    uint32_t reading[COUNTER_COUNT], all[COUNTER_COUNT];
    TR_TRY(tr_bare_start(core, insns, count, 0, err));
    TR_TRY(pass_cycles(core, 16 * (64 + hw->read_latency + hw->burst_cycles + hw->refresh_cycles),
                       err));
    TR_TRY(measure(core, 0, reading, err));
    /* A launch during a run is ignored, so the counters do not start again. */
    TR_TRY(tr_harness_write(core->harness, TR_VCR_CONTROL, TR_VCR_LAUNCH, err));
    TR_TRY(measure(core, cycles, all, err));
    for (uint32_t i = 0; i < COUNTER_COUNT; i++) {
        const bool counts = i == 0 || (hw->stall_counters && counting >> i & 1);
        const uint32_t got = counts ? all[i] - reading[i] : all[i];
        if (got != (counts ? cycles : 0))
            return TR_FAIL(err, TR_ERR_MISMATCH,
                           "while a stream waits for %u cycles, the counter %s at 0x%02x grows by "
                           "%u, but should grow by %u",
                           cycles, i ? tr_counter_names[i - 1] : "of cycles", counter_offset(i),
                           got, counts ? cycles : 0);
    }
    TR_TRY(tr_bare_expect(core, TR_VCR_CONTROL, TR_VCR_LAUNCH, "during a run", err));
    TR_TRY(tr_vcr_soft_reset(&core->vcr, err));
    return tr_bare_expect(core, TR_VCR_CONTROL, 0, "after a soft reset", err);
}

static tr_status test_waits(tr_bare_core *core, tr_error *err) {
    enum { LONG_WAIT = (1 << 16) + 1000, SHORT_WAIT = 5000 };
    const tr_insn load = {.opcode = TR_OP_LOAD, .memory_type = TR_MEM_INP, .pop_next = 1};
    const tr_insn store = {.opcode = TR_OP_STORE, .memory_type = TR_MEM_OUT, .pop_prev = 1};
    const tr_insn both = {.opcode = TR_OP_FINISH, .pop_prev = 1, .pop_next = 1};
    const tr_insn for_store = {.opcode = TR_OP_FINISH, .pop_next = 1};
    const uint32_t loads = COUNTS(TR_CYCLES_LOAD_WAITS), stores = COUNTS(TR_CYCLES_STORE_WAITS);
    TR_TRY(test_hang(core, (tr_insn[]){load, store, both}, 3,
                     loads | stores | COUNTS(TR_CYCLES_COMPUTE_WAITS_LOAD), LONG_WAIT, err));
    TR_TRY(test_hang(core, (tr_insn[]){store, for_store}, 2,
                     stores | COUNTS(TR_CYCLES_COMPUTE_WAITS_STORE), SHORT_WAIT, err));
    return test_hang(core, &load, 1, loads | COUNTS(TR_CYCLES_COMPUTE_WAITS_FETCH), SHORT_WAIT,
                     err);
}

static tr_status await_end(tr_bare_core *core, tr_error *err) {
    for (uint32_t poll = 0; poll < MOST_POLLS; poll++) {
        uint32_t control;
        TR_TRY(pass_cycles(core, POLL_CYCLES, err));
        TR_TRY(tr_harness_read(core->harness, TR_VCR_CONTROL, &control, err));
        if (!(control & TR_VCR_FINISHED)) continue;
        if (!tr_harness_bus_is_idle(core->harness))
            return TR_FAIL(err, TR_ERR_DEVICE,
                           "the core finished with AXI transactions still open");
        return tr_bare_expect(core, TR_VCR_CONTROL, TR_VCR_FINISHED, "after a run", err);
    }
    return TR_FAIL(err, TR_ERR_TIMEOUT, "the core hung: it has not finished after %d cycles",
                   MOST_POLLS * POLL_CYCLES);
}

/* The micro-op is padding, so the stream reads no data that would have to be set. */
static tr_status test_work(tr_bare_core *core, tr_error *err) {
    enum { ITER_OUT = 77, ITER_IN = 223, ALU_STEPS = 5 };
    const uint32_t multiplying = TR_VCR_COUNTERS + 4 * TR_CYCLES_MULTIPLYING;
    const tr_insn insns[] = {
        {.opcode = TR_OP_LOAD, .memory_type = TR_MEM_UOP, .x_size = 1, .y_pad_0 = 1},
        {.opcode = TR_OP_GEMM, .uop_end = 1, .iter_out = ITER_OUT, .iter_in = ITER_IN},
        {.opcode = TR_OP_ALU, .uop_end = 1, .iter_out = 1, .iter_in = ALU_STEPS},
        {.opcode = TR_OP_LOAD, .memory_type = TR_MEM_ACC, .x_size = 1, .y_size = 1},
        {.opcode = TR_OP_FINISH}};
    uint32_t cycles, loading;
    TR_TRY(tr_bare_start(core, insns, TR_COUNT(insns), 0, err));
    TR_TRY(await_end(core, err));
    TR_TRY(tr_bare_expect(core, TR_VCR_STEPS, ITER_OUT * ITER_IN + ALU_STEPS, "after a run", err));
    TR_TRY(tr_bare_expect(core, multiplying, core->hw->stall_counters ? ITER_OUT * ITER_IN : 0,
                          "after a run", err));
    TR_TRY(tr_harness_read(core->harness, TR_VCR_CYCLES, &cycles, err));
    TR_TRY(tr_harness_read(core->harness, TR_VCR_COUNTERS + 4 * TR_CYCLES_COMPUTE_LOADING, &loading,
                           err));
    TR_TRY(tr_bare_expect(core, TR_VCR_CYCLES, cycles, "while the core is idle", err));
    TR_TRY(tr_bare_expect(core, TR_VCR_ERROR_INSN, 0, "without an error", err));
    if (!core->hw->stall_counters ||
        (loading >= core->hw->read_latency && (uint64_t)loading + ITER_OUT * ITER_IN <= cycles))
        return TR_OK;
    return TR_FAIL(err, TR_ERR_MISMATCH, "the counter %s reads %u after %u cycles with one load",
                   tr_counter_names[TR_CYCLES_COMPUTE_LOADING], loading, cycles);
}

/* The memory's first quarter has the data, and the second the instructions. */
static tr_insn long_transfer(const tr_hw *hw, tr_memory type) {
    enum { BYTES = 2048 };
    const uint32_t fitting = TR_MAX(BYTES / tr_hw_element_bytes(hw, type), 1);
    return (tr_insn){.opcode = type == TR_MEM_OUT ? TR_OP_STORE : TR_OP_LOAD,
                     .memory_type = type,
                     .y_size = 1,
                     .x_size = TR_MIN(fitting, tr_hw_depth(hw, type))};
}

/* The first stream leaves the tokens that the second takes, so its transfers never wait. */
static tr_status test_no_waits(tr_bare_core *core, tr_error *err) {
    static const tr_insn sends[] = {{.opcode = TR_OP_GEMM, .push_prev = 1, .push_next = 1},
                                    {.opcode = TR_OP_FINISH}};
    tr_insn takes[] = {long_transfer(core->hw, TR_MEM_INP),
                       long_transfer(core->hw, TR_MEM_OUT),
                       {.opcode = TR_OP_FINISH, .pop_prev = 1, .pop_next = 1}};
    takes[0].pop_next = takes[0].push_next = takes[1].pop_prev = takes[1].push_prev = 1;
    TR_TRY(tr_bare_start(core, sends, TR_COUNT(sends), core->dram.size / 4, err));
    TR_TRY(await_end(core, err));
    TR_TRY(tr_bare_start(core, takes, TR_COUNT(takes), core->dram.size / 4, err));
    TR_TRY(await_end(core, err));
    TR_TRY(tr_bare_expect(core, TR_VCR_COUNTERS + 4 * TR_CYCLES_LOAD_WAITS, 0,
                          "after a load that had its token", err));
    return tr_bare_expect(core, TR_VCR_COUNTERS + 4 * TR_CYCLES_STORE_WAITS, 0,
                          "after a store that had its token", err);
}

tr_status tr_test_counters(tr_bare_core *core, tr_error *err) {
    TR_TRY(test_waits(core, err));
    TR_TRY(test_no_waits(core, err));
    return test_work(core, err);
}

/* Chooses which of the compute stage's units is at work when the reset comes. */
static void choose_work(const tr_hw *hw, uint32_t turn, tr_insn work[2]) {
    enum { ON_LOAD, ON_GEMM, ON_ALU, ON_RESCALE, UNITS };
    const uint32_t unit = turn % UNITS;
    work[0] = (tr_insn){.opcode = TR_OP_GEMM};
    work[1] = (tr_insn){.opcode = unit == ON_ALU ? TR_OP_ALU : TR_OP_GEMM,
                        .uop_end = 1,
                        .iter_out = 1,
                        .iter_in = TR_MAX_ITER};
    if (unit == ON_LOAD) work[1] = long_transfer(hw, TR_MEM_ACC);
    if (unit == ON_RESCALE && tr_hw_rescale_lanes(hw))
        work[0] =
            (tr_insn){.opcode = TR_OP_CONFIG, .mode = TR_GEMM_SUM, .output = TR_TO_ACC_RESCALED};
}

/* An instruction that starts a unit also clears what a reset has left in it. FINISH starts none, so
 * it waits for any that is still at work. */
static tr_status expect_no_work(tr_bare_core *core, tr_error *err) {
    TR_TRY(tr_bare_start(core, &(tr_insn){.opcode = TR_OP_FINISH}, 1, core->dram.size / 4, err));
    TR_TRY(await_end(core, err));
    TR_TRY(tr_bare_expect(core, TR_VCR_ERROR, 0, "after a run", err));
    return tr_bare_expect(core, TR_VCR_STEPS, 0, "after a run", err);
}

tr_status tr_test_soft_reset(tr_bare_core *core, tr_error *err) {
    enum { RESETS = 48, LATEST = 500, WORK = 2 };
    tr_insn insns[] = {long_transfer(core->hw, TR_MEM_INP),
                       long_transfer(core->hw, TR_MEM_OUT),
                       [WORK + 2] = long_transfer(core->hw, TR_MEM_WGT),
                       long_transfer(core->hw, TR_MEM_OUT),
                       {.opcode = TR_OP_GEMM, .pop_prev = 1}};
    tr_run_report report;
    for (uint32_t i = 0; i < RESETS; i++) {
        const uint32_t delay = tr_random_below(&core->check->random, LATEST);
        choose_work(core->hw, i, &insns[WORK]);
        insns[1].push_prev = insns[WORK].push_prev = insns[WORK].push_next = 1;
        TR_TRY(tr_bare_start(core, insns, TR_COUNT(insns), core->dram.size / 4, err));
        TR_TRY(pass_cycles(core, delay, err));
        TR_TRY(tr_vcr_soft_reset(&core->vcr, err));
        if (!tr_harness_bus_is_idle(core->harness))
            return TR_FAIL(err, TR_ERR_DEVICE,
                           "a soft reset %u cycles into a run leaves AXI transactions open", delay);
        TR_TRY(tr_bare_expect(core, TR_VCR_CONTROL, 0, "after a soft reset", err));
        TR_TRY_AT(expect_no_work(core, err), err, "a lone FINISH after a soft reset");
        if (i % (RESETS / 4) == RESETS / 4 - 1)
            TR_TRY_AT(tr_bare_run_stream(core, false, &report, err), err, "after a soft reset");
    }
    return TR_OK;
}

/* For this run the memory's upper half answers with errors. TR_MEM_COUNT stands for the fetch. */
static tr_status test_bus_error(tr_bare_core *core, tr_memory type, tr_error *err) {
    const uint64_t size = core->dram.size;
    const bool fetches = type == TR_MEM_COUNT;
    tr_insn insns[] = {long_transfer(core->hw, fetches ? TR_MEM_INP : type),
                       {.opcode = TR_OP_FINISH, .pop_prev = 1}};
    if (!fetches) insns[0].dram_base = (uint32_t)(size / 2 / tr_hw_element_bytes(core->hw, type));
    core->dram.size = size / 2;
    tr_status status =
        tr_bare_start(core, insns, TR_COUNT(insns), fetches ? size / 2 : size / 4, err);
    if (!status) status = await_end(core, err);
    core->dram.size = size;
    TR_TRY(status);
    return tr_bare_expect(core, TR_VCR_ERROR,
                          type == TR_MEM_OUT ? TR_VCR_WRITE_ERROR : TR_VCR_READ_ERROR,
                          "after an error answer from the memory", err);
}

tr_status tr_test_bus_errors(tr_bare_core *core, tr_error *err) {
    static const tr_memory types[] = {TR_MEM_INP, TR_MEM_OUT, TR_MEM_ACC, TR_MEM_COUNT};
    tr_run_report report;
    for (size_t i = 0; i < TR_COUNT(types); i++) {
        TR_TRY(test_bus_error(core, types[i], err));
        TR_TRY_AT(tr_bare_run_stream(core, false, &report, err), err, "after a bus error");
    }
    TR_TRY(test_bus_error(core, TR_MEM_OUT, err));
    TR_TRY(tr_vcr_soft_reset(&core->vcr, err));
    return tr_bare_expect(core, TR_VCR_ERROR, 0, "after a soft reset", err);
}
