/* Several pools of equal devices that act as one. */
#pragma once

#include "tuner/measure/pool.h"

/** Takes over the members, even if it fails. `notes` is told when one is lost. */
tr_status tr_joint_pool_open(tr_pool *const *members, size_t count, const tr_notes *notes,
                             tr_pool **pool, tr_error *err);
