/* What the user asked for with -d and its companion options. It owns none of its strings. */
#pragma once

#include <signal.h>

#include "base/json.h"
#include "isa/hw.h"

/** Told when an upload over a slow link begins and ends, which time limits leave out. */
typedef struct {
    void (*tell)(void *context, bool uploading); /* May be NULL. */
    void *context;
} tr_upload_watcher;

typedef struct {
    const char *uri;               /* "rtl", "sim:avx2". */
    const char *hw_name;           /* --hw as it was typed; NULL if `hw` is only the default. */
    const char *rtl_folder, *wave; /* May be NULL. */
    uint64_t seed;
    const volatile sig_atomic_t *interrupted; /* Once set, a link gives up. May be NULL. */
    tr_upload_watcher uploads;
    tr_hw hw;
    uint32_t stall_percent;
    bool portable;
    bool wants_details; /* Fetch the output and the counters, even over a slow link. */
} tr_device_spec;

cJSON *tr_device_spec_to_json(const tr_device_spec *spec);
/** The strings point into `object`. */
tr_status tr_device_spec_from_json(const cJSON *object, tr_device_spec *spec, tr_error *err);
