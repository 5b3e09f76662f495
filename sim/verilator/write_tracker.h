/* Finds the instruction that each write of a Verilated core belongs to. tracker.c feeds it. */
#pragma once

#include "sim/verilator/pins.h"
#include "sim/verilator/probes.h"
#include "sim/verilator/queue.h"

/** The queues of a tr_write_tracker. */
typedef enum {
    TR_WAITING_SUMS,     /* The instruction of each result whose sums are not complete. */
    TR_WAITING_RESCALES, /* And of each one in the rescale unit. */
    TR_WAITING_BURSTS,   /* The addresses and the beats of stores, until each has met the other. */
    TR_WAITING_BEATS,
    TR_WAITING_COUNT
} tr_waiting;

/** Set the first two members, zero the rest, and call tr_write_tracker_launch. */
typedef struct {
    const tr_probe_observer *observer;
    uint32_t bus_bytes;
    uint64_t cycle;
    uint32_t working[TR_STAGE_COUNT]; /* The caller keeps this, `cycle` and `last_config`. */
    uint32_t last_config;
    uint32_t earlier_configs[2]; /* `last_config` one and two cycles ago. */
    tr_queue waiting[TR_WAITING_COUNT];
} tr_write_tracker;

void tr_write_tracker_launch(tr_write_tracker *self);
void tr_write_tracker_ram(tr_write_tracker *self, const tr_ram_write *write);
void tr_write_tracker_result(tr_write_tracker *self, tr_result_event event);
/** Reports the writes to DRAM. Call it once in each cycle, after the probes have reported. */
void tr_write_tracker_end_cycle(tr_write_tracker *self, const tr_core_inputs *in,
                                const tr_core_outputs *out);
