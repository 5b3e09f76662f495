/* Writes a stream that is legal by construction. It gives each transfer memory of its own, loads
 * what an instruction is about to read, and adds the tokens. Only for this folder. */
#pragma once

#include "driver/compiler/builder.h"
#include "driver/stimulus/values.h"

typedef struct {
    tr_mark marks[2]; /* Its last use by the load or store stage, and by the compute stage. */
    bool is_set;
} tr_element;

/** Consecutive elements of a buffer. */
typedef struct {
    uint32_t first, count;
} tr_range;

enum { TR_WRITER_DEPTH = 1 << 16 /* A transfer cannot address more elements. */ };

typedef struct {
    const tr_hw *hw;
    tr_values values;
    tr_program program;
    tr_builder builder; /* Its status is the writer's. */
    tr_buffer image;
    uint64_t room;
    uint64_t cycles; /* A rough count of those that the stream takes so far. */
    tr_element elements[TR_MEM_OUT + 1][TR_WRITER_DEPTH], inp_port;
    /* The elements that each operand of the next loop uses. */
    bool selected[TR_OPERAND_COUNT][TR_WRITER_DEPTH];
    bool is_in_mode, has_table;
    tr_insn last_store;
} tr_writer;

/** The part of a buffer that transfers can reach. */
uint32_t tr_writer_depth(const tr_writer *self, tr_memory memory);
/** The most bytes that one operand or transfer may take, so that many fit the room. */
uint64_t tr_writer_allowance(const tr_writer *self);
/** Appends noise to the image, and returns its address, a multiple of `alignment`. */
uint64_t tr_writer_allocate(tr_writer *self, uint64_t size, uint32_t alignment);
/** Does nothing if the image could not grow that far. */
void tr_writer_put(tr_writer *self, uint64_t address, const void *bytes, size_t size);

/** The next instruction, which runs in `stage`, uses this element. */
void tr_writer_touch(tr_writer *self, tr_stage stage, tr_memory memory, uint32_t index);
void tr_writer_emit(tr_writer *self, tr_stage stage, tr_insn insn);

tr_insn tr_writer_row(tr_memory type, tr_range range);
/** Emits a transfer that has its `dram_base`. */
void tr_writer_transfer_at(tr_writer *self, tr_insn insn);
/** Emits a transfer to or from new memory, with new data. Returns its address. */
uint64_t tr_writer_transfer(tr_writer *self, tr_insn insn);
/** Loads micro-ops to a random place, and sets the loop's range of them. */
void tr_writer_load_uops(tr_writer *self, tr_insn *loop, const tr_uop *uops, uint32_t count);

void tr_writer_select(tr_writer *self, tr_operand operand, tr_range range);
void tr_writer_select_none(tr_writer *self);
/** Moves `run`, which starts as {0}, to the next run of selected elements. False after the last. */
bool tr_writer_next_run(const tr_writer *self, tr_operand operand, tr_range *run);
bool tr_writer_can_afford(const tr_writer *self, tr_operand operand, tr_memory memory);
/** Loads the selected elements that were never written, or with `afresh` all of them. */
void tr_writer_supply(tr_writer *self, tr_operand operand, tr_memory memory, bool afresh);
/** tr_writer_touch for the compute stage and each selected element. */
void tr_writer_touch_selected(tr_writer *self, tr_operand operand, tr_memory memory);

/* From plain_loops.c. */

/** Selects the operands of a loop that is in no quantised mode. */
void tr_writer_select_loop(tr_writer *self, const tr_insn *insn, const tr_uop *uops,
                           uint32_t count);
/** Emits such a loop after the loads that it needs. Its destinations stay selected. */
void tr_writer_loop(tr_writer *self, tr_insn insn, const tr_uop *uops, uint32_t count, bool afresh);
/** Makes the elements that TR_DST has selected in `memory` show in DRAM. Of many separate runs it
 * takes a sample. This changes ACC and the selection. */
void tr_writer_reveal(tr_writer *self, tr_memory memory);
void tr_writer_reveal_range(tr_writer *self, tr_memory memory, tr_range range);

/* From shapes.c. */

enum { TR_SHAPE_UOPS = 40 };

typedef struct {
    tr_insn insn;
    tr_uop uops[TR_SHAPE_UOPS];
    uint32_t count;
} tr_loop_shape;

/** Draws the counts of a loop. A `dense` one is a single pass over consecutive elements. */
void tr_shape_draw_counts(tr_writer *self, tr_loop_shape *loop, uint32_t most_uops, bool dense);
/** Draws an operand's factors and indices within `depth`. Returns a lower bound of the indices. */
uint32_t tr_shape_draw_operand(tr_writer *self, tr_loop_shape *loop, tr_operand operand,
                               uint32_t depth, bool dense);

/* Each of these adds some instructions, and the stores that show their effect. */

void tr_writer_add_plain_loop(tr_writer *self, bool dense);
/** Only for hardware with the rescale unit. */
void tr_writer_add_mode_loop(tr_writer *self, bool dense);
void tr_writer_add_transfer(tr_writer *self);
void tr_writer_add_empty(tr_writer *self);
void tr_writer_add_crossings(tr_writer *self, uint32_t middle);
void tr_writer_add_strides(tr_writer *self);
void tr_writer_add_whole_buffer(tr_writer *self, tr_memory memory);
void tr_writer_add_long_loops(tr_writer *self);
void tr_writer_add_full_queues(tr_writer *self);
void tr_writer_add_many_tokens(tr_writer *self);
