#include "driver/compiler/matmul_layout.h"

#include <string.h>

#include "base/arith.h"
#include "driver/workload/matmul.h"

/* Gives a multiple of the block, or a divisor of it, so that several small products share one. */
static uint32_t pad_size(uint32_t size, uint32_t block) {
    while (block / 2 >= size)
        block /= 2;
    return (uint32_t)tr_round_up(size, block);
}

void tr_matmul_layout_init(tr_layout *layout, const tr_workload *workload, const tr_hw *hw) {
    const tr_matmul_sizes size = tr_matmul_sizes_of(workload);
    tr_layer layer = *tr_layer_of(workload);
    tr_axis *rows = &layer.axes[TR_HEIGHT];
    layer.in_channels = size.batch * pad_size(size.k, tr_hw_block(hw));
    layer.out_channels = size.batch * pad_size(size.n, tr_hw_block(hw));
    layer.batch = tr_hw_batch(hw);
    rows->size = rows->out_size = (uint32_t)tr_ceil_div(size.m, layer.batch);
    tr_layout_init(layout, &layer, hw);
}

/* Copies A or the output to its packed form, or back. That is [block of columns][row][column],
 * where the columns of all the matrices stand side by side, and `channels` counts them with their
 * padding. */
static void move_matrices(const tr_layout *layout, const uint32_t *shape, size_t channels,
                          const int8_t *from, int8_t *to, bool packing) {
    const size_t block = tr_hw_block(&layout->hw), padded_columns = channels / shape[0];
    const size_t padded_rows = (size_t)layout->layer.axes[TR_HEIGHT].size * layout->layer.batch;
    for (size_t matrix = 0, plain = 0; matrix < shape[0]; matrix++)
        for (size_t row = 0; row < shape[1]; row++)
            for (size_t column = 0; column < shape[2]; column += block) {
                const size_t channel = matrix * padded_columns + column;
                const size_t packed =
                    (channel / block * padded_rows + row) * block + channel % block;
                const size_t count = TR_MIN(block, shape[2] - column);
                memcpy(to + (packing ? packed : plain), from + (packing ? plain : packed), count);
                plain += count;
            }
}

static void pack_second_operand(const tr_layout *layout, const tr_tensor *operand, int8_t *packed) {
    const uint32_t *shape = operand->shape;
    const size_t block = tr_hw_block(&layout->hw);
    const size_t padded_k = layout->layer.in_channels / shape[0],
                 padded_n = layout->layer.out_channels / shape[0];
    const int8_t *values = operand->data;
    for (size_t matrix = 0; matrix < shape[0]; matrix++)
        for (size_t column = 0; column < shape[2]; column++) {
            const size_t out = matrix * padded_n + column;
            const size_t first = tr_layout_first_input(layout, (uint32_t)(out / block));
            for (size_t term = 0; term < shape[1]; term++) {
                const size_t in = matrix * padded_k + term;
                const size_t element = out / block * layout->span + in / block - first;
                packed[(element * block + out % block) * block + in % block] =
                    values[(matrix * shape[1] + term) * shape[2] + column];
            }
        }
}

void tr_matmul_layout_pack(const tr_layout *layout, const tr_tensor *tensors, tr_role role,
                           int8_t *packed) {
    const tr_layer *layer = &layout->layer;
    const tr_tensor *tensor = &tensors[role];
    if (role == TR_INPUT)
        move_matrices(layout, tensor->shape, layer->in_channels, tensor->data, packed, true);
    if (role == TR_WEIGHTS) pack_second_operand(layout, tensor, packed);
    if (role != TR_OUTPUT) return;
    /* A padded lane sums only zeros, but it is clipped and stored like any other. */
    memset(packed, TR_MAX(TR_MIN(0, layer->clip_max), layer->clip_min),
           (size_t)layout->bytes[TR_OUTPUT]);
    move_matrices(layout, tensor->shape, layer->out_channels, tensor->data, packed, true);
}

void tr_matmul_layout_unpack_output(const tr_layout *layout, const int8_t *packed,
                                    tr_tensor *output) {
    move_matrices(layout, output->shape, layout->layer.out_channels, packed, output->data, false);
}
