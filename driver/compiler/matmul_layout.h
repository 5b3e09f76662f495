/* Where the tensors of a batch_matmul lie in device memory. They are those of its convolution, with
 * two changes that keep the array full. Each product's N and K are padded, so that no block of
 * outputs reads more blocks of inputs than one product has. And on a core with BATCH above 1,
 * neighbouring rows of a matrix share an element. */
#pragma once

#include "driver/compiler/layout.h"

void tr_matmul_layout_init(tr_layout *layout, const tr_workload *workload, const tr_hw *hw);
/** As tr_layout_pack and tr_layout_unpack_output. */
void tr_matmul_layout_pack(const tr_layout *layout, const tr_tensor *tensors, tr_role role,
                           int8_t *packed);
void tr_matmul_layout_unpack_output(const tr_layout *layout, const int8_t *packed,
                                    tr_tensor *output);
