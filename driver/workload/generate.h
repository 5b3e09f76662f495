/* Test data for an int8 layer. Full-range random data would saturate most outputs of a long sum and
 * hide errors. So inputs and weights each get a -128 and a 127, and the rest is scaled to make the
 * outputs spread over the clip range and a little past both its ends. */
#pragma once

#include "driver/workload/workload.h"

void tr_layer_generate(const tr_workload *layer, uint64_t seed, tr_tensor *tensors);
