/* One STORE on its way into a shared memory, burst by burst. It mirrors tr_store.sv. */
#pragma once

#include "sim/timing/read_bus.h"

typedef struct {
    const tr_insn *insn;
    uint32_t row;
    uint64_t address; /* Of the next burst. */
    uint64_t asks;    /* From when the next burst is offered. */
    uint64_t sent;    /* When the data of the bursts so far can have left the core. */
} tr_writer;

/** The store starts in cycle `now`, and must not be empty. */
tr_writer tr_writer_start(const tr_hw *hw, const tr_insn *insn, uint64_t now);
/** Writes the bursts that can begin up to cycle `until`. Returns whether any remain; if none does,
 * the store retires in cycle `asks`. */
bool tr_writer_run(tr_writer *writer, const tr_hw *hw, tr_shared_memory *memory, uint64_t until);
