#include "extras/logtool/convert.h"

#include <strings.h>
#include <unistd.h>

#include "base/file.h"
#include "base/known_names.h"
#include "base/lock.h"
#include "extras/logtool/row.h"
#include "tuner/record/format_0_1.h"
#include "tuner/record/pickle/line.h"

enum { WRITE_BYTES = 1 << 16 };

static const char *const form_names[] = {"0.2", "0.1", "pickle", "csv"};

tr_status tr_log_form_find(const char *name, tr_log_form *form, tr_error *err) {
    if (strcasecmp(name, "json") == 0) name = form_names[TR_FORM_0_2];
    for (*form = 0; *form < TR_COUNT(form_names); ++*form)
        if (strcasecmp(name, form_names[*form]) == 0) return TR_OK;
    return tr_refuse_name("format", name, form_names, TR_COUNT(form_names), err);
}

typedef struct {
    const tr_convert_options *options;
    int fd;
    tr_buffer text;
    size_t unnamed; /* Records whose operator has no known task in 0.2. */
} converter;

static tr_status append_record(const tr_record *record, tr_log_form form, tr_buffer *text,
                               tr_error *why) {
    if (form == TR_FORM_PICKLE) return tr_pickle_line_format(record->root, text, why);
    cJSON *old = form == TR_FORM_0_1 ? tr_record_to_0_1(record->root) : NULL;
    tr_json_format(text, form == TR_FORM_0_1 ? old : record->root);
    cJSON_Delete(old);
    return tr_buffer_status(text, why);
}

/* The forms have different limits, and a record past those of its new form would be lost. */
static tr_status read_back(const char *line, size_t length, tr_error *why) {
    tr_record again;
    const tr_line_kind kind = tr_record_parse(line, length, false, &again, why);
    tr_record_free(&again);
    if (kind == TR_LINE_RECORD) return TR_OK;
    return TR_FAIL(why, TR_ERR_INPUT, "it could not be read in the new form: %s", why->text);
}

/* False if the line is to stay as it is. */
static bool rewrite(converter *self, const tr_log_line *line) {
    const tr_record *record = line->record;
    const tr_log_form form = self->options->form;
    if (!record || strcmp(tr_record_form(record), form_names[form]) == 0) return false;
    tr_error why = {""};
    tr_buffer *text = &self->text;
    const size_t start = text->size;
    if (append_record(record, form, text, &why) ||
        read_back(text->data + start, text->size - start, &why)) {
        tr_buffer_truncate(text, start);
        tr_note(self->options->notes, "%s:%zu: keeping this line as it is: %s", line->path,
                line->number, why.text);
        return false;
    }
    self->unnamed += form != TR_FORM_0_1 && record->is_0_1 &&
                     tr_task_is_operator_0_1(record->task, record->args);
    return true;
}

static tr_status flush(converter *self, tr_error *err) {
    const char *name = self->options->out ? self->options->out : "the results";
    TR_TRY(tr_buffer_status(&self->text, err));
    TR_TRY(tr_file_write_all(self->fd, name, self->text.data, self->text.size, err));
    tr_buffer_truncate(&self->text, 0);
    return TR_OK;
}

static tr_status visit(void *context, const tr_log_line *line, tr_error *err) {
    converter *self = context;
    if (self->options->form == TR_FORM_CSV) {
        if (!line->record) return TR_OK;
        cJSON *row = tr_row_of_record(line);
        if (!row) return TR_NO_MEMORY(err);
        tr_row_append_csv(row, &self->text);
        cJSON_Delete(row);
    } else if (!tr_log_line_is_blank(line)) {
        if (!rewrite(self, line)) tr_buffer_append(&self->text, line->text, line->length);
        tr_buffer_append(&self->text, "\n", 1);
    }
    return self->text.size < WRITE_BYTES ? TR_OK : flush(self, err);
}

static tr_status convert(const char *in, const tr_convert_options *options, int fd,
                         tr_log_counts *counts, tr_error *err) {
    converter self = {.options = options, .fd = fd};
    const tr_log_scan scan = {.visit = visit,
                              .context = &self,
                              .notes = options->notes,
                              .notes_all_damage = true,
                              .keep_spelling = true,
                              .counts = counts};
    if (options->form == TR_FORM_CSV) tr_row_append_csv(NULL, &self.text);
    tr_status status = tr_log_read(in, &scan, err);
    if (!status) status = flush(&self, err);
    tr_buffer_free(&self.text);
    TR_TRY(status);
    if (counts->damaged && options->form != TR_FORM_CSV)
        tr_note(options->notes, "the %zu damaged lines are copied as they are", counts->damaged);
    if (self.unnamed)
        tr_note(options->notes,
                "%zu records keep their operator's name, as its later task is not known here; TVM "
                "will not look them up",
                self.unnamed);
    return TR_OK;
}

tr_status tr_log_convert(const char *in, const tr_convert_options *options, tr_log_counts *counts,
                         tr_error *err) {
    if (!options->out) return convert(in, options, options->fd, counts, err);
    const bool in_place = tr_path_is_file(in) && tr_path_same_file(in, options->out);
    if (in_place && options->form == TR_FORM_CSV)
        return TR_FAIL(err, TR_ERR_INPUT, "CSV cannot be read back, so it may not replace %s", in);
    TR_TRY(tr_file_check_writable(options->out, err));
    int lock = -1;
    if (in_place) TR_TRY(tr_lock_open(in, &lock, err));
    tr_replacement file;
    tr_status status = tr_replacement_open(options->out, &file, err);
    if (!status)
        status = tr_replacement_close(&file, convert(in, options, file.fd, counts, err), err);
    if (in_place) close(lock);
    return status;
}
