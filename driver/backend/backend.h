/* A back end gives a workload's space, says why a config is illegal, and builds and runs one. */
#pragma once

#include "driver/port/port.h"
#include "driver/space/space.h"
#include "driver/workload/problem.h"

typedef struct tr_backend tr_backend;

/** Plain data that describes a device. Spaces, legality and estimates need only this. */
typedef struct {
    const tr_backend *backend;
    char board[32];  /* Such as "rtl". */
    char model[160]; /* AutoTVM's -model. */
    tr_hw hw;
    bool portable, predicts;
    bool exclusive, host_timed; /* As for a port. */
    uint64_t fingerprint; /* Of the machine; a simulator and a model of one machine share it. */
    uint64_t build;       /* Of the compiler and the RTL. */
} tr_target;

/** A workload on a target. */
typedef struct {
    tr_target target;
    tr_workload workload;
    tr_space space;
} tr_task;

typedef struct {
    double seconds;
    tr_run_report report; /* Its cycles are 0 on a device that counts none. */
    size_t failed_slice;  /* The first one with a fault or a wrong output, from 1; or 0. */
} tr_timing;

struct tr_backend {
    /** Fails if the name is not one of its devices'. It opens nothing. */
    tr_status (*describe)(const tr_device_spec *spec, tr_target *target, tr_error *err);
    void (*space)(const tr_target *target, const tr_workload *workload, tr_space *space);
    /** TR_ERR_ILLEGAL, with the reason, if the config cannot run. */
    tr_status (*check)(const tr_task *task, const tr_config *config, tr_error *err);
    /** Appends the uint64_t indices of the legal configs, one for each distinct program. */
    tr_status (*list_legal)(const tr_task *task, tr_buffer *indices, tr_error *err);
    /** Both give seconds for a legal config. The bound is cheap, and never above the estimate. */
    tr_status (*lower_bound)(const tr_task *task, const tr_config *config, double *seconds,
                             tr_error *err);
    tr_status (*estimate)(const tr_task *task, const tr_config *config, double *seconds,
                          tr_error *err);
    /** Whether the task is so large, and its bounds so loose, that only the configs with the lowest
     * `guess` should be estimated. A guess is as cheap as a bound. */
    bool (*needs_shortlist)(const tr_task *task);
    tr_status (*guess)(const tr_task *task, const tr_config *config, double *seconds,
                       tr_error *err);

    tr_status (*open)(const tr_device_spec *spec, const tr_notes *notes, void **self,
                      tr_error *err);
    /** Puts the problem's inputs on the device, or makes sure that they are still there. It keeps
     * both pointers until the next load. */
    tr_status (*load)(void *self, const tr_task *task, const tr_problem *problem, tr_error *err);
    tr_status (*build)(void *self, const tr_config *config, tr_error *err);
    /** Poisons the output, runs the last build and fetches the output. What a checksum shows to
     * be the reference's may be copied from there. */
    tr_status (*run)(void *self, tr_tensor *output, tr_timing *timing, tr_error *err);
    void (*close)(void *self);
};
