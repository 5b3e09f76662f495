#include "driver/port/vcr.h"

#include <inttypes.h>

enum { RESET_POLLS = 1 << 14 };

/* Bits 3 to 6 of the capabilities are 0 without a rescale unit, and else 1 + log2 of its lanes. */
static uint32_t rescale_code(const tr_hw *hw) {
    return (uint32_t)__builtin_ffs((int)tr_hw_rescale_lanes(hw));
}

tr_status tr_vcr_check_identity(const tr_vcr *vcr, const tr_hw *hw, tr_error *err) {
    const struct {
        const char *name;
        uint32_t offset, value;
    } expected[] = {
        {"identity", TR_VCR_IDENTITY, TR_VCR_OUR_IDENTITY},
        {"geometry", TR_VCR_GEOMETRY,
         hw->log_batch | hw->log_block << 8 | hw->log_bus_bits << 16 | hw->log_memory_bytes << 24},
        {"buffers", TR_VCR_BUFFERS,
         hw->log_uop_bytes | hw->log_inp_bytes << 8 | hw->log_wgt_bytes << 16 |
             hw->log_acc_bytes << 24},
        {"capabilities", TR_VCR_CAPABILITIES,
         hw->mul | hw->extensions << 1 | hw->stall_counters << 2 | rescale_code(hw) << 3 |
             (uint32_t)__builtin_ctz(tr_hw_alu_lanes(hw)) << 7 |
             (uint32_t)__builtin_ctz(hw->queue_depth) << 12 | hw->token_bits << 16 |
             (uint32_t)tr_hw_alu_scales(hw) << 23 | hw->outstanding_reads << 24}};
    for (size_t i = 0; i < TR_COUNT(expected); i++) {
        uint32_t value;
        TR_TRY(vcr->read(vcr->bus, expected[i].offset, &value, err));
        if (value != expected[i].value)
            return TR_FAIL(
                err, TR_ERR_DEVICE,
                "the core's %s register reads 0x%08x, but the hardware config needs 0x%08x",
                expected[i].name, value, expected[i].value);
    }
    return TR_OK;
}

tr_status tr_vcr_describe_error(uint32_t code, uint32_t index, tr_error *err) {
    static const char *const causes[] = {"an unknown error",
                                         "an illegal opcode",
                                         "an illegal memory_type",
                                         "an illegal alu_opcode",
                                         "a token flag for a stage that does not exist",
                                         "a padded store",
                                         "a transfer larger than its memory",
                                         "an error answer to a read",
                                         "an error answer to a write"};
    if (code >= TR_VCR_READ_ERROR)
        return TR_FAIL(err, TR_ERR_DEVICE, "the core stopped on %s",
                       causes[code < TR_COUNT(causes) ? code : 0]);
    return TR_FAIL(err, TR_ERR_DEVICE, "the core stopped at instruction %u: %s", index,
                   causes[code]);
}

tr_status tr_vcr_check_error(const tr_vcr *vcr, tr_error *err) {
    uint32_t code, index = 0;
    TR_TRY(vcr->read(vcr->bus, TR_VCR_ERROR, &code, err));
    if (code == 0) return TR_OK;
    if (code < TR_VCR_READ_ERROR) TR_TRY(vcr->read(vcr->bus, TR_VCR_ERROR_INSN, &index, err));
    return tr_vcr_describe_error(code, index, err);
}

static tr_status wait_for_finish(const tr_vcr *vcr, uint64_t limit, uint64_t *cycles,
                                 tr_error *err) {
    *cycles = 0;
    for (uint64_t waited = 0; waited <= limit; waited += TR_VCR_POLL_CYCLES) {
        uint32_t control, count;
        if (tr_poll_interrupt(vcr->poller, vcr->interrupted))
            return TR_FAIL(err, TR_ERR_INTERRUPTED, "interrupted");
        TR_TRY(vcr->wait(vcr->bus, TR_VCR_POLL_CYCLES, err));
        TR_TRY(vcr->read(vcr->bus, TR_VCR_CONTROL, &control, err));
        TR_TRY(vcr->read(vcr->bus, TR_VCR_CYCLES, &count, err));
        *cycles += (uint32_t)(count - (uint32_t)*cycles); /* The counter wraps at 32 bits. */
        if (control & TR_VCR_FINISHED) return tr_vcr_check_error(vcr, err);
    }
    return TR_FAIL(err, TR_ERR_TIMEOUT, "the core hung: no FINISH after %" PRIu64 " cycles", limit);
}

tr_status tr_vcr_run(const tr_vcr *vcr, const tr_hw *hw, const tr_launch *launch,
                     tr_run_report *report, tr_error *err) {
    TR_TRY(vcr->write(vcr->bus, TR_VCR_INSN_COUNT, launch->insn_count, err));
    TR_TRY(vcr->write(vcr->bus, TR_VCR_INSN_ADDRESS, (uint32_t)launch->insn_address, err));
    TR_TRY(vcr->write(vcr->bus, TR_VCR_CONTROL, TR_VCR_LAUNCH, err));
    TR_TRY(wait_for_finish(vcr, launch->cycle_limit, &report->cycles, err));
    return tr_vcr_read_counters(vcr, hw, report, err);
}

tr_status tr_vcr_read_counters(const tr_vcr *vcr, const tr_hw *hw, tr_run_report *report,
                               tr_error *err) {
    report->has_counters = hw->stall_counters && report->cycles <= UINT32_MAX;
    for (uint32_t counter = 0; report->has_counters && counter < TR_COUNTER_COUNT; counter++) {
        uint32_t value;
        TR_TRY(vcr->read(vcr->bus, TR_VCR_COUNTERS + 4 * counter, &value, err));
        report->counters[counter] = value;
    }
    return TR_OK;
}

tr_status tr_vcr_soft_reset(const tr_vcr *vcr, tr_error *err) {
    TR_TRY(vcr->write(vcr->bus, TR_VCR_SOFT_RESET, 1, err));
    for (uint32_t poll = 0; poll < RESET_POLLS; poll++) {
        uint32_t busy;
        TR_TRY(vcr->read(vcr->bus, TR_VCR_SOFT_RESET, &busy, err));
        if (!busy) return TR_OK;
        TR_TRY(vcr->wait(vcr->bus, 16, err));
    }
    return TR_FAIL(err, TR_ERR_DEVICE, "the core does not come out of its soft reset");
}
