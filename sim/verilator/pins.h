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

typedef struct {
    /** All state starts as noise from `seed`. `wave` may be NULL. Returns NULL on failure. */
    void *(*open)(uint64_t seed, const char *wave);
    /** Applies `in`, reports the outputs, then gives one rising clock edge. Returns NULL, or why
     * the simulation stopped. */
    const char *(*tick)(void *model, const tr_core_inputs *in, tr_core_outputs *out);
    void (*close)(void *model);
} tr_model_functions;

#define TR_MODEL_SYMBOL "tr_model"
