/* The stage that checks the registers against docs/hardware.md. */
#include "base/arith.h"
#include "tuner/verify/bare_core.h"

enum {
    REGISTER_COUNT = 64,
    FIRST_FREE_OFFSET = 0x80, /* From here on, a user's core may have registers of its own. */
    PAGE_MASK = 4095,
    STALL_PERCENT = 30,
};

/* The bits that a register keeps of what is written to it. */
static uint32_t writable_bits(const tr_hw *hw, uint32_t offset) {
    const uint32_t address = (uint32_t)(tr_hw_memory_bytes(hw) - 1);
    if (offset == TR_VCR_INSN_COUNT) return address / TR_INSN_BYTES;
    if (offset == TR_VCR_INSN_ADDRESS) return address & ~(TR_INSN_BYTES - 1U);
    return offset >= TR_VCR_BASES && offset < TR_VCR_STEPS ? address & ~(uint32_t)PAGE_MASK : 0;
}

static tr_status expect_all(tr_bare_core *core, const uint32_t *values, const char *when,
                            tr_error *err) {
    TR_TRY(tr_vcr_check_identity(&core->vcr, core->hw, err));
    for (uint32_t offset = 0; offset < FIRST_FREE_OFFSET; offset += 4)
        if (offset < TR_VCR_IDENTITY || offset > TR_VCR_CAPABILITIES)
            TR_TRY(tr_bare_expect(core, offset, values[offset / 4], when, err));
    return TR_OK;
}

/* The first reset meets noise, and the second a core that is at work with every register set. */
static tr_status test_reset(tr_bare_core *core, tr_error *err) {
    static const uint32_t zeros[REGISTER_COUNT];
    tr_run_report report;
    TR_TRY(expect_all(core, zeros, "after the first reset", err));
    TR_TRY(tr_bare_run_stream(core, false, &report, err));
    TR_TRY(tr_harness_write(core->harness, TR_VCR_CONTROL, TR_VCR_LAUNCH, err));
    for (uint32_t offset = TR_VCR_INSN_COUNT; offset < TR_VCR_STEPS; offset += 4)
        TR_TRY(tr_harness_write(core->harness, offset, UINT32_MAX, err));
    TR_TRY(tr_harness_reset(core->harness, err));
    TR_TRY(expect_all(core, zeros, "after a reset", err));
    return tr_bare_run_stream(core, false, &report, err);
}

static tr_status test_writes(tr_bare_core *core, tr_error *err) {
    uint32_t values[REGISTER_COUNT] = {0};
    for (uint32_t offset = 0; offset < 4 * REGISTER_COUNT; offset += 4) {
        const uint32_t drawn = (uint32_t)tr_random_next(&core->check->random);
        const bool is_command = offset == TR_VCR_CONTROL || offset == TR_VCR_SOFT_RESET;
        const uint32_t both[] = {drawn, ~drawn};
        for (size_t i = 0; i < TR_COUNT(both); i++) {
            TR_TRY(
                tr_harness_write(core->harness, offset, is_command ? both[i] & ~1U : both[i], err));
            values[offset / 4] = both[i] & writable_bits(core->hw, offset);
            TR_TRY_AT(expect_all(core, values, "afterwards", err), err,
                      "writing 0x%08x to register 0x%02x", both[i], offset);
        }
    }
    for (uint32_t offset = 0; offset < FIRST_FREE_OFFSET; offset += 4) {
        uint32_t low, high;
        TR_TRY(tr_harness_read(core->harness, offset, &low, err));
        TR_TRY(tr_harness_read(core->harness, FIRST_FREE_OFFSET + offset, &high, err));
        if (low && high == low)
            return TR_FAIL(err, TR_ERR_MISMATCH, "register 0x%02x also answers at 0x%02x", offset,
                           FIRST_FREE_OFFSET + offset);
    }
    return TR_OK;
}

static tr_status test_bases(tr_bare_core *core, tr_error *err) {
    enum { STREAMS = 12 };
    tr_run_report report;
    for (uint32_t i = 0; i < STREAMS; i++)
        TR_TRY(tr_bare_run_stream(core, true, &report, err));
    return TR_OK;
}

static const struct {
    const char *name;
    uint32_t stall_percent;
    tr_status (*run)(tr_bare_core *core, tr_error *err);
} tests[] = {{"identity and reset", 0, test_reset},
             {"writing every register", 0, test_writes},
             {"counters", 0, tr_test_counters},
             {"base addresses", 0, test_bases},
             {"soft reset", STALL_PERCENT, tr_test_soft_reset},
             {"bus errors", STALL_PERCENT, tr_test_bus_errors}};

/* A board's host can only read the registers, and the port checks the identity as it opens. */
static tr_status plan(const tr_verify_setting *setting, uint32_t *count, tr_error *err) {
    *count = tr_verify_is_on(setting, &tr_port_rtl) ? TR_COUNT(tests) : 1;
    if (tr_verify_is_on(setting, &tr_port_sim))
        return TR_FAIL(err, TR_ERR_ILLEGAL, "sim has no registers");
    if (setting->spec.portable)
        return TR_FAIL(err, TR_ERR_ILLEGAL, "upstream's designs have other registers");
    return TR_OK;
}

static tr_status run(tr_check *check, tr_error *err) {
    if (check->driver != &tr_port_rtl) {
        tr_check_name(check, "identity");
        return tr_check_reopen(check, &check->setting->spec, err);
    }
    tr_bare_core core;
    tr_check_name(check, "%s", tests[check->index].name);
    tr_status status = tr_bare_open(&core, check, tests[check->index].stall_percent, err);
    if (!status) status = tests[check->index].run(&core, err);
    if (status == TR_ERR_DEVICE && core.harness) tr_bare_blame_bus(&core, err->text);
    tr_bare_close(&core);
    return status;
}

const tr_verify_stage tr_stage_registers = {"registers", "checks", true, plan, run};
