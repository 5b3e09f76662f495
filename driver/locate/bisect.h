/* Finds the first wrong instruction on a device whose inside cannot be seen. */
#pragma once

#include "driver/locate/reference.h"
#include "driver/locate/replayer.h"

/** Runs prefixes of the reference's case, which fails, each followed by instructions that bring the
 * buffers out. It leaves the finding as it is if no prefix fails. */
tr_status tr_bisect(tr_replayer *replayer, tr_reference *reference, tr_finding *finding,
                    tr_error *err);
