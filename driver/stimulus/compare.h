/* Runs a generated case on the functional simulator and on a device, and compares the two. */
#pragma once

#include "driver/port/port.h"
#include "isa/case.h"

/** Sets the memory that no instruction loads to one value. A slow link need not send that. */
tr_status tr_case_blank_unread(tr_case *made, tr_error *err);
/** Checks the stream, and sets the case's result to the functional simulator's. */
tr_status tr_case_simulate(tr_case *made, tr_error *err);
/** Gives the instructions for an image at `origin`, a multiple of tr_stimulus_alignment. `bases`
 * has the base register of each memory type, none above `origin`, or is NULL for zeros. */
tr_status tr_case_move(const tr_case *moved, uint64_t origin, const uint64_t *bases,
                       tr_buffer *insns, tr_error *err);
/** Runs a case that has a result, with its image at `origin`. TR_ERR_MISMATCH names the first wrong
 * byte. `predicted` gets the timing model's cycles. A core that takes many times as long as those
 * counts as hung. */
tr_status tr_case_try(tr_port *port, const tr_case *made, uint64_t origin, tr_run_report *report,
                      uint64_t *predicted, tr_error *err);
