/* What TVM's VTA templates can express and build. The rules come from their source and from the
 * outcomes of trials in users' logs; most are limits of TVM's code generator, not of the core. */
#pragma once

#include "driver/compiler/tiling.h"
#include "driver/space/space.h"

/** TR_ERR_ILLEGAL, with the reason, if none of TVM's tasks computes the workload. */
tr_status tr_tvm_check_workload(const tr_workload *layer, const tr_hw *hw, tr_error *err);
/** The same if TVM would not build or run the config, which has only upstream's knobs. */
tr_status tr_tvm_check_config(const tr_tiling *tiling, const tr_space *space,
                              const tr_config *config, tr_error *err);
