#include "driver/volume/segy_input.h"

#ifdef TILERIG_HAVE_SEGYIO
#include <errno.h>
#include <inttypes.h>
#include <segyio/segy.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* By SEG-Y revision 2's format code. */
static const tr_number_type sample_types[] = {
    [1] = {4, 'f', true},  [2] = {4, 'i', true},  [3] = {2, 'i', true}, [5] = {4, 'f', true},
    [6] = {8, 'f', true},  [8] = {1, 'i', true},  [9] = {8, 'i', true}, [10] = {4, 'u', true},
    [11] = {2, 'u', true}, [12] = {8, 'u', true}, [16] = {1, 'u', true}};

static uint16_t binary_field(const tr_segy_input *self, int field) {
    int32_t value = 0;
    segy_get_bfield(self->binary_header, field, &value);
    return (uint16_t)value;
}

static uint16_t trace_field(const char *header, int field) {
    int32_t value = 0;
    segy_get_field(header, field, &value);
    return (uint16_t)value;
}

/* A format code is below 256, which tells the byte order. segyio hands over IBM floats big-endian,
 * and is told that other samples are bytes, since it knows only some of their types. */
static tr_status read_format(tr_segy_input *self, tr_error *err) {
    if (segy_binheader(self->file, self->binary_header))
        return TR_FAIL(err, TR_ERR_INPUT, "it is no .npy file, and too short for SEG-Y");
    const uint16_t code = binary_field(self, SEGY_BIN_FORMAT);
    const bool is_little = code > 0 && code % 256 == 0;
    self->format = is_little ? code / 256 : code;
    if (self->format >= (int)TR_COUNT(sample_types) || !sample_types[self->format].bytes)
        return TR_FAIL(err, TR_ERR_INPUT,
                       "it is no .npy file, and as SEG-Y its sample format is %d, not one of 1, 2, "
                       "3, 5, 6, 8 to 12 and 16",
                       self->format);
    self->type = sample_types[self->format];
    self->type.big_endian = !is_little;
    const int told = self->format == SEGY_IBM_FLOAT_4_BYTE ? self->format : SEGY_SIGNED_CHAR_1_BYTE;
    if (segy_set_format(self->file, told | (is_little ? SEGY_LSB : SEGY_MSB)) ||
        segy_binheader(self->file, self->binary_header))
        return TR_FAIL(err, TR_ERR_INPUT, "segyio cannot read its binary header");
    if (binary_field(self, SEGY_BIN_EXT_HEADERS) > INT16_MAX)
        return TR_FAIL(err, TR_ERR_INPUT, "it does not say how many extended headers it has");
    self->first_trace = segy_trace0(self->binary_header);
    return TR_OK;
}

static tr_status read_sampling(tr_segy_input *self, const tr_notes *notes, tr_volume *volume,
                               tr_error *err) {
    char header[SEGY_TRACE_HEADER_SIZE];
    if (segy_traceheader(self->file, 0, header, self->first_trace, 0))
        return TR_FAIL(err, TR_ERR_INPUT, "it has no trace after its %ld bytes of headers",
                       self->first_trace);
    volume->samples = binary_field(self, SEGY_BIN_SAMPLES);
    if (!volume->samples) volume->samples = trace_field(header, SEGY_TR_SAMPLE_COUNT);
    if (!volume->samples) return TR_FAIL(err, TR_ERR_INPUT, "its headers give no trace length");
    const uint16_t of_file = binary_field(self, SEGY_BIN_INTERVAL),
                   of_trace = trace_field(header, SEGY_TR_SAMPLE_INTER);
    volume->interval_ms = (of_file ? of_file : of_trace) / 1000.0;
    if (of_file && of_trace && of_file != of_trace)
        tr_note(notes,
                "the binary header's sample interval of %g ms wins over the first trace's %g ms",
                volume->interval_ms, of_trace / 1000.0);
    volume->dtype = self->type.kind == 'f' && self->type.bytes == 8 ? TR_FLOAT64 : TR_FLOAT32;
    self->trace_bytes = (int)(volume->samples * self->type.bytes);
    self->trace = malloc((size_t)self->trace_bytes);
    return self->trace ? TR_OK : TR_NO_MEMORY(err);
}

static tr_status count_traces(const tr_volume_input *input, uint32_t *count, tr_error *err) {
    const tr_segy_input *self = input->self;
    struct stat info;
    if (stat(input->path, &info) != 0) return TR_FAIL(err, TR_ERR_INPUT, "%s", strerror(errno));
    const int64_t bytes = info.st_size - self->first_trace,
                  each = self->trace_bytes + SEGY_TRACE_HEADER_SIZE;
    if (bytes < each || bytes % each)
        return TR_FAIL(err, TR_ERR_INPUT,
                       "%" PRId64 " bytes are left over after %" PRId64 " traces of %u samples; it "
                       "is cut off, or its traces differ in length",
                       bytes % each, bytes / each, input->volume.samples);
    if (bytes / each > INT32_MAX)
        return TR_FAIL(err, TR_ERR_INPUT, "it has more than the limit of %d traces", INT32_MAX);
    *count = (uint32_t)(bytes / each);
    return TR_OK;
}

static tr_status cannot_read(const tr_volume_input *input, int32_t trace, tr_error *err) {
    return TR_FAIL(err, TR_ERR_SYSTEM, "cannot read trace %d of %s", trace + 1, input->path);
}

tr_status tr_segy_trace_header(const tr_volume_input *input, int32_t trace, char *header,
                               tr_error *err) {
    const tr_segy_input *self = input->self;
    return segy_traceheader(self->file, trace, header, self->first_trace, self->trace_bytes)
               ? cannot_read(input, trace, err)
               : TR_OK;
}

static tr_status read_numbers(const tr_volume_input *input, const tr_volume_reading *how,
                              uint32_t count, int32_t *const numbers[], tr_error *err) {
    for (int32_t trace = 0; trace < (int32_t)count; trace++) {
        char header[SEGY_TRACE_HEADER_SIZE];
        if (how->interrupted && *how->interrupted)
            return TR_FAIL(err, TR_ERR_INTERRUPTED, "interrupted");
        TR_TRY(tr_segy_trace_header(input, trace, header, err));
        for (size_t axis = 0; axis < TR_LINE_AXES; axis++)
            if (segy_get_field(header, how->line_bytes[axis], &numbers[axis][trace]))
                return TR_FAIL(err, TR_ERR_INPUT, "no field of a trace header starts at byte %d",
                               how->line_bytes[axis]);
    }
    return TR_OK;
}

tr_status tr_segy_open(const tr_volume_reading *how, tr_volume_input *input, tr_error *err) {
    tr_segy_input *self = input->self = calloc(1, sizeof(tr_segy_input));
    if (!self) return TR_NO_MEMORY(err);
    self->file = segy_open(input->path, "rb");
    if (!self->file) return TR_FAIL(err, TR_ERR_INPUT, "%s", strerror(errno));
    uint32_t count;
    TR_TRY(read_format(self, err));
    TR_TRY(read_sampling(self, how->notes, &input->volume, err));
    TR_TRY(count_traces(input, &count, err));
    int32_t *both = calloc(count, TR_LINE_AXES * sizeof *both);
    if (!both) return TR_NO_MEMORY(err);
    int32_t *const numbers[] = {both, both + count};
    tr_status status = read_numbers(input, how, count, numbers, err);
    if (!status) status = tr_grid_find(numbers, count, how, &self->grid, err);
    free(both);
    input->volume.inlines = self->grid.counts[TR_INLINES];
    input->volume.crosslines = self->grid.counts[TR_CROSSLINES];
    input->rank = self->grid.traces ? 3 : 2;
    input->by_crossline = self->grid.by_crossline;
    memcpy(input->numbers, self->grid.numbers, sizeof input->numbers);
    return status;
}

void tr_segy_place(const tr_volume_input *input, const tr_span box[TR_LINE_AXES], size_t nth,
                   size_t *i, size_t *j) {
    const tr_span rows = box[TR_INLINES], columns = box[TR_CROSSLINES];
    *i = rows.first + (input->by_crossline ? nth % rows.count : nth / columns.count);
    *j = columns.first + (input->by_crossline ? nth / rows.count : nth % columns.count);
}

tr_status tr_segy_read(const tr_volume_input *input, const tr_slab *slab, tr_error *err) {
    const tr_segy_input *self = input->self;
    const size_t places = (size_t)slab->lines[TR_INLINES].count * slab->lines[TR_CROSSLINES].count;
    const bool is_float = self->type.kind == 'f' && self->type.bytes == sizeof(float),
               is_ibm = self->format == SEGY_IBM_FLOAT_4_BYTE,
               converts = is_ibm || (is_float && self->type.big_endian);
    for (size_t nth = 0, i, j; nth < places; nth++) {
        tr_segy_place(input, slab->lines, nth, &i, &j);
        const int32_t trace = tr_grid_trace(&self->grid, i, j);
        if (trace < 0)
            memset(self->trace, 0, (size_t)self->trace_bytes);
        else if (segy_readtrace(self->file, trace, self->trace, self->first_trace,
                                self->trace_bytes) ||
                 (converts && segy_to_native(self->format, slab->samples, self->trace)))
            return cannot_read(input, trace, err);
        tr_numbers_to_real(converts ? (tr_number_type){sizeof(float), 'f', false} : self->type,
                           self->trace, 1, slab->samples, slab->dtype, tr_slab_trace(slab, 0, i, j),
                           1);
    }
    return TR_OK;
}

void tr_segy_close(void *opened) {
    tr_segy_input *self = opened;
    if (self->file) segy_close(self->file);
    tr_grid_free(&self->grid);
    free(self->trace);
    free(self);
}
#endif
