/* A port moves bytes to one accelerator and runs streams on it. */
#pragma once

#include "driver/device_spec.h"
#include "driver/port/connection.h"
#include "isa/check/check.h"

/** Where the cycles of a run went, as the core's counters from 0x60 up report it. */
typedef enum {
    TR_CYCLES_MULTIPLYING,
    TR_CYCLES_COMPUTE_WAITS_LOAD,
    TR_CYCLES_COMPUTE_WAITS_STORE,
    TR_CYCLES_COMPUTE_WAITS_FETCH,
    TR_CYCLES_COMPUTE_LOADING,
    TR_CYCLES_LOAD_WAITS,
    TR_CYCLES_STORE_WAITS,
    TR_COUNTER_COUNT
} tr_counter;

extern const char *const tr_counter_names[TR_COUNTER_COUNT];

typedef struct {
    uint64_t cycles; /* From launch to FINISH. */
    double seconds;  /* The cycles at the clock, unless the host timed the run. */
    bool has_counters;
    uint64_t counters[TR_COUNTER_COUNT];
    tr_stream_stats stats;
    double host_seconds; /* Processor time of the run alone. */
} tr_run_report;

typedef struct {
    uint64_t insn_address;
    uint32_t insn_count;
    uint64_t cycle_limit;            /* Past this, the run has hung. */
    uint64_t store_begin, store_end; /* The stream writes only between these addresses. */
} tr_launch;

/** What a device is. Before `identify`, it holds the spec's config and the driver's name. */
typedef struct {
    tr_hw hw;
    char board[32];
    uint64_t digest;           /* Of the RTL that it runs, or 0. */
    bool portable;             /* It runs only upstream's subset. */
    bool host_timed;           /* It counts no cycles, so a report has `seconds` only. */
    double emulated_link_rate; /* On an emulated board, a real link's bytes a second; else 0. */
} tr_port_identity;

/** The callers below check ranges and streams; a driver only moves bytes. */
typedef struct {
    const char *name, *alias; /* The part of a device's name before the colon. */
    const char *summary;
    bool exclusive; /* It is hardware, which one process can use at a time. */
    bool predicts;  /* Its cycles come from the timing model. */
    /** Says in `detail` what it would run with, or fails with what is missing. */
    tr_status (*probe)(const tr_device_spec *spec, tr_buffer *detail, tr_error *err);
    /** Refuses a bad `argument`, the part of the name after the colon or NULL, and corrects
     * `identity`. It leaves nothing open. */
    tr_status (*identify)(const tr_device_spec *spec, const char *argument,
                          tr_port_identity *identity, tr_error *err);
    /** `spec` has the identity's hardware config. Once it has set `*self`, `close` is called even
     * if it fails. */
    tr_status (*open)(const tr_device_spec *spec, const char *argument, const tr_notes *notes,
                      void **self, tr_error *err);
    tr_status (*write)(void *self, uint64_t address, const void *bytes, size_t size, tr_error *err);
    tr_status (*read)(void *self, uint64_t address, void *bytes, size_t size, tr_error *err);
    /** Both may be NULL, unless the link is slow. The CRC is tr_crc32's. */
    tr_status (*fill)(void *self, uint64_t address, uint8_t value, uint64_t size, tr_error *err);
    tr_status (*crc)(void *self, uint64_t address, uint64_t size, uint32_t *crc, tr_error *err);
    /** Reads a free-running count of the core's cycles. May be NULL. */
    tr_status (*clock)(void *self, uint32_t *cycles, tr_error *err);
    /** Sets the report's cycles and counters, or if it is timed by the host, its seconds. */
    tr_status (*run)(void *self, const tr_launch *launch, tr_run_report *report, tr_error *err);
    /** Makes the accelerator usable again after a fault. May be NULL. */
    tr_status (*reset)(void *self, tr_error *err);
    /** TR_ERR_LINK if the board has been reset since its last run. NULL if the memory is the
     * host's. */
    tr_status (*confirm)(void *self, tr_error *err);
    /** Finds the same board again after TR_ERR_LINK. Its memory may be lost. May be NULL. */
    tr_status (*reconnect)(void *self, tr_error *err);
    /** All bytes so far on a slow link, both ways and with their frames. May be NULL. */
    uint64_t (*wire_bytes)(const void *self);
    /* The next three serve `board test`, and only a board with the link has them. */
    /** Opens and closes the USB chip or the serial port, and sends nothing to the board. */
    tr_status (*find)(const char *argument, tr_connection *connection, tr_error *err);
    void (*describe)(const void *self, tr_connection *connection);
    /** The board's cycles for each byte that the host sends without a gap; 0 if one was lost. */
    tr_status (*time_bytes)(void *self, double *cycles_per_byte, tr_error *err);
    /** Whether the accelerator keeps its tokens even through `reset`. NULL: it never does. */
    bool (*lacks_reset)(const void *self);
    void (*close)(void *self);
    /** Cleans up after a process that was killed with the device open. May be NULL. */
    void (*release)(const char *argument);
} tr_port_driver;

extern const tr_port_driver tr_port_rtl, tr_port_sim, tr_port_ftdi, tr_port_serial, tr_port_axi;

/** NULL past the last. It is alone in drivers.c, so that a library can have a shorter list. */
const tr_port_driver *tr_port_driver_at(size_t index);
tr_status tr_port_driver_find(const char *uri, const tr_port_driver **driver, tr_error *err);
tr_status tr_port_identify(const tr_port_driver *driver, const tr_device_spec *spec,
                           tr_port_identity *identity, tr_error *err);

typedef struct {
    const tr_port_driver *driver;
    void *self;
    double emulated_link_rate;
    tr_hw hw;
    bool portable, host_timed;
    uint32_t stall_percent;
    uint64_t cycle_cap; /* Unless it is 0, a run that takes longer has hung. */
    const volatile sig_atomic_t *interrupted; /* These two are as in its spec. */
    tr_poller poller;
    double link_seconds; /* Spent in the driver so far, without the core's own time. */
    uint64_t changes;    /* Grows whenever the device's memory may have changed. */
} tr_port;

tr_status tr_port_open(const tr_port_driver *driver, const tr_device_spec *spec,
                       const tr_notes *notes, tr_port *port, tr_error *err);
tr_status tr_port_write(tr_port *port, uint64_t address, const void *bytes, size_t size,
                        tr_error *err);
tr_status tr_port_read(tr_port *port, uint64_t address, void *bytes, size_t size, tr_error *err);
tr_status tr_port_fill(tr_port *port, uint64_t address, uint8_t value, uint64_t size,
                       tr_error *err);
/** Computed on the device if it can, otherwise from what is read back. */
tr_status tr_port_crc(tr_port *port, uint64_t address, uint64_t size, uint32_t *crc, tr_error *err);
/** Finds out by a CRC whether the device holds these bytes. `same` is false on a port that computes
 * no CRC, where finding out would take as long as moving them. */
tr_status tr_port_holds(tr_port *port, uint64_t address, const void *bytes, size_t size, bool *same,
                        tr_error *err);
/** Checks the stream, uploads its known memory and its instructions, and runs it. The instructions
 * go to tr_port_insn_address. After a fault the accelerator is reset. */
tr_status tr_port_run(tr_port *port, const tr_stream *stream, tr_run_report *report, tr_error *err);
/** The two halves of tr_port_run. A stream that is still in the device's memory can be launched
 * again, with the report that its upload gave. */
tr_status tr_port_upload(tr_port *port, const tr_stream *stream, tr_run_report *report,
                         tr_error *err);
tr_status tr_port_launch(tr_port *port, const tr_stream *stream, tr_run_report *report,
                         tr_error *err);
/** As tr_port_run, for a stream that may leave tokens over, which the report's stats count. A reset
 * after the run clears them. If the accelerator has no reset, a few added instructions take them.
 */
tr_status tr_port_run_with_leftovers(tr_port *port, const tr_stream *stream, tr_run_report *report,
                                     tr_error *err);
bool tr_port_lacks_reset(const tr_port *port);

/** An emulator's own time would say nothing, so there the `measured` seconds give way to those that
 * the bytes take at the real link's rate. */
double tr_port_link_seconds(const tr_port *port, uint64_t bytes, double measured);

typedef struct {
    uint64_t bytes;
    double seconds;
    bool is_emulated;
} tr_link_cost;

/** The cost since `earlier` was returned, or with {0} since the port was opened. It is {0} for a
 * port without a slow link, and for one that is not open. */
tr_link_cost tr_port_link_cost(const tr_port *port, tr_link_cost earlier);

/** The frames that an open port with the link has sent again; else 0. */
uint64_t tr_port_retries(const tr_port *port);

/** Accepts {0}. */
void tr_port_close(tr_port *port);
/** For a device that a killed process had open. */
void tr_port_release(const tr_device_spec *spec);

static inline uint64_t tr_port_insn_address(uint64_t data_bytes) {
    enum { ALIGNMENT = 256 }; /* The longest burst. */
    return (data_bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
}
