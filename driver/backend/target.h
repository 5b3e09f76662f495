/* A target is plain data that describes a device. Spaces, legality and estimates need only this.
 * A back end is a kind of device, and turns a device's name into its target. */
#pragma once

#include "driver/cpu/host.h"
#include "driver/device_spec.h"
#include "driver/gpu/traits.h"

typedef struct tr_backend tr_backend;
typedef struct tr_network_executor tr_network_executor;

typedef struct {
    const tr_backend *backend;
    char board[32];  /* Such as "rtl". */
    char model[160]; /* AutoTVM's -model. */
    /* Targets with one name here disturb each other's timing; empty if nothing can. */
    char timing_lock[64];
    /* For people: "ulx3s", "default", or a processor's model. It takes part in no comparison. */
    tr_hw_name hw_name;
    tr_hw hw;          /* The default machine's on a device that is no accelerator. */
    tr_cpu_traits cpu; /* Only for `cpu`. */
    tr_gpu_traits gpu; /* Only for `cuda` and `opencl`. */
    bool portable, predicts;
    bool tvm_compatible;  /* It has only the knobs and configs that TVM has, and TVM's model. */
    bool exclusive;       /* It takes one worker. */
    bool host_timed;      /* It counts no cycles, so its times vary. */
    uint64_t fingerprint; /* Of the machine; a simulator and a model of one machine share it. */
    uint64_t build;       /* Of the compiler and the RTL. */
    uint64_t rtl;         /* Of the RTL alone; 0 if the device has none, or does not tell. */
} tr_target;

/** A line of `tilerig devices`. */
typedef struct {
    char name[32];
    const char *alias, *summary; /* The alias may be NULL. */
    bool available;
    char hardware[128];
    tr_hw_name hw_name; /* Only for a simulator. */
    tr_error detail;    /* What it runs with, or what it lacks. */
} tr_device_entry;

struct tr_backend {
    /** The part of its devices' names before the colon. NULL for the accelerator: see the ports. */
    const char *name;
    const char *kind; /* Which lowerings it takes: "accelerator", "cpu" or "gpu". */
    /** Appends a tr_device_entry for each device, or one that says why there is none. */
    void (*list_devices)(const tr_device_spec *spec, tr_buffer *entries);
    /** TR_ERR_INPUT for a malformed name, and another error if the device is missing. It leaves
     * nothing open. */
    tr_status (*describe)(const tr_device_spec *spec, tr_target *target, tr_error *err);
    const tr_network_executor *networks; /* NULL if it runs none. */
};

extern const tr_backend tr_backend_accelerator, tr_backend_cpu, tr_backend_cuda, tr_backend_opencl;

/** NULL past the last. */
const tr_backend *tr_backend_at(size_t index);
tr_status tr_backend_find(const char *uri, const tr_backend **backend, tr_error *err);

tr_status tr_target_describe(const tr_device_spec *spec, tr_target *target, tr_error *err);
/** Whether it runs instruction streams. Such a target also has an exact timing model. */
bool tr_target_is_accelerator(const tr_target *target);
/** The fingerprint for quantised layers and networks, which also tells how the core rescales. */
uint64_t tr_target_quantized_fingerprint(const tr_target *target);
/** Whether trials on one hold for the other. */
bool tr_target_equal(const tr_target *a, const tr_target *b);

/** What tr_device_spec's `tvm_compatible` and `tvm_board` do to an accelerator's target. */
void tr_accelerator_keep_to_tvm(tr_target *target, const char *tvm_board);
