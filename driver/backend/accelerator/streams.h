/* What an operator provides to run on an accelerator, and the executor that all operators share. */
#pragma once

#include "driver/backend/lowering.h"
#include "driver/compiler/slice.h"
#include "sim/timing/causes.h"

/** `tensor` is an index into the operator's tensors. A packed tensor is in the device's layout. */
struct tr_stream_lowering {
    /** Describes the tensors as one part, whether or not they fit the device's memory. */
    tr_status (*whole)(const tr_task *task, tr_part *part, tr_error *err);
    /** Replaces what `slices` held. */
    tr_status (*compile)(const tr_task *task, const tr_config *config, tr_slices *slices,
                         tr_error *err);
    /** `packed` starts as zeros. A packed output is what a right run stores, padding included. */
    tr_status (*pack)(const tr_task *task, const tr_tensor *tensors, uint32_t tensor, void *packed,
                      tr_error *err);
    void (*unpack_output)(const tr_task *task, const void *packed, tr_tensor *output);
    /** For a tensor that is `scattered`: copies from the whole to the part if `gathering`, and else
     * back. NULL if parts are always contiguous. */
    void (*copy_part)(const tr_task *task, const tr_part *part, uint32_t tensor, const char *from,
                      char *to, bool gathering);
    /** For instructions that hold values from the inputs, such as zero points. `compile` then gives
     * a stream with the same cycles, but not the result. NULL if it needs no inputs. */
    tr_status (*compile_with)(const tr_task *task, const tr_config *config, const tr_tensor *inputs,
                              tr_slices *slices, tr_error *err);
    /** What packs the tensors for slices that say `other_layout`. May be NULL. */
    const tr_stream_lowering *other_layout;
};

/** Gets the bytes of the output part that slice `index` has just finished. */
struct tr_part_reader {
    tr_status (*read)(void *context, tr_port *port, const tr_slices *slices, size_t index,
                      char *bytes, tr_error *err);
    void *context;
};

extern const tr_executor tr_accelerator_executor;
/** Its `load`, except that it keeps the packed form of input i from the last load if `unchanged`
 * has bit i. */
tr_status tr_accelerator_reload(void *state, tr_port *port, const tr_task *task,
                                const tr_tensor *inputs, uint32_t unchanged, tr_error *err);

/** The lowering's `compile`, or the reason why the task has none. */
tr_status tr_accelerator_compile(const tr_task *task, const tr_config *config, tr_slices *slices,
                                 tr_error *err);
/** The same, for a stream that is going to run on these inputs. */
tr_status tr_accelerator_compile_with(const tr_task *task, const tr_config *config,
                                      const tr_tensor *inputs, tr_slices *slices, tr_error *err);
/** A lowering's `estimate`: it compiles the config, and asks the timing model. */
tr_status tr_accelerator_estimate(const tr_task *task, const tr_config *config, double *seconds,
                                  tr_error *err);
double tr_accelerator_seconds(const tr_hw *hw, uint64_t cycles);

/** Whole packed tensors on the host. Set `task`, and zero the rest. */
typedef struct {
    const tr_task *task;
    bool other_layout; /* As in the slices that are going to use them. */
    tr_buffer tensors[TR_MAX_TENSORS], scratch;
} tr_packed;

const tr_stream_lowering *tr_packed_streams(const tr_packed *packed);
/** Packs one of `tensors`, in place of what it held at that index. */
tr_status tr_packed_add(tr_packed *packed, const tr_tensor *tensors, uint32_t tensor,
                        tr_error *err);
/** Points `bytes` at what the part holds of a tensor. They last until the next call. */
tr_status tr_packed_part(tr_packed *packed, const tr_part *part, uint32_t tensor,
                         const char **bytes, tr_error *err);
void tr_packed_free(tr_packed *packed);

/** What the compiler makes of a config, without running it. */
typedef struct {
    uint64_t slices, insn_count;
    uint64_t code_bytes; /* Instructions and micro-ops. */
} tr_code_size;

tr_status tr_code_measure(const tr_task *task, const tr_config *config, tr_code_size *size,
                          tr_error *err);
/** Appends a line for each instruction. */
tr_status tr_code_list(const tr_task *task, const tr_config *config, tr_buffer *text,
                       tr_error *err);
/** By the timing model, over all slices. */
tr_status tr_code_explain(const tr_task *task, const tr_config *config, tr_causes *causes,
                          tr_error *err);
/** The same for a config that is compiled already. */
tr_status tr_code_explain_slices(const tr_slices *slices, tr_causes *causes, tr_error *err);
