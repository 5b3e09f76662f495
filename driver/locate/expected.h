/* What one instruction must write, beside what the RTL has written for it. An element is judged by
 * its last value, so a core may write in another order than ours, or keep its sums in registers. */
#pragma once

#include "base/map.h"
#include "driver/locate/finding.h"
#include "driver/locate/footprint.h"
#include "driver/port/port.h"

/** Start from {0}. */
typedef struct {
    const tr_isa *isa;
    tr_map elements[TR_PROBE_TARGETS]; /* By their indices. */
    uint64_t unwritten;                /* The bytes that it must still write. */
    bool is_plain_loop;
    tr_buffer steps; /* A plain loop's first writes of ACC, in their order. */
} tr_expected;

typedef struct {
    tr_finding_kind kind; /* TR_FOUND_NOTHING, or a wrong, missing or extra write. */
    uint64_t cycle;
    tr_place place;
    int64_t got, wanted;
} tr_write_fault;

/** Executes the reference's next instruction. `scratch` may be used again afterwards. */
tr_status tr_expected_make(tr_expected *expected, tr_reference *reference, tr_footprint *scratch,
                           tr_error *err);
/** Returns an extra write, if it is one. With `expected` NULL, every write is. */
tr_write_fault tr_expected_note(tr_expected *expected, const tr_hw *hw,
                                const tr_probe_write *write);
/** The earliest wrong value, or else the first missing one, which has no cycle. */
tr_write_fault tr_expected_judge(const tr_expected *expected);
/** The first value that has not been written. With a port, it is also one that a store has sent but
 * that the device's memory does not hold yet. */
tr_write_fault tr_expected_find_missing(const tr_expected *expected, tr_port *port);
/** For a plain loop, which the reference is about to execute: steps through it, and moves a wrong
 * value back to the first wrong step. The reference must then seek back before any other use. */
void tr_expected_find_step(const tr_expected *expected, tr_reference *reference,
                           tr_write_fault *fault);
void tr_expected_free(tr_expected *expected);
