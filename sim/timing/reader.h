/* One LOAD on its way through the read channel, burst by burst. */
#pragma once

#include "sim/timing/read_bus.h"

typedef struct {
    const tr_insn *insn;
    uint32_t log_bus_bytes, log_chunk_bytes, row;
    uint64_t address, row_end; /* What is left of the current row. */
    uint64_t asks;             /* From when the next burst wants a grant. */
    uint64_t fills;            /* From when the next chunk can be written. */
    uint64_t row_begun;
} tr_reader;

/** The address side starts in cycle `ask_start` and the data side in `fill_start`. Returns whether
 * there are bursts; if not, the load is already over. */
bool tr_reader_start(tr_reader *reader, const tr_hw *hw, const tr_insn *insn, uint64_t ask_start,
                     uint64_t fill_start);
/** Grants its bursts, the first in cycle `now`, for as long as they would be granted before cycle
 * `until`. Returns whether any remain. */
bool tr_reader_run(tr_reader *reader, const tr_hw *hw, tr_read_bus *bus, uint64_t now,
                   uint64_t until);

/** Once the load is over: the cycles in which its two sides retire. */
static inline uint64_t tr_reader_asked(const tr_reader *reader) {
    return reader->row_begun + 1;
}

static inline uint64_t tr_reader_filled(const tr_reader *reader) {
    return reader->fills - 1;
}
