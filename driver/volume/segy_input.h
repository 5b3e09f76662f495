/* Reads SEG-Y through segyio. The writer takes its headers from here. */
#pragma once

#include "driver/volume/grid.h"
#include "driver/workload/numbers.h"

typedef struct {
    struct segy_file_handle *file;
    char binary_header[400]; /* Big-endian, whatever the file is. */
    int format, trace_bytes;
    long first_trace;
    tr_number_type type;
    tr_grid grid;
    void *trace;
} tr_segy_input;

tr_status tr_segy_open(const tr_volume_reading *how, tr_volume_input *input, tr_error *err);
tr_status tr_segy_read(const tr_volume_input *input, const tr_slab *slab, tr_error *err);
void tr_segy_close(void *opened);
/** `trace` counts from 0; `header` takes 240 bytes. */
tr_status tr_segy_trace_header(const tr_volume_input *input, int32_t trace, char *header,
                               tr_error *err);
/** The `nth` place of a box, in the order of the input's file. */
void tr_segy_place(const tr_volume_input *input, const tr_span box[TR_LINE_AXES], size_t nth,
                   size_t *i, size_t *j);
