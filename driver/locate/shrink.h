/* Makes a small case that fails as a larger one does. */
#pragma once

#include "driver/locate/reference.h"
#include "driver/locate/replayer.h"

/** The reference's case fails in the way that `finding` says. `small` starts from {0}, and gets its
 * right result too. `outcome` is that of its run. */
tr_status tr_shrink(tr_replayer *replayer, tr_reference *reference, const tr_finding *finding,
                    tr_case *small, tr_outcome *outcome, tr_error *err);
