/* Runs streams through VTA's "VCR" register map and our registers above it, over any bus. */
#pragma once

#include "driver/port/port.h"
#include "sim/verilator/harness.h"

enum {
    TR_VCR_CONTROL = 0x00,
    TR_VCR_CYCLES = 0x04,
    TR_VCR_INSN_COUNT = 0x08,
    TR_VCR_INSN_ADDRESS = 0x0C,
    TR_VCR_BASES = 0x10, /* UOP, INP, WGT, ACC, OUT. */
    TR_VCR_STEPS = 0x24,
    TR_VCR_IDENTITY = 0x40,
    TR_VCR_GEOMETRY = 0x44,
    TR_VCR_BUFFERS = 0x48,
    TR_VCR_CAPABILITIES = 0x4C,
    TR_VCR_ERROR = 0x50,
    TR_VCR_ERROR_INSN = 0x54,
    TR_VCR_SOFT_RESET = 0x58,
    TR_VCR_COUNTERS = 0x60,
};

enum { TR_VCR_LAUNCH = 1, TR_VCR_FINISHED = 2 };
/** What TR_VCR_ERROR reads. */
enum {
    TR_VCR_BAD_OPCODE = 1,
    TR_VCR_BAD_MEMORY_TYPE,
    TR_VCR_BAD_ALU_OPCODE,
    TR_VCR_BAD_TOKEN_FLAG,
    TR_VCR_PADDED_STORE,
    TR_VCR_TOO_LARGE,
    TR_VCR_READ_ERROR,
    TR_VCR_WRITE_ERROR,
};
/** A run waits at least this long between two calls of its poller. */
enum { TR_VCR_POLL_CYCLES = 256 };
/** What TR_VCR_IDENTITY reads on our core. */
enum { TR_VCR_OUR_IDENTITY = 0x54520001 };

typedef struct {
    tr_status (*write)(void *bus, uint32_t offset, uint32_t value, tr_error *err);
    tr_status (*read)(void *bus, uint32_t offset, uint32_t *value, tr_error *err);
    /** Lets at least this many of the core's cycles pass. */
    tr_status (*wait)(void *bus, uint32_t cycles, tr_error *err);
    void *bus;
    const volatile sig_atomic_t *interrupted; /* Once set, a run is given up. May be NULL. */
    tr_poller poller;
} tr_vcr;

tr_vcr tr_vcr_on_harness(tr_harness *harness);
/** Fails unless the identity registers describe `hw`. */
tr_status tr_vcr_check_identity(const tr_vcr *vcr, const tr_hw *hw, tr_error *err);
tr_status tr_vcr_run(const tr_vcr *vcr, const tr_hw *hw, const tr_launch *launch,
                     tr_run_report *report, tr_error *err);
/** The last two steps of tr_vcr_run. */
tr_status tr_vcr_check_error(const tr_vcr *vcr, tr_error *err);
tr_status tr_vcr_read_counters(const tr_vcr *vcr, const tr_hw *hw, tr_run_report *report,
                               tr_error *err);
/** Fails as a run does that ends with this error code at instruction `index`. */
tr_status tr_vcr_describe_error(uint32_t code, uint32_t index, tr_error *err);
tr_status tr_vcr_soft_reset(const tr_vcr *vcr, tr_error *err);
