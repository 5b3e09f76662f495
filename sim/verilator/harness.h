/* A Verilated core with its memory and a master for its registers. */
#pragma once

#include "sim/dram.h"
#include "sim/verilator/bus_watch.h"
#include "sim/verilator/probes.h"
#include "sim/verilator/verilate.h"

typedef struct tr_harness tr_harness;

typedef struct {
    tr_hw hw;
    const char *rtl_folder; /* NULL: the built-in RTL. */
    const char *wave;       /* An FST file to write, or NULL. */
    uint32_t stall_percent; /* Back-pressure. */
    uint64_t seed;          /* For that, and for the noise in registers and on-chip memories. */
    const char *coverage;   /* A folder that gets files for tr_coverage_add_folder, or NULL. */
} tr_harness_options;

/** Verilates if need be. `dram` must outlive the harness. */
tr_status tr_harness_open(const tr_harness_options *options, tr_dram *dram, const tr_notes *notes,
                          tr_harness **out, tr_error *err);
/** Pulls the reset pin, and makes the memory forget what it was asked. */
tr_status tr_harness_reset(tr_harness *harness, tr_error *err);
/** Starts the back-pressure's random numbers again, so that a run's cycles repeat. */
void tr_harness_rewind(tr_harness *harness);
/** From now on, a write outside these addresses is a fault. */
void tr_harness_limit_writes(tr_harness *harness, uint64_t begin, uint64_t end);
tr_status tr_harness_wait(tr_harness *harness, uint32_t cycles, tr_error *err);
tr_status tr_harness_write(tr_harness *harness, uint32_t offset, uint32_t value, tr_error *err);
tr_status tr_harness_read(tr_harness *harness, uint32_t offset, uint32_t *value, tr_error *err);
bool tr_harness_bus_is_idle(const tr_harness *harness);

/** False if the probes do not compile with the RTL. */
bool tr_harness_has_probes(const tr_harness *harness);
/** Reports every run from the next launch on. The observer is copied, and NULL turns the probes
 * off. Without probes nothing is reported. */
void tr_harness_observe(tr_harness *harness, const tr_probe_observer *observer);
/** Where the last observed run ended, or hung. */
tr_core_state tr_harness_state(const tr_harness *harness);
/** Follows the core's bursts from now on, for the next two functions. */
void tr_harness_watch_bus(tr_harness *harness);
const tr_bus_watch *tr_harness_bus(const tr_harness *harness);
/** The cycles since the last observed launch. Unlike the state's, they go on during a soft reset.
 */
uint64_t tr_harness_cycle(const tr_harness *harness);
/** Replaces the core by a newly reset one that writes only cycles `first` to `last` of its next run
 * to the FST file `wave`. Cycle N starts at time 10 N. It needs no probes, but Verilates a model
 * with waveforms. The file is complete once the harness is closed. */
tr_status tr_harness_record_window(tr_harness *harness, const char *wave, uint64_t first,
                                   uint64_t last, const tr_notes *notes, tr_error *err);

/** Accepts NULL. */
void tr_harness_close(tr_harness *harness);
