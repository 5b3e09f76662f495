/* SCALE-Sim's topology files as tables of workloads. */
#pragma once

#include "base/csv.h"
#include "driver/workload/keys.h"

/** The operator of a table with this header: "conv2d" or "dense". NULL if it is no topology. */
const char *tr_topology_op(const tr_csv_row *header);
/** Our key for such a header's column; NULL if there is none. */
const char *tr_topology_key(const char *op, const char *column);
/** The column that `typed` may be a slip for, or NULL. */
const char *tr_topology_suggest(const char *op, const char *typed);
/** Adds to a row's draft what the file leaves unsaid. */
tr_status tr_topology_complete(const char *op, tr_draft *draft, tr_error *err);
