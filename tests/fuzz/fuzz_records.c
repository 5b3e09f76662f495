/* The input is a log file. */
#include "tests/fuzz/support/properties.h"
#include "tuner/record/log_reader.h"
#include "tuner/record/target_string.h"

static tr_status visit(void *context, const tr_log_line *line, tr_error *err) {
    if (!line->record) return TR_OK;
    fuzz_check_record(line->record);
    return tr_target_string_parse(line->record->target, context, err);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    tr_error err = {""};
    tr_target_string target = {0};
    const tr_log_scan scan = {
        .visit = visit, .context = &target, .notes = &fuzz_notes, .spelt = size % 2};
    fuzz_accepted(tr_log_read(fuzz_file(data, size), &scan, &err), &err);
    tr_target_string_free(&target);
    return 0;
}
