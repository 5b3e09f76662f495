/* A Verilated core without a port, for the checks that need its registers and its clock. Only for
 * this folder. */
#pragma once

#include "driver/port/vcr.h"
#include "tuner/verify/check.h"

typedef struct {
    tr_check *check;
    const tr_hw *hw;
    tr_device_spec spec; /* For a search after a failure. */
    tr_dram dram;
    tr_harness *harness;
    tr_vcr vcr;
    uint64_t insn_address, bases[TR_MEM_COUNT]; /* These three are of the last launch. */
    uint32_t insn_count;
} tr_bare_core;

/** Call tr_bare_close whatever it returns. */
tr_status tr_bare_open(tr_bare_core *core, tr_check *check, uint32_t stall_percent, tr_error *err);
void tr_bare_close(tr_bare_core *core);
/** TR_ERR_MISMATCH unless the register reads `wanted`. `when` completes the message. */
tr_status tr_bare_expect(tr_bare_core *core, uint32_t offset, uint32_t wanted, const char *when,
                         tr_error *err);
/** Writes the instructions to `address`, and launches them without waiting. */
tr_status tr_bare_start(tr_bare_core *core, const tr_insn *insns, uint32_t count, uint64_t address,
                        tr_error *err);
/** Runs a short random stream at a random address, and compares its result. With `moves_bases`,
 * each base register gets a value of its own for that run. */
tr_status tr_bare_run_stream(tr_bare_core *core, bool moves_bases, tr_run_report *report,
                             tr_error *err);

/** From blame_bus.c. If `message` is about AXI, it names the instruction whose burst is at fault.
 */
void tr_bare_blame_bus(tr_bare_core *core, const char *message);

/* From run_control.c. */
tr_status tr_test_counters(tr_bare_core *core, tr_error *err);
tr_status tr_test_soft_reset(tr_bare_core *core, tr_error *err);
tr_status tr_test_bus_errors(tr_bare_core *core, tr_error *err);
