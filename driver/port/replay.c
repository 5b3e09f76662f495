#include "driver/port/replay.h"

bool tr_find_store(const tr_stream *stream, uint64_t address, uint32_t *index) {
    for (*index = stream->insn_count; (*index)-- > 0;) {
        tr_insn insn;
        tr_insn_decode(stream->isa, tr_stream_bytes(stream, *index), &insn);
        for (uint32_t y = 0; insn.opcode == TR_OP_STORE && y < insn.y_size; y++)
            if (address - tr_insn_row_address(&stream->isa->hw, &insn, y) <
                tr_insn_row_bytes(&stream->isa->hw, &insn))
                return true;
    }
    return false;
}

tr_status tr_replay_compare(const tr_case *replayed, const tr_buffer *image, const char *source,
                            tr_error *err) {
    const tr_stream stream = tr_case_stream(replayed);
    const uint8_t *got = TR_ITEMS(*image, uint8_t), *wanted = TR_ITEMS(replayed->after, uint8_t);
    size_t wrong = 0, first = 0;
    for (size_t at = 0; at < image->size; at++)
        if (got[at] != wanted[at] && wrong++ == 0) first = at;
    if (wrong == 0) return TR_OK;
    uint32_t index;
    const bool stored = tr_find_store(&stream, first, &index);
    return TR_FAIL(err, TR_ERR_MISMATCH,
                   "%zu of %zu bytes differ from %s; first at byte %zu: device 0x%02x, "
                   "expected 0x%02x; stored by %s",
                   wrong, image->size, source, first, got[first], wanted[first],
                   stored ? tr_stream_label(&stream, index).text : "no instruction");
}

tr_status tr_replay(tr_port *port, const tr_case *replayed, tr_buffer *image, tr_run_report *report,
                    tr_error *err) {
    const tr_stream stream = tr_case_stream(replayed);
    TR_TRY(tr_port_run_with_leftovers(port, &stream, report, err));
    tr_buffer_truncate(image, 0);
    if (!tr_buffer_extend(image, replayed->before.size)) return TR_NO_MEMORY(err);
    TR_TRY(tr_port_read(port, 0, image->data, image->size, err));
    return replayed->has_after ? tr_replay_compare(replayed, image, "dram_after.bin", err) : TR_OK;
}
