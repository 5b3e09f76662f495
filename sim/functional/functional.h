/* The functional simulator: a stream's effect on memory, without its timing. */
#pragma once

#include "isa/stream.h"
#include "sim/dram.h"

typedef struct tr_functional tr_functional;

/** What a stream reads on chip without having written it is undefined. INP, WGT and ACC start full
 * of noise from `seed`. `kernel` may be NULL for the fastest. */
tr_status tr_functional_open(const tr_hw *hw, const char *kernel, uint64_t seed,
                             tr_functional **out, tr_error *err);
/** Runs `stream`, whose known memory must be all of `dram`. An illegal instruction, a bad index or
 * a deadlock is an error; races are the checker's to find. */
tr_status tr_functional_run(tr_functional *sim, const tr_stream *stream, tr_dram *dram,
                            tr_error *err);

/** Begins a run in which the caller executes the instructions one by one, in an order that their
 * tokens allow. The checker must have accepted the stream. Both arguments must outlive the run. */
tr_status tr_functional_begin(tr_functional *sim, const tr_stream *stream, tr_dram *dram,
                              tr_error *err);
tr_status tr_functional_execute(tr_functional *sim, const tr_insn *insn, tr_error *err);
/** Executes only step number `step` of a plain loop, and returns the ACC index that it wrote. */
uint32_t tr_functional_step(tr_functional *sim, const tr_insn *insn, uint64_t step);

/** What is on the chip during such a run. The pointers stay valid and follow it. */
typedef struct {
    const tr_uop *uops;
    const tr_insn *config;              /* The last CONFIG, or zeros. */
    const void *memories[TR_MEM_COUNT]; /* WGT, INP, ACC, OUT and the table, laid out as in DRAM. */
} tr_chip_view;

tr_chip_view tr_functional_view(const tr_functional *sim);

/** Accepts NULL. */
void tr_functional_close(tr_functional *sim);
