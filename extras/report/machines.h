/* Which hardware each result is of, and what the page calls it. */
#pragma once

#include "extras/report/report.h"
#include "extras/report/report_data.h"

/** Sets `hardware` and `shown_hardware` in every result that was read, and in every curve. */
tr_status tr_name_machines(const tr_report_request *request, tr_report_data *data, tr_error *err);
/** "sim, ulx3s", or only the device if its hardware needs no mention. */
void tr_append_machine(tr_buffer *text, const tr_report_result *result);
