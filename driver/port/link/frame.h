/* The link's frames as bytes; docs/link.md describes them. */
#pragma once

#include "base/buffer.h"

enum {
    TR_LINK_VERSION = 1,
    TR_LINK_SEQUENCES = 32,
    TR_LINK_MAX_PAYLOAD = 65535,
    TR_LINK_IDENTITY_BYTES = 512,
};

typedef enum {
    TR_LINK_IDENTIFY,
    TR_LINK_READ,
    TR_LINK_CRC,
    TR_LINK_REGISTER,
    TR_LINK_WRITE, /* From here on they have side effects, and each takes a sequence number. */
    TR_LINK_FILL,
    TR_LINK_RUN,
    TR_LINK_RESET,
} tr_link_op;

/** The `value` of TR_LINK_REGISTER. */
enum { TR_LINK_AFTER_RUN = 1, TR_LINK_CLOCK = 2 };

typedef enum { TR_LINK_DONE, TR_LINK_OUT_OF_ORDER, TR_LINK_DAMAGED, TR_LINK_BUSY } tr_link_status;

typedef struct {
    tr_link_op op;
    uint8_t sequence, tag, value;
    uint32_t address, count;
    const uint8_t *payload; /* `count` bytes, for TR_LINK_WRITE. */
} tr_link_request;

typedef struct {
    uint8_t tag, next_sequence;
    tr_link_status status;
    bool core_busy;
    uint32_t length;
    const uint8_t *payload;
    size_t frame_bytes;
} tr_link_reply;

typedef enum { TR_FRAME_NONE, TR_FRAME_CUT, TR_FRAME_HEAD, TR_FRAME_WHOLE } tr_frame_state;

static inline bool tr_link_has_effect(tr_link_op op) {
    return op >= TR_LINK_WRITE;
}

void tr_link_encode(const tr_link_request *request, tr_buffer *frame);
/** The payload bytes of the reply to a request that succeeds. */
uint32_t tr_link_reply_length(const tr_link_request *request);
/** Whether a reply starts at `bytes`. From TR_FRAME_HEAD on, `reply` is filled in, but only a whole
 * frame has had its CRC checked. */
tr_frame_state tr_link_decode(const uint8_t *bytes, size_t size, tr_link_reply *reply);
