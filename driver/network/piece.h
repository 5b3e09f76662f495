/* A piece is a range of a network's nodes, compiled into one stream. It is plain data, and running
 * it needs neither the graph nor the compiler.
 *
 * In the device's memory it has its constants, then its activations, and then its stream. */
#pragma once

#include "driver/compiler/builder.h"
#include "driver/network/dataflow.h"
#include "sim/timing/recording.h"

/** A value that the host writes before the launch, or reads after it. */
typedef struct {
    uint32_t value;
    uint64_t address;
    tr_qformat format;
    int8_t fill;
} tr_piece_tensor;

/** Start from {0}. */
typedef struct {
    uint32_t first, end; /* Its nodes. */
    uint64_t address, end_address;
    tr_buffer constants;
    tr_program program;
    tr_buffer inputs, outputs; /* Of tr_piece_tensor. */
    tr_buffer copies;          /* Of tr_value_copy. */
    tr_buffer insn_nodes;      /* Of uint32_t: each instruction's node. */
    /* Of uint64_t: for each node, the cycle by which the timing model expects it to be done. */
    tr_buffer node_ends;
} tr_piece;

/** The flow must have a layer. TR_ERR_ILLEGAL if the piece does not fit the memory above `address`.
 * Call tr_piece_free in any case. */
tr_status tr_piece_compile(const tr_graph *graph, tr_dataflow *flow, uint64_t address,
                           tr_piece *piece, tr_error *err);
void tr_piece_free(tr_piece *piece);

/** Loads and stores overlap other nodes, so a node is done when its last loop or FINISH is. */
bool tr_insn_can_end_node(const tr_insn *insn);
/** Fills the empty `node_ends` like the piece's own, from times that fit its stream. */
tr_status tr_piece_time_nodes(const tr_piece *piece, tr_times times, tr_buffer *node_ends,
                              tr_error *err);

/** By the timing model. */
static inline uint64_t tr_piece_cycles(const tr_piece *piece) {
    return TR_ITEMS(piece->node_ends, const uint64_t)[piece->end - piece->first - 1];
}

static inline uint64_t tr_piece_tensor_bytes(const tr_piece_tensor *tensor) {
    return tr_qformat_elements(&tensor->format) * tensor->format.block;
}
