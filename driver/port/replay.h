/* Runs a case on a port and compares the whole image. */
#pragma once

#include "driver/port/port.h"
#include "isa/case.h"

/** `image` receives the memory after the run. TR_ERR_MISMATCH, with the first wrong byte and the
 * instruction that stores it, if the case has another result. The stream may leave tokens over. */
tr_status tr_replay(tr_port *port, const tr_case *replayed, tr_buffer *image, tr_run_report *report,
                    tr_error *err);
/** That comparison alone. `source` says in the message where the case's result came from. */
tr_status tr_replay_compare(const tr_case *replayed, const tr_buffer *image, const char *source,
                            tr_error *err);
/** The last store to `address` in stream order. */
bool tr_find_store(const tr_stream *stream, uint64_t address, uint32_t *index);
