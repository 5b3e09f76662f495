/* A stage of `verify` is a numbered list of checks, which a session runs. Only for this folder. */
#pragma once

#include "base/random.h"
#include "driver/stimulus/stimulus.h"
#include "tuner/run.h"

/** What a round's checks depend on. It owns none of its strings. */
typedef struct {
    tr_device_spec spec; /* With the device's own hardware config, and the round's seed. */
    bool is_emulated;
    const char *vectors, *failures;
    bool without_wave;
    double slowest;  /* As in tr_verify. */
    double deadline; /* On tr_clock_steady, which all processes share. 0 for none. */
} tr_verify_setting;

typedef struct {
    /* TR_ERR_ILLEGAL if the device cannot run the check. TR_ERR_INTERRUPTED if the deadline or the
     * user ended it. */
    tr_status status;
    tr_error error;
    char name[256];
    uint64_t cycles;
    uint64_t predicted_cycles; /* 0 unless `cycles` should match the timing model. */
    cJSON *finding;            /* The first wrong instruction, or NULL. The receiver frees it. */
} tr_check_result;

typedef struct tr_verify_session tr_verify_session;

/** One check while it runs. */
typedef struct {
    tr_verify_session *session;
    const tr_verify_setting *setting;
    const tr_port_driver *driver;
    const tr_notes *notes;
    uint32_t stage, index;
    tr_random random; /* Depends only on the seed, the stage and the index. */
    bool diagnoses, is_too_slow;
    tr_check_result *result;
} tr_check;

typedef struct {
    const char *name;
    const char *noun; /* What its checks are, in the plural. */
    bool is_seeded;   /* Otherwise only the first round runs it. */
    /** Gives the number of checks in a round, or TR_ERR_ILLEGAL and why the device has none. */
    tr_status (*plan)(const tr_verify_setting *setting, uint32_t *count, tr_error *err);
    tr_status (*run)(tr_check *check, tr_error *err);
} tr_verify_stage;

extern const tr_verify_stage tr_stage_registers, tr_stage_errors, tr_stage_vectors, tr_stage_random,
    tr_stage_extremes, tr_stage_limits, tr_stage_addresses, tr_stage_back_pressure, tr_stage_layers,
    tr_stage_network;

enum { TR_VERIFY_STAGE_COUNT = 10 };
extern const tr_verify_stage *const tr_verify_stages[TR_VERIFY_STAGE_COUNT];

/** Set `notes`, and zero the rest. On a simulator each stage has a core of its own, so that it
 * gives the same results when it runs alone. */
struct tr_verify_session {
    const tr_notes *notes;
    tr_verify_setting given;     /* For the check that is running. */
    volatile sig_atomic_t stops; /* Takes the place of the spec's `interrupted` for the cores. */
    struct {
        tr_resolved_device device;
        tr_runner runner;
        tr_case earlier; /* The last stream that it ran. */
    } cores[TR_VERIFY_STAGE_COUNT];
};

/** All rounds of a session must have the same device, with strings that stay valid. */
void tr_verify_session_run(tr_verify_session *session, const tr_verify_setting *setting,
                           uint32_t stage, uint32_t index, bool diagnoses, tr_check_result *result);
void tr_verify_session_close(tr_verify_session *session);

/* For the stages. */

bool tr_verify_is_on(const tr_verify_setting *setting, const tr_port_driver *driver);
/** TR_ERR_ILLEGAL unless generated streams can be run and compared with the simulator. */
tr_status tr_verify_need_own_core(const tr_verify_setting *setting, tr_error *err);
/** A share of `count`, but at least 1, where every byte crosses a slow or an emulated link. */
uint32_t tr_verify_scale(const tr_verify_setting *setting, uint32_t count);

void tr_check_name(tr_check *check, const char *format, ...) TR_PRINTF(2);
/** Opens the stage's core, unless it is open. */
tr_status tr_check_open(tr_check *check, tr_runner **runner, tr_error *err);
/** Gives the stage a new core. `spec` may differ from the setting's in its seed and its memory. */
tr_status tr_check_reopen(tr_check *check, const tr_device_spec *spec, tr_error *err);
/** Closes the stage's core. */
void tr_check_close(tr_check *check);
/** Makes a stream that suits the device's memory and link. `cycles` is as in tr_stimulus. */
tr_status tr_check_make(tr_check *check, tr_stimulus_kind kind, uint32_t cycles, tr_case *made,
                        tr_error *err);
/** Runs a case on the stage's core, and diagnoses a failure. A case without a result gets the
 * simulator's. It takes over the case's buffers. */
tr_status tr_check_case(tr_check *check, tr_case *made, uint64_t origin, tr_error *err);
/** Both of those, with the image at address 0. */
tr_status tr_check_stimulus(tr_check *check, tr_stimulus_kind kind, uint32_t cycles, tr_error *err);
