/* The keys of a JSON object that a person may have typed. */
#pragma once

#include "base/json.h"

/** Respells the keys from `first` on that are one of `names`, which ends with NULL, in another
 * letter case or with other joiners. Refuses one that is there twice, and what looks like a slip
 * for a missing one. Other keys stay. `file` gives errors their place, and may be NULL. */
tr_status tr_json_settle_keys(const tr_json_file *file, cJSON *first, const char *const *names,
                              tr_error *err);
/** After that, for an object that has no use for other keys. */
tr_status tr_json_refuse_other_keys(const tr_json_file *file, const cJSON *first,
                                    const char *const *names, tr_error *err);
