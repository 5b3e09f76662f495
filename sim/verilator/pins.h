/* What a Verilated core's library exports. Shared by the C harness and the C++ shim. */
#pragma once

#include <stdint.h>

enum { TR_MAX_BUS_BYTES = 16 };

typedef struct {
    uint32_t s_wdata;
    uint8_t rst_n, s_awvalid, s_awaddr, s_wvalid, s_arvalid, s_araddr;
    uint8_t arready, rvalid, rid, rresp, rlast, awready, wready, bvalid, bresp;
    uint8_t rdata[TR_MAX_BUS_BYTES];
} tr_core_inputs;

/** AR or AW. It and tr_axi_write_beat have no gaps, so that memcmp can compare them. */
typedef struct {
    uint32_t addr;
    uint8_t len, size, burst, id;
} tr_axi_address;

typedef struct {
    uint8_t data[TR_MAX_BUS_BYTES];
    uint16_t strobes, last;
} tr_axi_write_beat;

typedef struct {
    uint32_t s_rdata;
    uint8_t s_awready, s_wready, s_bvalid, s_arready, s_rvalid;
    uint8_t arvalid, rready, awvalid, wvalid, bready;
    tr_axi_address ar, aw;
    tr_axi_write_beat w;
} tr_core_outputs;

/* These three lists, and the arguments in tr_probe_sink, are as in hw/probes/tr_probes.sv. */
typedef enum { TR_BY_LOAD, TR_BY_COMPUTE, TR_BY_SUMS, TR_BY_RESCALE, TR_BY_CONFIG } tr_probe_writer;

typedef enum {
    TR_RESULT_ISSUED,
    TR_RESULT_SUMMED,
    TR_RESCALE_BEGUN,
    TR_RESCALE_ENDED
} tr_result_event;

enum {
    TR_EVENT_ENTERS = 1 << 0,
    TR_EVENT_HAS_HEAD = 1 << 1,
    TR_EVENT_STARTS = 1 << 2,
    TR_EVENT_RETIRES = 1 << 3,
    TR_EVENT_TAKES_PREV = 1 << 4,
    TR_EVENT_TAKES_NEXT = 1 << 5,
    TR_EVENT_GIVES_PREV = 1 << 6,
    TR_EVENT_GIVES_NEXT = 1 << 7
};

typedef struct {
    uint32_t target, writer, index, parts, part_bytes, data_bytes;
    const uint32_t *enables, *data;
} tr_ram_write;

/** Where the probes report, during a tick. */
typedef struct {
    void (*launch)(void *context);
    void (*stage)(void *context, uint32_t stage, uint32_t activity, uint32_t events,
                  const uint32_t *head);
    void (*write)(void *context, const tr_ram_write *write);
    void (*result)(void *context, uint32_t event);
    void *context;
} tr_probe_sink;

typedef struct {
    /** All state starts as noise from `seed`. `wave` may be NULL. Returns NULL on failure. */
    void *(*open)(uint64_t seed, const char *wave);
    /** Applies `in`, reports the outputs, then gives one rising clock edge. Returns NULL, or why
     * the simulation stopped. */
    const char *(*tick)(void *model, const tr_core_inputs *in, tr_core_outputs *out);
    void (*close)(void *model);
    /** Limits the waveform to these cycles of the next run. */
    void (*limit_wave)(void *model, uint64_t first, uint64_t last);
    /** `sink` is kept, and may be NULL. The function is NULL in a model without probes. */
    void (*observe)(void *model, const tr_probe_sink *sink);
} tr_model_functions;

#define TR_MODEL_SYMBOL "tr_model"
