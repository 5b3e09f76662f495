#include "driver/stimulus/compare.h"

#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "driver/port/replay.h"
#include "sim/functional/functional.h"
#include "sim/timing/timing.h"

enum { BLOCK_BYTES = 64, UNREAD_BYTE = 0xA5 };

tr_status tr_case_blank_unread(tr_case *made, tr_error *err) {
    const tr_stream stream = tr_case_stream(made);
    const size_t size = made->before.size;
    bool *is_loaded = calloc(size / BLOCK_BYTES + 1, sizeof *is_loaded);
    if (!is_loaded) return TR_NO_MEMORY(err);
    for (uint32_t index = 0; index < stream.insn_count; index++) {
        tr_insn insn;
        tr_insn_decode(stream.isa, tr_stream_bytes(&stream, index), &insn);
        for (uint32_t y = 0; insn.opcode == TR_OP_LOAD && insn.x_size && y < insn.y_size; y++) {
            const uint64_t row = tr_insn_row_address(&made->isa.hw, &insn, y);
            const uint64_t end = TR_MIN(row + tr_insn_row_bytes(&made->isa.hw, &insn), size);
            for (uint64_t block = row / BLOCK_BYTES; block * BLOCK_BYTES < end; block++)
                is_loaded[block] = true;
        }
    }
    for (size_t at = 0; at < size; at += BLOCK_BYTES)
        if (!is_loaded[at / BLOCK_BYTES])
            memset(made->before.data + at, UNREAD_BYTE, TR_MIN(size - at, BLOCK_BYTES));
    free(is_loaded);
    return TR_OK;
}

tr_status tr_case_simulate(tr_case *made, tr_error *err) {
    tr_stream stream = tr_case_stream(made);
    tr_stream_stats stats;
    TR_TRY(tr_stream_check_runnable(&stream, TR_CHECK_PLAIN, &stats, err));
    tr_buffer_truncate(&made->after, 0);
    TR_TRY(tr_buffer_add(&made->after, tr_buffer_text(&made->before), made->before.size, err));
    tr_dram dram = {TR_ITEMS(made->after, uint8_t), made->after.size};
    stream.known = dram.bytes;
    tr_functional *sim = NULL;
    tr_status status = tr_functional_open(&made->isa.hw, NULL, 0, &sim, err);
    if (!status) status = tr_functional_run(sim, &stream, &dram, err);
    tr_functional_close(sim);
    made->has_after = status == TR_OK;
    return status;
}

tr_status tr_case_move(const tr_case *moved, uint64_t origin, const uint64_t *bases,
                       tr_buffer *insns, tr_error *err) {
    TR_TRY(tr_buffer_add(insns, moved->insns.data, moved->insns.size, err));
    for (size_t at = 0; origin && at < insns->size; at += TR_INSN_BYTES) {
        uint8_t *bytes = TR_ITEMS(*insns, uint8_t) + at;
        tr_insn insn;
        tr_insn_decode(&moved->isa, bytes, &insn);
        if (!tr_insn_is_transfer(&insn) || insn.x_size == 0) continue;
        const tr_memory type = (tr_memory)insn.memory_type;
        insn.dram_base += (uint32_t)((origin - (bases ? bases[type] : 0)) >>
                                     tr_hw_log_element_bytes(&moved->isa.hw, type));
        TR_TRY(tr_insn_encode(&moved->isa, &insn, bytes, err));
    }
    return TR_OK;
}

static bool is_blank(const uint8_t *bytes, size_t size) {
    return bytes[0] == UNREAD_BYTE && memcmp(bytes, bytes + 1, size - 1) == 0;
}

/* A board that can fill its own memory is not sent the blocks that tr_case_blank_unread has set. */
static tr_status upload(tr_port *port, const tr_stream *stream, tr_error *err) {
    const uint8_t *image = stream->known;
    const size_t size = (size_t)stream->known_bytes;
    const uint64_t origin = stream->known_address;
    size_t pending = 0; /* Where the blocks start that are still to be written. */
    for (size_t at = 0; port->driver->fill && at < size; at += BLOCK_BYTES) {
        const size_t end = TR_MIN(at + BLOCK_BYTES, size);
        if (!is_blank(image + at, end - at)) continue;
        if (pending == 0) TR_TRY(tr_port_fill(port, origin + at, UNREAD_BYTE, size - at, err));
        TR_TRY(tr_port_write(port, origin + pending, image + pending, at - pending, err));
        pending = end;
    }
    TR_TRY(tr_port_write(port, origin + pending, image + pending, size - pending, err));
    return tr_port_write(port, tr_port_insn_address(stream->data_bytes), stream->insns,
                         (size_t)stream->insn_count * TR_INSN_BYTES, err);
}

/* The timing model knows neither a user's changes nor back-pressure, under which the memory also
 * takes long to answer each write. */
static uint64_t patience(const tr_port *port, const tr_stream_stats *stats, uint64_t predicted) {
    enum { SLOWDOWN = 10, SPARE_CYCLES = 10000, ANSWER_CYCLES = 32 };
    const uint64_t calm = SLOWDOWN * predicted + SPARE_CYCLES;
    if (!port->stall_percent) return calm;
    return calm * 100 / (100 - port->stall_percent) + ANSWER_CYCLES * stats->rows;
}

/* Over a slow link the result is checked by its CRC, and is read only if that is wrong. */
static tr_status check_result(tr_port *port, const tr_case *made, uint64_t origin, tr_error *err) {
    bool same;
    TR_TRY(tr_port_holds(port, origin, made->after.data, made->after.size, &same, err));
    if (same) return TR_OK;
    tr_buffer image = {0};
    tr_status status = tr_buffer_extend(&image, made->after.size)
                           ? tr_port_read(port, origin, image.data, image.size, err)
                           : TR_NO_MEMORY(err);
    if (!status) status = tr_replay_compare(made, &image, "the right result", err);
    if (!status && port->driver->crc)
        status = TR_FAIL(err, TR_ERR_MISMATCH, "its result had a wrong CRC, but read back right");
    tr_buffer_free(&image);
    return status;
}

static tr_status run_moved(tr_port *port, const tr_stream *stream, uint64_t predicted,
                           tr_run_report *report, tr_error *err) {
    TR_TRY(tr_stream_check(stream, port->portable ? TR_CHECK_PORTABLE : TR_CHECK_PLAIN,
                           &report->stats, err));
    TR_TRY(upload(port, stream, err));
    port->cycle_cap = patience(port, &report->stats, predicted);
    const tr_status status = tr_port_launch(port, stream, report, err);
    port->cycle_cap = 0;
    return status;
}

tr_status tr_case_try(tr_port *port, const tr_case *made, uint64_t origin, tr_run_report *report,
                      uint64_t *predicted, tr_error *err) {
    tr_buffer insns = {0};
    tr_stream stream = tr_case_stream(made);
    *report = (tr_run_report){0};
    tr_status status = tr_case_move(made, origin, NULL, &insns, err);
    stream.insns = TR_ITEMS(insns, uint8_t);
    stream.known_address = origin;
    stream.data_bytes += origin;
    if (!status) status = tr_timing_predict(&stream, NULL, predicted, err);
    if (!status) status = run_moved(port, &stream, *predicted, report, err);
    tr_buffer_free(&insns);
    return status ? status : check_result(port, made, origin, err);
}
