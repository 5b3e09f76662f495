/* The memory that a plan needs, and how much it may have. */
#pragma once

#include "driver/cpu/plan.h"

/** Sets the strides, the scratch layout and the sizes. TR_ERR_ILLEGAL if the process would outgrow
 * three times the tensors plus 100 MB. */
tr_status tr_cpu_lay_out_memory(tr_cpu_plan *plan, tr_error *err);
