/* Follows the bursts on an AXI port, to tell after a fault whose burst it was. */
#pragma once

#include "sim/timing/timing.h"
#include "sim/verilator/bench_pins.h"
#include "sim/verilator/queue.h"

/** Who asks for a burst. The first three are the core's read IDs, as in hw/core/tr_pkg.sv. */
typedef enum {
    TR_MASTER_COMPUTE,
    TR_MASTER_FETCH,
    TR_MASTER_LOAD,
    TR_MASTER_STORE,
    TR_MASTER_LINK
} tr_bus_master;

typedef struct {
    bool exists, writes;
    tr_bus_master master;
    uint32_t address;
    uint64_t cycle; /* When it was first offered. */
} tr_seen_burst;

enum { TR_WATCHED_READ_IDS = 4 };

/** Start from {0}. A burst is open from its offer until its last answer. */
typedef struct {
    tr_queue open[TR_WATCHED_READ_IDS + 1]; /* The reads of each ID, and then the writes. */
    tr_port_pins before;                    /* Those of the last cycle. */
    tr_seen_burst last_read, last_write;    /* The latest that were offered. */
    tr_seen_burst withdrawn; /* The first read of which the memory took a beat back, and... */
    uint64_t withdrawn_in;   /* ...the cycle in which it did. */
    uint64_t moved_in;       /* The last cycle with a handshake. */
} tr_bus_watch;

/** Call it for every cycle in which a VALID is high, and for the cycle after it. */
void tr_bus_watch_cycle(tr_bus_watch *watch, uint64_t cycle, const tr_port_pins *pins);
/** The burst that has been open for longest. */
tr_seen_burst tr_bus_watch_oldest(const tr_bus_watch *watch);
tr_seen_burst tr_bus_watch_oldest_write(const tr_bus_watch *watch);
/** TR_STAGE_COUNT for the fetch and the link. */
tr_stage tr_bus_master_stage(tr_bus_master master);
/** Leaves it as {0}. */
void tr_bus_watch_free(tr_bus_watch *watch);
