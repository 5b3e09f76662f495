/* The state of an import, and what it knows about each of the model's tensors.
 *
 * Reshapes, transposes, conversions and functions of one value add no node by themselves. They only
 * change a tensor's description, and nodes are added when an operator needs the data. That is how
 * the model's NCHW becomes NHWC, and how a DequantizeLinear, an operator and a QuantizeLinear
 * become one layer. */
#pragma once

#include "base/map.h"
#include "driver/graph/builder/builder.h"
#include "driver/graph/onnx/message.h"

/** The element types that can be read, by ONNX's numbers. */
enum {
    TR_ONNX_FLOAT = 1,
    TR_ONNX_UINT8 = 2,
    TR_ONNX_INT8 = 3,
    TR_ONNX_INT32 = 6,
    TR_ONNX_INT64 = 7
};

#define TR_ONNX_ANY_AXIS UINT32_MAX
#define TR_ONNX_RECIPE "examples/quantize_onnx.py (see docs/networks.md)"

typedef struct {
    uint32_t size, stride;
} tr_onnx_loop;

/** Nested loops, outermost first, that visit a value's bytes in the model's order. With fewer than
 * two loops, that is the order in which they are stored. */
typedef struct {
    uint32_t count;
    tr_onnx_loop loops[TR_MAX_VALUE_RANK];
} tr_onnx_view;

typedef struct {
    tr_tensor shape; /* The model's. It has no type or data. */
    bool is_real;    /* The model sees float32, and not the integers that are stored. */
    /* Of an activation, and of a real constant that has one scale. */
    tr_quantization quantization;

    /* A constant. Its arrays are little-endian and need no alignment. */
    const uint8_t *data; /* NULL for an activation. */
    int32_t type;
    const uint8_t *scales, *zero_points; /* If it is dequantised. The second may still be NULL. */
    uint32_t scale_count, scale_axis;

    /* An activation. */
    uint32_t value; /* In the graph. The view ignores its shape. */
    tr_onnx_view view;
    uint32_t table;    /* If not 0, the number of a tr_onnx_table that is still to be applied. */
    uint32_t target;   /* If not 0, one more than the index of the QuantizeLinear that follows. */
    bool is_at_target; /* The model has float32 here, but it is already rounded for the target. */
} tr_onnx_tensor;

/** What is known under a name. The survey sets the first fields, and the import the last two. */
typedef struct {
    const Onnx__TensorProto *initializer;
    bool is_constant, is_dequantized, has_reader, has_own_target;
    bool needs_shapes; /* A constant that follows from an activation's shape. */
    uint32_t target;
    bool is_ready;
    tr_onnx_tensor tensor;
} tr_onnx_slot;

typedef struct {
    const Onnx__GraphProto *model;
    const char *folder;
    int64_t opset;
    tr_graph_builder builder;
    tr_error *err;
    tr_map slots;       /* By name. */
    tr_map transposes;  /* The values that were made for a view, by value, view and shape. */
    tr_buffer tables;   /* Of tr_onnx_table. */
    tr_graph constants; /* Owns the constants that were converted, computed or read from files. */
    uint64_t external_bytes;
    uint32_t *parts;       /* For each operator, how many nodes are named after it. */
    uint32_t extra_number; /* The next transpose's. These start after the last operator's. */
    bool *has_scale;       /* For each input of the graph: an operator has given its scale. */

    /* The present operator. Its operands are dequantised if its inputs include scales. */
    const Onnx__NodeProto *node;
    tr_buffer operands; /* Of tr_onnx_tensor. One that is left out has a `type` of -1. */
    bool has_result;    /* Whether it is known how its result is quantised. */
    tr_quantization result;
} tr_onnx_importer;

/** A short list of integers: a shape, axes, pads or sizes. */
typedef struct {
    uint32_t count;
    int64_t at[64];
} tr_onnx_integers;

#define TR_ONNX_FAIL(importer, ...) TR_FAIL((importer)->err, TR_ERR_INPUT, __VA_ARGS__)

/** NULL if the survey has not seen the name. */
tr_onnx_slot *tr_onnx_slot_of(const tr_onnx_importer *importer, const char *name);
/** The tensor of that name. An initializer is read on its first use. */
tr_status tr_onnx_find(tr_onnx_importer *importer, const char *name, tr_onnx_tensor *tensor);
/** Names the nodes that follow after the operator `number`. */
void tr_onnx_begin(tr_onnx_importer *importer, const char *op, uint32_t number);

/** NULL if the operator leaves the operand out. */
tr_onnx_tensor *tr_onnx_optional(const tr_onnx_importer *importer, uint32_t operand);
tr_status tr_onnx_operand(tr_onnx_importer *importer, uint32_t operand, tr_onnx_tensor *tensor);
/** How the operator's result is quantised. It fails if the model leaves the result in float32. */
tr_status tr_onnx_result(tr_onnx_importer *importer, tr_quantization *quantization);
tr_status tr_onnx_set_output(tr_onnx_importer *importer, size_t output,
                             const tr_onnx_tensor *tensor);

/** NULL if the operator has no such attribute. */
const Onnx__AttributeProto *tr_onnx_attribute(const tr_onnx_importer *importer, const char *name);
int64_t tr_onnx_integer(const tr_onnx_importer *importer, const char *name, int64_t absent);
float tr_onnx_real(const tr_onnx_importer *importer, const char *name, float absent);
tr_onnx_name tr_onnx_word(const tr_onnx_importer *importer, const char *name, const char *absent);
/** Reads the attribute or else the constant operand, since newer opsets made many attributes into
 * operands. Pass NULL or UINT32_MAX for one that does not exist. With neither, the list is empty.
 */
tr_status tr_onnx_list(tr_onnx_importer *importer, const char *attribute, uint32_t operand,
                       tr_onnx_integers *list);
/** Counts a negative axis from the end. */
tr_status tr_onnx_axis(tr_onnx_importer *importer, int64_t given, uint32_t rank, uint32_t *axis);
/** Reads the list "axes" as a bit for each. */
tr_status tr_onnx_axes(tr_onnx_importer *importer, uint32_t rank, uint32_t *axes);
/** Checks the sizes against the limits. */
tr_status tr_onnx_shape(tr_onnx_importer *importer, const int64_t *sizes, size_t rank,
                        tr_tensor *shape);

static inline uint32_t tr_onnx_count(const tr_onnx_tensor *tensor) {
    return (uint32_t)tr_tensor_count(&tensor->shape);
}

static inline uint32_t tr_onnx_operand_count(const tr_onnx_importer *importer) {
    return (uint32_t)TR_LENGTH(importer->operands, tr_onnx_tensor);
}
