/* Steps the functional simulator through a case, so that its state between any two instructions can
 * be read. */
#pragma once

#include "isa/case.h"
#include "sim/functional/functional.h"
#include "sim/verilator/probes.h"

/** The instructions run in one order that their tokens allow, and a *position* counts in that
 * order. Start from {0}, and do not move it once it is open. */
typedef struct {
    const tr_case *of;
    const tr_hw *hw;
    tr_stream stream;
    tr_buffer order;   /* Of uint32_t: the index of the instruction at each position. */
    uint32_t position; /* So many have been executed. */
    tr_buffer image;
    tr_dram dram;
    tr_functional *sim;
    tr_chip_view chip;
    tr_buffer parameters; /* The elements of WGT that the last CONFIG read, as they were then. */
} tr_reference;

/** The checker must have accepted the case. Call tr_reference_close whatever it returns. */
tr_status tr_reference_open(tr_reference *reference, const tr_case *of, tr_error *err);
/** Executes the instructions before `position`. To go back, it starts again. */
tr_status tr_reference_seek(tr_reference *reference, uint32_t position, tr_error *err);
uint32_t tr_reference_index(const tr_reference *reference, uint32_t position);
uint32_t tr_reference_position(const tr_reference *reference, uint32_t index);
tr_insn tr_reference_insn(const tr_reference *reference, uint32_t position);
/** Copies an element's present contents. In DRAM, an element is as large as one of OUT. */
void tr_reference_read(const tr_reference *reference, tr_probe_target target, uint64_t index,
                       uint8_t *bytes);
void tr_reference_close(tr_reference *reference);

uint32_t tr_target_element_bytes(const tr_hw *hw, tr_probe_target target);
/** The memory_type of a load that fills `target`, which is one of the buffers or the table. */
tr_memory tr_target_memory(tr_probe_target target);
