/* What commands do with a case that failed: they choose its folder below --failures, and search for
 * its first wrong instruction as far as --locate says. */
#pragma once

#include "base/map.h"
#include "cli/common/args.h"
#include "driver/locate/locate.h"

/** Refuses an unknown value of --locate. */
tr_status cli_check_locate(const cli_args *args, tr_error *err);
/** Whether a run that ended with `status` on this device is to be searched. */
bool cli_should_locate(const cli_args *args, const tr_device_spec *spec, tr_status status);

/** Chooses NAME.BOARD, with a number after it if this command has used that or reads it. `taken`
 * counts the uses of each name; start from {0}. */
tr_status cli_failure_folder(const cli_args *args, tr_map *taken, const char *name,
                             const char *board, tr_path *folder, tr_error *err);
/** A request that does what --locate says, and saves below the failure's `folder`. It points into
 * `storage`. */
tr_locate_request cli_locate_request(const cli_args *args, const tr_device_spec *spec,
                                     const char *folder, tr_path *storage);
/** Appends the lines for a search that ended with `status`, and adds "finding" to the row. */
void cli_add_finding(tr_status status, const tr_finding *finding, const tr_error *why,
                     const tr_device_spec *spec, tr_buffer *text, cJSON *row);
