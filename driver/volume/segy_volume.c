/* Writes SEG-Y through segyio, with 4-byte IEEE samples. */
#include "driver/volume/segy_input.h"

#ifdef TILERIG_HAVE_SEGYIO
#include <errno.h>
#include <math.h>
#include <segyio/segy.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FORMAT = SEGY_IEEE_FLOAT_4_BYTE, CARD_BYTES = 80, CARDS = 40 };

typedef struct {
    segy_file *file;
    const tr_segy_input *origin; /* NULL if the headers are made here. */
    long first_trace;
    int32_t interval_us;
    float samples[];
} writer;

static tr_status cannot_write(const tr_volume_output *output, tr_error *err) {
    return TR_FAIL(err, TR_ERR_SYSTEM, "cannot write %s: %s", output->file.path, strerror(errno));
}

/* As bytes: segyio would take an ASCII header for EBCDIC. */
static tr_status copy_file_headers(const tr_volume_output *output, long bytes, tr_error *err) {
    FILE *from = fopen(output->input->path, "rbe");
    tr_status status = TR_OK;
    char block[SEGY_BINARY_HEADER_SIZE];
    for (long done = 0; !status && done < bytes; done += (long)sizeof block)
        status =
            from && fread(block, sizeof block, 1, from)
                ? tr_file_write_all(output->file.fd, output->file.path, block, sizeof block, err)
                : TR_FAIL(err, TR_ERR_SYSTEM, "cannot read %s again", output->input->path);
    if (from) fclose(from);
    return status;
}

static tr_status make_file_headers(const tr_volume_output *output, char *binary, tr_error *err) {
    writer *self = output->self;
    const tr_volume *volume = &output->workload->volume;
    const double interval_us = round(volume->interval_ms * 1000);
    if (volume->samples > INT16_MAX || interval_us < 1 || interval_us > INT16_MAX ||
        (uint64_t)volume->inlines * volume->crosslines > INT32_MAX)
        return TR_FAIL(err, TR_ERR_INPUT,
                       "SEG-Y holds up to %d traces of %d samples, 0.001 to 32.767 ms apart; write "
                       "this volume as .npy",
                       INT32_MAX, INT16_MAX);
    self->interval_us = (int32_t)interval_us;
    const char *const cards[CARDS] = {("Written by tilerig " TILERIG_VERSION),
                                      output->workload->name,
                                      "Inline at byte 189, crossline at byte 193, both from 1",
                                      [CARDS - 2] = "SEG Y REV1", "END TEXTUAL HEADER"};
    char text[SEGY_TEXT_HEADER_SIZE + 1];
    for (size_t card = 0; card < CARDS; card++)
        snprintf(text + card * CARD_BYTES, CARD_BYTES + 1, "C%2zu %-76.76s", (card + 1) % 100,
                 cards[card] ? cards[card] : "");
    segy_set_bfield(binary, SEGY_BIN_INTERVAL, self->interval_us);
    segy_set_bfield(binary, SEGY_BIN_SEGY_REVISION, 0x100);
    segy_set_bfield(binary, SEGY_BIN_TRACE_FLAG, 1);
    return segy_write_textheader(self->file, 0, text) ? cannot_write(output, err) : TR_OK;
}

static tr_status start(tr_volume_output *output, tr_error *err) {
    const uint32_t samples = output->workload->volume.samples;
    if (output->workload->op->attribute <= TR_HILBERT)
        return TR_FAIL(err, TR_ERR_INPUT,
                       "%s gives complex values, which SEG-Y cannot hold; write a .npy file",
                       output->workload->op->name);
    writer *self = output->self = calloc(1, sizeof(writer) + samples * sizeof(float));
    if (!self) return TR_NO_MEMORY(err);
    const tr_segy_input *origin = self->origin =
        output->input->format == &tr_volume_segy ? output->input->self : NULL;
    char binary[SEGY_BINARY_HEADER_SIZE] = {0};
    if (origin) memcpy(binary, origin->binary_header, sizeof binary);
    self->first_trace = segy_trace0(binary);
    if (origin) TR_TRY(copy_file_headers(output, self->first_trace, err));
    self->file = segy_open(output->file.temporary.text, "r+b");
    const int order = origin && !origin->type.big_endian ? SEGY_LSB : SEGY_MSB;
    if (!self->file || segy_set_format(self->file, FORMAT | order))
        return cannot_write(output, err);
    if (!origin) TR_TRY(make_file_headers(output, binary, err));
    segy_set_bfield(binary, SEGY_BIN_FORMAT, FORMAT);
    segy_set_bfield(binary, SEGY_BIN_SAMPLES, (int32_t)samples);
    return segy_write_binheader(self->file, binary) ? cannot_write(output, err) : TR_OK;
}

static void make_trace_header(const writer *self, int32_t trace, int32_t i, int32_t j,
                              int32_t samples, char *header) {
    const int32_t fields[][2] = {{SEGY_TR_SEQ_LINE, j + 1},
                                 {SEGY_TR_SEQ_FILE, trace + 1},
                                 {SEGY_TR_TRACE_ID, 1},
                                 {SEGY_TR_SAMPLE_COUNT, samples},
                                 {SEGY_TR_SAMPLE_INTER, self->interval_us},
                                 {SEGY_TR_INLINE, i + 1},
                                 {SEGY_TR_CROSSLINE, j + 1}};
    for (size_t k = 0; k < TR_COUNT(fields); k++)
        segy_set_field(header, fields[k][0], fields[k][1]);
}

static tr_status write_trace(const tr_volume_output *output, const tr_slab *slab, size_t i,
                             size_t j, tr_error *err) {
    writer *self = output->self;
    const int32_t trace = self->origin ? tr_grid_trace(&self->origin->grid, i, j)
                                       : (int32_t)(i * output->workload->volume.crosslines + j);
    if (trace < 0) return TR_OK;
    char header[SEGY_TRACE_HEADER_SIZE] = {0};
    if (self->origin)
        TR_TRY(tr_segy_trace_header(output->input, trace, header, err));
    else
        make_trace_header(self, trace, (int32_t)i, (int32_t)j, (int32_t)slab->samples, header);
    tr_numbers_to_real((tr_number_type){(uint32_t)tr_dtype_bytes(slab->dtype), 'f', false},
                       tr_slab_trace(slab, 0, i, j), 1, slab->samples, TR_FLOAT32, self->samples,
                       1);
    const int bytes = (int)(slab->samples * sizeof(float));
    if (segy_from_native(FORMAT, slab->samples, self->samples) ||
        segy_write_traceheader(self->file, trace, header, self->first_trace, bytes) ||
        segy_writetrace(self->file, trace, self->samples, self->first_trace, bytes))
        return cannot_write(output, err);
    return TR_OK;
}

static tr_status write_box(const tr_volume_output *output, const tr_slab *slab,
                           const tr_span box[TR_LINE_AXES], tr_error *err) {
    const size_t places = (size_t)box[TR_INLINES].count * box[TR_CROSSLINES].count;
    for (size_t nth = 0, i, j; nth < places; nth++) {
        tr_segy_place(output->input, box, nth, &i, &j);
        TR_TRY(write_trace(output, slab, i, j, err));
    }
    return TR_OK;
}

static tr_status finish(const tr_volume_output *output, tr_status status, tr_error *err) {
    writer *self = output->self;
    if (!status && segy_flush(self->file, false)) status = cannot_write(output, err);
    if (self->file && segy_close(self->file) && !status) status = cannot_write(output, err);
    free(self);
    return status;
}

const tr_volume_format tr_volume_segy = {tr_segy_open, tr_segy_read, tr_segy_close,
                                         start,        write_box,    finish};
#else
static tr_status refuse(tr_error *err) {
    return TR_FAIL(
        err, TR_ERR_SYSTEM,
        "this build has no SEG-Y: install segyio (package libsegyio-dev) and build again");
}

static tr_status open_input(const tr_volume_reading *how, tr_volume_input *input, tr_error *err) {
    (void)how, (void)input;
    return refuse(err);
}

static tr_status start(tr_volume_output *output, tr_error *err) {
    (void)output;
    return refuse(err);
}

const tr_volume_format tr_volume_segy = {.open = open_input, .start = start};
#endif
