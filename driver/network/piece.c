#include "driver/network/piece.h"

#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "driver/compiler/quantized/emitter.h"
#include "driver/compiler/quantized/weights.h"
#include "driver/compiler/slice_part.h"
#include "driver/network/memory_plan.h"
#include "driver/network/on_chip.h"

typedef struct {
    const tr_graph *graph;
    const tr_dataflow *flow;
    const tr_hw *hw;
    uint64_t first_activation, end_activation; /* In elements. */
    tr_placement *placements;
    tr_error *err;
} compiler;

/* A layer's table follows its weights. */
static uint64_t constant_bytes(const tr_qshape *shape) {
    const uint64_t table = shape->layer.table ? tr_hw_depth(&shape->hw, TR_MEM_TABLE) : 0;
    return tr_tensor_aligned(&shape->hw, tr_qshape_weight_bytes(shape) + table);
}

static uint64_t address_of(const tr_dataflow *flow, uint32_t storage) {
    uint64_t offset = 0;
    const uint32_t root = tr_dataflow_root(flow, storage, &offset);
    return tr_dataflow_storage(flow, root)->address + offset;
}

static tr_status emit_layer(const compiler *self, uint32_t index, uint64_t weights,
                            tr_qemitter *emitter) {
    const tr_flow_layer *layer = tr_dataflow_layer(self->flow, index);
    const tr_placement *placement = &self->placements[index];
    const tr_qresidence *residence = &placement->residence;
    tr_qtiling tiling;
    TR_TRY(tr_qtiling_init(&tiling, &layer->shape, &placement->tile, residence, self->err));
    tr_qjob job = {.tiling = &tiling,
                   .tensors = tr_graph_node(self->graph, layer->node)->tensors,
                   .output = residence->output_on_chip ? placement->output
                                                       : address_of(self->flow, layer->output),
                   .weights = weights,
                   .table = weights + tr_qshape_weight_bytes(&layer->shape),
                   .first_free_inp = placement->first_free_inp};
    for (uint32_t input = 0; input < layer->shape.input_count; input++)
        job.inputs[input] = residence->input_on_chip[input]
                                ? placement->inputs[input]
                                : address_of(self->flow, layer->inputs[input]);
    emitter->queues.node = layer->node;
    return tr_qemitter_add(emitter, &job);
}

static tr_status emit_layers(const compiler *self, uint64_t weights, tr_qemitter *emitter) {
    TR_TRY(tr_qemitter_track(emitter, self->first_activation,
                             self->end_activation - self->first_activation, self->err));
    for (uint32_t index = 0; index < tr_dataflow_layer_count(self->flow); index++) {
        TR_TRY(emit_layer(self, index, weights, emitter));
        weights += constant_bytes(&tr_dataflow_layer(self->flow, index)->shape);
    }
    return TR_OK;
}

bool tr_insn_can_end_node(const tr_insn *insn) {
    return tr_insn_steps(insn) || insn->opcode == TR_OP_FINISH;
}

typedef struct {
    const tr_piece *piece;
    uint64_t *ends;
} node_timer;

static void note_end(void *context, const tr_timed_insn *timed) {
    const node_timer *self = context;
    const uint32_t node = TR_ITEMS(self->piece->insn_nodes, uint32_t)[timed->index];
    if (tr_insn_can_end_node(timed->insn)) self->ends[node - self->piece->first] = timed->end;
}

tr_status tr_piece_time_nodes(const tr_piece *piece, tr_times times, tr_buffer *node_ends,
                              tr_error *err) {
    const uint32_t count = piece->end - piece->first;
    const tr_stream stream = tr_program_stream(&piece->program);
    node_timer self = {piece, tr_buffer_extend(node_ends, count * sizeof *self.ends)};
    if (!self.ends) return TR_NO_MEMORY(err);
    uint64_t cycles;
    TR_TRY(tr_times_play(times, &stream, &(tr_timing_observer){note_end, &self}, &cycles, err));
    for (uint32_t node = 1; node < count; node++)
        self.ends[node] = TR_MAX(self.ends[node], self.ends[node - 1]);
    return TR_OK;
}

/* Fills the piece's program, and what describes its instructions, for the present placements. */
static tr_status make_stream(const compiler *self, tr_piece *piece) {
    tr_program *program = &piece->program;
    tr_builder builder;
    tr_qemitter emitter;
    tr_isa_init(&program->isa, self->hw);
    program->uop_address =
        tr_tensor_aligned(self->hw, self->end_activation * tr_hw_block(self->hw));
    tr_builder_init(&builder, program, false, tr_stream_room(self->hw, program->uop_address),
                    self->err);
    tr_status status = tr_qemitter_init(&emitter, &program->isa, self->err);
    if (!status) status = emit_layers(self, piece->address, &emitter);
    if (!status) status = tr_queues_merge(&emitter.queues, &builder, &piece->insn_nodes);
    tr_qemitter_free(&emitter);
    piece->end_address = tr_tensor_aligned(self->hw, program->uop_address + program->uops.size) +
                         tr_tensor_aligned(self->hw, program->insns.size);
    return status ? status
                  : tr_piece_time_nodes(piece, (tr_times){0}, &piece->node_ends, self->err);
}

/* The placements rest on guesses, so the timing model has the last word. */
static tr_status make_best_stream(const compiler *self, tr_piece *piece) {
    tr_piece other = *piece;
    tr_place_off_chip(self->flow, self->placements);
    TR_TRY(make_stream(self, piece));
    TR_TRY(tr_place_on_chip(self->flow, self->placements, self->err));
    bool differs = false;
    for (uint32_t index = 0; index < tr_dataflow_layer_count(self->flow); index++)
        differs |= self->placements[index].residence.output_on_chip;
    const tr_status status = differs ? make_stream(self, &other) : TR_ERR_ILLEGAL;
    if (!status && tr_piece_cycles(&other) < tr_piece_cycles(piece)) {
        const tr_piece slower = *piece;
        *piece = other;
        other = slower;
    }
    tr_piece_free(&other);
    return status == TR_ERR_ILLEGAL ? TR_OK : status;
}

static tr_status pack_constants(const compiler *self, tr_piece *piece) {
    int8_t *packed =
        tr_buffer_extend(&piece->constants,
                         (size_t)(self->first_activation * tr_hw_block(self->hw) - piece->address));
    if (!packed) return TR_NO_MEMORY(self->err);
    TR_EACH (const tr_flow_layer, layer, self->flow->layers) {
        const tr_tensor *tensors = tr_graph_node(self->graph, layer->node)->tensors;
        tr_qweights_pack(&layer->shape, tensors, packed);
        if (layer->shape.layer.table)
            memcpy(packed + tr_qshape_weight_bytes(&layer->shape), tensors[TR_Q_TABLE].data,
                   tr_tensor_bytes(&tensors[TR_Q_TABLE]));
        packed += constant_bytes(&layer->shape);
    }
    return TR_OK;
}

static tr_status list_tensors(const compiler *self, const tr_buffer *crossings,
                              tr_buffer *tensors) {
    TR_EACH (const tr_crossing, crossing, *crossings) {
        const tr_piece_tensor tensor = {
            crossing->value, address_of(self->flow, crossing->storage) * tr_hw_block(self->hw),
            tr_dataflow_storage(self->flow, crossing->storage)->format, crossing->fill};
        tr_buffer_append(tensors, &tensor, sizeof tensor);
    }
    return tr_buffer_status(tensors, self->err);
}

tr_status tr_piece_compile(const tr_graph *graph, tr_dataflow *flow, uint64_t address,
                           tr_piece *piece, tr_error *err) {
    compiler self = {graph, flow, &tr_dataflow_layer(flow, 0)->shape.hw, .err = err};
    const uint32_t block = tr_hw_block(self.hw);
    *piece = (tr_piece){.first = flow->first, .end = flow->end, .address = address};
    TR_EACH (const tr_flow_layer, layer, flow->layers)
        address += constant_bytes(&layer->shape);
    self.first_activation = address / block;
    TR_TRY(tr_memory_plan(flow, self.first_activation, &self.end_activation, err));
    if (tr_stream_room(self.hw, tr_mul(self.end_activation, block)) == 0)
        return TR_FAIL(err, TR_ERR_ILLEGAL, "its tensors do not fit the device's memory");
    self.placements = calloc(tr_dataflow_layer_count(flow), sizeof *self.placements);
    const tr_status status = self.placements ? make_best_stream(&self, piece) : TR_NO_MEMORY(err);
    free(self.placements);
    TR_TRY(status);
    TR_TRY(pack_constants(&self, piece));
    TR_TRY(list_tensors(&self, &flow->inputs, &piece->inputs));
    TR_TRY(list_tensors(&self, &flow->outputs, &piece->outputs));
    piece->copies = flow->copies;
    flow->copies = (tr_buffer){0};
    return TR_OK;
}

void tr_piece_free(tr_piece *piece) {
    tr_buffer_free(&piece->constants);
    tr_program_free(&piece->program);
    tr_buffer_free(&piece->inputs);
    tr_buffer_free(&piece->outputs);
    tr_buffer_free(&piece->copies);
    tr_buffer_free(&piece->insn_nodes);
    tr_buffer_free(&piece->node_ends);
}
