#include "driver/port/link/frame.h"

#include <string.h>

#include "base/crc.h"

enum { REQUEST_MARK = 0xA5, REPLY_MARK = 0x5A, REPLY_HEAD_BYTES = 5, CRC_BYTES = 4 };

/* The board leaves out CRC-32's final inversion. */
static void append_checked(tr_buffer *frame, const uint8_t *bytes, size_t size) {
    const uint32_t crc = ~tr_crc32(0, bytes, size);
    tr_buffer_append(frame, bytes, size);
    tr_buffer_append(frame, &crc, CRC_BYTES);
}

void tr_link_encode(const tr_link_request *request, tr_buffer *frame) {
    uint8_t header[10] = {(uint8_t)((uint32_t)request->sequence << 3 | request->op),
                          request->tag, [9] = request->value};
    memcpy(header + 2, &request->address, 4);
    memcpy(header + 6, &request->count, 3);
    tr_buffer_append(frame, &(uint8_t){REQUEST_MARK}, 1);
    append_checked(frame, header, sizeof header);
    if (request->op == TR_LINK_WRITE) append_checked(frame, request->payload, request->count);
}

uint32_t tr_link_reply_length(const tr_link_request *request) {
    if (tr_link_has_effect(request->op)) return 0;
    return request->op == TR_LINK_CRC ? CRC_BYTES : request->count;
}

tr_frame_state tr_link_decode(const uint8_t *bytes, size_t size, tr_link_reply *reply) {
    if (size > 0 && bytes[0] != REPLY_MARK) return TR_FRAME_NONE;
    if (size < REPLY_HEAD_BYTES) return TR_FRAME_CUT;
    *reply = (tr_link_reply){.tag = bytes[1],
                             .status = (tr_link_status)(bytes[2] & 3),
                             .core_busy = bytes[2] & 4,
                             .next_sequence = bytes[2] >> 3,
                             .length = bytes[3] | (uint32_t)bytes[4] << 8,
                             .payload = bytes + REPLY_HEAD_BYTES};
    reply->frame_bytes = REPLY_HEAD_BYTES + reply->length + CRC_BYTES;
    if (size < reply->frame_bytes) return TR_FRAME_HEAD;
    return ~tr_crc32(0, bytes + 1, reply->frame_bytes - 1) == 0 ? TR_FRAME_WHOLE : TR_FRAME_NONE;
}
