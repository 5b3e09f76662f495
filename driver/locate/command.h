/* The commands that replay a saved case, for users to paste. */
#pragma once

#include "driver/device_spec.h"
#include "driver/locate/finding.h"

/** As tr_finding_describe, and then the command for the small case if there is one. */
void tr_describe_with_command(const tr_finding *finding, const tr_device_spec *spec,
                              tr_buffer *text);
/** Appends a line that starts with `purpose`, such as "to replay it". */
void tr_add_exec_command(tr_buffer *text, const char *purpose, const char *folder, size_t cases,
                         const tr_device_spec *spec);
/** Appends the options that make the device behave as it did, but not --hw. */
void tr_add_device_options(tr_buffer *text, const tr_device_spec *spec);
