#include "driver/backend/packed.h"

#include <string.h>

#include "base/arith.h"

static int8_t result_of_empty_sum(const tr_workload *layer, int32_t bias) {
    const int32_t value = layer->bias_before_shift ? bias >> layer->shift : bias;
    return (int8_t)TR_MAX(TR_MIN(value, layer->clip_max), layer->clip_min);
}

/* A padded lane sums only zeros, but it goes through the epilogue and is stored like any other. */
static void fill_padding(const tr_layout *layout, tr_packed *packed) {
    const size_t lanes = tr_hw_lanes(&layout->hw);
    const size_t pixels =
        (size_t)layout->layer.axes[TR_HEIGHT].out_size * layout->layer.axes[TR_WIDTH].out_size;
    const int32_t *bias = TR_ITEMS(packed->tensors[TR_BIAS], int32_t);
    int8_t *plane = TR_ITEMS(packed->tensors[TR_OUTPUT], int8_t);
    for (uint32_t batch = 0; batch < layout->batch_blocks; batch++)
        for (size_t block = 0; block < layout->out_blocks; block++, plane += pixels * lanes) {
            for (size_t lane = 0; lane < lanes; lane++)
                plane[lane] = result_of_empty_sum(
                    &layout->layer, layout->layer.bias ? bias[block * lanes + lane] : 0);
            for (size_t pixel = 1; pixel < pixels; pixel++)
                memcpy(plane + pixel * lanes, plane, lanes);
        }
}

tr_status tr_packed_make(const tr_layout *layout, const tr_problem *problem, tr_packed *packed,
                         tr_error *err) {
    packed->poison = tr_problem_poison(problem);
    for (tr_role role = 0; role < TR_ROLE_COUNT; role++) {
        tr_buffer *bytes = &packed->tensors[role];
        tr_buffer_truncate(bytes, 0);
        tr_buffer_extend(bytes, (size_t)layout->bytes[role]);
        TR_TRY(tr_buffer_status(bytes, err));
        if (role == TR_OUTPUT) fill_padding(layout, packed);
        tr_layout_pack(layout, role, &problem->tensors[role], bytes->data);
    }
    return TR_OK;
}

void tr_packed_free(tr_packed *packed) {
    for (tr_role role = 0; role < TR_ROLE_COUNT; role++)
        tr_buffer_free(&packed->tensors[role]);
}
