/* What the user asked for with -d and its companion options. It owns none of its strings. */
#pragma once

#include "base/json.h"
#include "isa/hw.h"

typedef struct {
    const char *uri; /* "rtl", "sim:avx2". */
    tr_hw hw;
    const char *hw_name; /* --hw as it was typed; NULL if `hw` is only the default. */
    bool portable;
    bool wants_details;            /* Fetch the output and the counters, even over a slow link. */
    const char *rtl_folder, *wave; /* May be NULL. */
    uint32_t stall_percent;
    uint64_t seed;
} tr_device_spec;

cJSON *tr_device_spec_to_json(const tr_device_spec *spec);
/** The strings point into `object`. */
tr_status tr_device_spec_from_json(const cJSON *object, tr_device_spec *spec, tr_error *err);
