/* batch_matmul, the products of attention: int8(clip(A[b] x B[b] >> shift)) for each b, where A[b]
 * is M x K and B[b] is K x N.
 *
 * Its parameters are a tr_layer: the 1x1 convolution of an M x 1 image that has a group for each b.
 * That convolution computes the same sums, but each matrix of its tensors is transposed. So the
 * back ends use their kernels for layers, and only move the data in another order. */
#pragma once

#include "driver/workload/layer/layer.h"

typedef struct {
    uint32_t batch, m, n, k;
} tr_matmul_sizes;

/** Its tensors have a layer's roles, with A as the input, B as the weights and no bias. */
extern const tr_operator tr_matmul_operators[];

bool tr_is_matmul(const tr_workload *workload);
tr_matmul_sizes tr_matmul_sizes_of(const tr_workload *workload);

/** Allocates the convolution's TR_MAX_TENSORS tensors. Free them whatever it returns. */
tr_status tr_matmul_allocate_convolution(const tr_workload *workload, tr_tensor *tensors,
                                         tr_error *err);
/** These two copy between one of the product's tensors and the convolution's of the same role. */
void tr_matmul_to_convolution(const tr_tensor *own, tr_tensor *convolutions);
void tr_matmul_from_convolution(const tr_tensor *convolutions, tr_tensor *own);
