/* One HTML page from logs and results. It has no script and refers to no other file. */
#pragma once

#include "base/buffer.h"
#include "isa/board_name.h"
#include "isa/hw.h"

typedef struct {
    const char *const *inputs; /* Files, known by their content, and folders of them. */
    size_t input_count;
    const char *output;
    const tr_hw *hw; /* These are tried beside the boards for a result's fingerprint. */
    const tr_hw_name *hw_names;
    size_t hw_count;
    const tr_notes *notes;
} tr_report_request;

/** Refuses an output that is one of the files read. On failure the output is left as it was. */
tr_status tr_report_write(const tr_report_request *request, tr_error *err);
