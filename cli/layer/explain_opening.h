/* The first lines of an explanation: where the time goes, and which hardware key would help. */
#pragma once

#include "tuner/explain/advice.h"
#include "tuner/explain/timeline.h"

typedef struct {
    tr_time_source source;
    tr_run_summary summary;
    tr_advice advice;
} cli_findings;

/** Each line starts with a line end. */
void cli_opening_text(tr_buffer *text, const cli_findings *findings, bool is_network);
/** Adds the same facts to the explanation `root`. */
void cli_opening_json(cJSON *root, const cli_findings *findings);
