/* The entry for `verify`: the whole regression of one core. */
#pragma once

#include "driver/device_spec.h"
#include "sim/verilator/coverage.h"
#include "tuner/results/junit.h"

/** The hidden command that runs tr_verify_serve. */
#define TR_VERIFY_WORKER_COMMAND "verify-worker"

/** Set the first group, of which all but `spec` and `show` may be 0, and zero the rest. */
typedef struct {
    tr_device_spec spec;
    const char *stages;  /* Names with commas between them; NULL for all. */
    const char *vectors; /* A folder of case folders; NULL for the installed ones. */
    /* Further rounds run until this has passed, and the first is cut short if need be. It does not
     * count Verilating the core, and does not end the search for a wrong instruction. With 0,
     * exactly one round runs. */
    double budget_seconds;
    bool stops_at_failure, skips_diagnosis;
    const char *failures; /* The folder for the first failure's case. NULL saves none. */
    bool without_wave;
    double slowest; /* A stream fails above this many times the timing model's cycles. 0: never. */
    /* Starts a process for `rtl` to run in, so that a model that crashes does not end this one. */
    const char *const *worker_command;
    tr_junit *junit;       /* Gets a test case for each check. */
    tr_coverage *coverage; /* Gets the counts of a model that is built for it. Only for `rtl`. */
    const tr_notes *notes, *progress;
    /** Is shown each stage's row at the end. docs/verify.md lists the keys. */
    void (*show)(void *context, const cJSON *row);
    void *context;

    uint32_t rounds; /* That were begun. */
    bool has_passed; /* No stage failed, and there is no gap. */
    const char *gap; /* Why the core has not passed although no stage failed; otherwise NULL. */
} tr_verify;

/** A core that fails gives TR_OK. Bad input, a fault of the host and an interrupt are errors. */
tr_status tr_verify_run(tr_verify *verify, tr_error *err);
/** Runs the checks that arrive on `socket` until it closes. The process is killed if a model takes
 * seconds of processor time for one clock cycle. */
void tr_verify_serve(int socket, const tr_notes *notes);
