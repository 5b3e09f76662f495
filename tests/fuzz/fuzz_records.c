/* The input is a log file. */
#include "base/text.h"
#include "tests/fuzz/support/properties.h"
#include "tuner/record/log_reader.h"
#include "tuner/record/target_string.h"

enum { BLOCK_BYTES = 1 << 16 }; /* Of the reader. */

static tr_status visit(void *context, const tr_log_line *line, tr_error *err) {
    if (!line->record) return TR_OK;
    fuzz_check_record(line->record);
    return tr_target_string_parse(line->record->target, context, err);
}

/* A long comment moves the end of the first block into the log, which must change nothing. */
static void read_across_blocks(const tr_buffer *log, const tr_log_counts *expected) {
    const bool is_utf16 = tr_text_is_utf16(log);
    const size_t unit = is_utf16 ? 2 : 1, mark = is_utf16 ? 2 : 0;
    const size_t low_byte = is_utf16 && log->data[0] == '\xFE';
    const size_t length = (BLOCK_BYTES - mark - log->size / 2 % (BLOCK_BYTES / 2)) / unit;
    tr_buffer moved = {0};
    tr_buffer_append(&moved, log->data, mark);
    char *comment = tr_buffer_extend(&moved, length * unit);
    REQUIRE(comment);
    for (size_t i = 0; i < length; i++)
        comment[i * unit + low_byte] = i + 1 < length ? '#' : '\n';
    tr_buffer_append(&moved, log->data + mark, log->size - mark);

    tr_error err;
    tr_log_counts counts;
    const char *path = fuzz_file(moved.data, moved.size);
    REQUIRE_OK(tr_log_read(path, &(tr_log_scan){.counts = &counts}, &err), &err);
    REQUIRE(counts.records == expected->records && counts.damaged == expected->damaged);
    tr_buffer_free(&moved);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tr_error err = {""};
    tr_buffer log = fuzz_copy(data, size);
    tr_target_string target = {0};
    tr_log_counts counts;
    const tr_log_scan scan = {.visit = visit,
                              .context = &target,
                              .notes = &fuzz_notes,
                              .spelt = size % 2,
                              .counts = &counts};
    if (fuzz_accepted(tr_log_read(fuzz_file(data, size), &scan, &err), &err) && size % 7 == 0)
        read_across_blocks(&log, &counts);
    tr_target_string_free(&target);
    tr_buffer_free(&log);
    return 0;
}
