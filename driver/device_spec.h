/* What the user asked for with -d and its companion options. It owns none of its strings. */
#pragma once

#include <signal.h>

#include "base/json.h"
#include "isa/hw_name.h"

/** Is told when a wait begins and ends that time limits do not count, such as a slow upload. */
typedef struct {
    void (*tell)(void *context, bool paused); /* May be NULL. */
    void *context;
} tr_pause_watcher;

/** Is called often during long work, so that a caller without a signal handler can set its flag
 * `interrupted`. */
typedef struct {
    void (*call)(void *context); /* May be NULL. */
    void *context;
} tr_poller;

/** `interrupted` may be NULL. */
static inline bool tr_poll_interrupt(tr_poller poller, const volatile sig_atomic_t *interrupted) {
    if (poller.call) poller.call(poller.context);
    return interrupted && *interrupted;
}

typedef struct {
    const char *uri;               /* "rtl", "sim:avx2". */
    const char *hw_name;           /* --hw as it was typed; NULL if `hw` is only the default. */
    const char *rtl_folder, *wave; /* May be NULL. */
    const char *coverage;          /* As in tr_harness_options. */
    uint64_t seed;
    const volatile sig_atomic_t *interrupted; /* Once set, a link gives up. May be NULL. */
    tr_poller poller;
    tr_pause_watcher pauses;
    tr_hw hw;
    tr_hw_name distinct_name; /* If not empty, the target takes it for its `hw_name`. */
    uint32_t stall_percent;
    uint32_t threads; /* The most that `cpu` may use; 0 for one per processor. */
    bool portable;
    bool tvm_compatible; /* Implies `portable`. */
    char tvm_board[32];  /* TVM's name for the --hw board; empty for the device's own. */
    bool wants_details;  /* Fetch the output and the counters, even over a slow link. */
    bool wants_timeline; /* On `rtl`, record when each instruction runs. */
} tr_device_spec;

/** Whether the part of `uri` before the colon is `name`, which may be NULL. */
bool tr_device_has_scheme(const char *uri, const char *name);
/** The part after the colon, or NULL. */
const char *tr_device_argument(const char *uri);

cJSON *tr_device_spec_to_json(const tr_device_spec *spec);
/** The strings point into `object`. */
tr_status tr_device_spec_from_json(const cJSON *object, tr_device_spec *spec, tr_error *err);
