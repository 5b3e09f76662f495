/* A compiled network in a file; docs/deploying.md has the format. tuner/bundle.h makes one. */
#pragma once

#include "driver/runtime/compiled.h"

enum { TR_BUNDLE_FORMAT = 1, TR_MAX_BUNDLE_BYTES = 1 << 30 };

/** Start from {0}; call tr_bundle_free whatever happens. It must stay where it is. */
typedef struct {
    tr_buffer file;
    tr_compiled compiled; /* It points into `file`. */
} tr_bundle;

/** Whether the name ends in .tilerig, or a regular file starts as a bundle does. */
bool tr_is_bundle_file(const char *path);
/** Reads and checks it. A damaged or newer one gives TR_ERR_INPUT, and a bad stream TR_ERR_STREAM.
 */
tr_status tr_bundle_read(const char *path, tr_bundle *bundle, tr_error *err);
/** The same for bytes that the caller has put into `file`. */
tr_status tr_bundle_parse(tr_bundle *bundle, tr_error *err);
/** Its first half, after which the network still needs tr_compiled_check. */
tr_status tr_bundle_decode(tr_bundle *bundle, tr_error *err);
void tr_bundle_free(tr_bundle *bundle);

/** Fills the empty `file`. The network must have a sample. */
tr_status tr_bundle_encode(const tr_compiled *compiled, tr_buffer *file, tr_error *err);
/** Sets the size and the checksum in the header of `file`, if it is long enough to have one. */
void tr_bundle_seal(tr_buffer *file);
