#include "tuner/resolve/workloads.h"

#include <string.h>
#include <strings.h>

#include "base/file.h"
#include "base/map.h"
#include "base/text.h"
#include "driver/workload/keys.h"
#include "driver/workload/table.h"
#include "tuner/record/log_reader.h"
#include "tuner/record/vta_task.h"

enum { MAX_FILE_BYTES = 1 << 30, MAX_TABLE_BYTES = 64 << 20 };

/* `row` is NULL for the whole table. */
static tr_status from_built_in(const tr_built_in_table *table, const char *row,
                               tr_buffer *workloads, tr_error *err) {
    tr_buffer rows = {0}, names = {0};
    tr_status status = tr_table_parse_csv(table->csv, table->name, NULL, &rows, err);
    const size_t before = workloads->size;
    for (size_t i = 0; i < TR_LENGTH(rows, tr_workload); i++) {
        const tr_workload *workload = &TR_ITEMS(rows, tr_workload)[i];
        if (!row || strcasecmp(row, workload->name) == 0)
            tr_buffer_append(workloads, workload, sizeof *workload);
        tr_buffer_list(&names, workload->name);
    }
    if (!status && workloads->size == before)
        status = TR_FAIL(err, TR_ERR_INPUT, "%s is no file and no row of %s: %s", row, table->name,
                         tr_buffer_text(&names));
    tr_buffer_free(&rows);
    tr_buffer_free(&names);
    return status;
}

typedef struct {
    tr_buffer *workloads;
    tr_map seen;
    size_t foreign;
} log_listing;

static tr_status list_record(void *context, const tr_log_line *line, tr_error *err) {
    log_listing *self = context;
    if (!line->record) return TR_OK;
    if (!tr_vta_is_task(line->record->task)) {
        self->foreign++;
        return TR_OK;
    }
    tr_workload workload;
    TR_TRY_AT(tr_record_workload(line->record, &workload, err), err, "%s:%zu", line->path,
              line->number);
    const tr_workload_text shape = tr_workload_format(&workload);
    const size_t known = tr_map_count(&self->seen);
    size_t number;
    TR_TRY(tr_map_number(&self->seen, shape.text, strlen(shape.text), &number, err));
    if (number == known) tr_buffer_append(self->workloads, &workload, sizeof workload);
    return TR_OK;
}

static tr_status from_log(const tr_json_file *file, const tr_notes *notes, tr_buffer *workloads,
                          tr_error *err) {
    log_listing listing = {.workloads = workloads};
    const tr_log_scan scan = {.visit = list_record, .context = &listing, .notes = notes};
    tr_status status = tr_log_read_text(file->path, &file->text, &scan, err);
    if (!status && listing.foreign)
        tr_note(notes, "%s: skipping %zu records of tasks that are not VTA's", file->path,
                listing.foreign);
    if (!status && tr_map_count(&listing.seen) == 0)
        status = TR_FAIL(err, TR_ERR_INPUT, "%s holds no VTA workloads", file->path);
    tr_map_free(&listing.seen);
    return status;
}

static tr_status from_file(tr_json_file *file, const tr_notes *notes, tr_buffer *workloads,
                           tr_error *err) {
    TR_TRY(tr_text_read(file->path, MAX_FILE_BYTES, &file->text, err));
    const char *text = tr_buffer_text(&file->text), first = text[strspn(text, " \t\n")];
    if (tr_log_recognise(text)) return from_log(file, notes, workloads, err);
    if (file->text.size > MAX_TABLE_BYTES)
        return TR_FAIL(err, TR_ERR_INPUT, "%s is larger than the limit of %d bytes for a table",
                       file->path, MAX_TABLE_BYTES);
    const bool is_json = tr_path_has_suffix(file->path, ".json") || first == '[' || first == '{';
    if (tr_path_has_suffix(file->path, ".csv") || !is_json)
        return tr_table_parse_csv(text, file->path, notes, workloads, err);
    TR_TRY(tr_json_file_parse(file, err));
    return tr_table_parse_json(file, notes, workloads, err);
}

static tr_status from_inline(const char *argument, tr_buffer *workloads, tr_error *err) {
    tr_workload workload;
    TR_TRY_AT(tr_workload_parse(argument, &workload, err), err, "%.200s", argument);
    tr_buffer_append(workloads, &workload, sizeof workload);
    return TR_OK;
}

static tr_status unknown(const char *argument, tr_error *err) {
    tr_buffer names = {0};
    tr_built_in_table table;
    for (size_t i = 0; tr_table_built_in(i, &table); i++)
        tr_buffer_list(&names, table.name);
    tr_error_set(err,
                 "%.200s is not a file, a built-in table (%s) or a workload such as "
                 "dense:in_channels=256,out_channels=128",
                 argument, tr_buffer_text(&names));
    tr_buffer_free(&names);
    return TR_ERR_INPUT;
}

static tr_status resolve(const char *argument, const tr_notes *notes, tr_buffer *workloads,
                         tr_error *err) {
    const bool is_file = tr_path_exists(argument) && !tr_path_is_folder(argument);
    tr_built_in_table table;
    for (size_t i = 0; tr_table_built_in(i, &table); i++) {
        const size_t length = strlen(table.name);
        if (strncasecmp(argument, table.name, length) != 0) continue;
        if (argument[length] == '\0') return from_built_in(&table, NULL, workloads, err);
        if (argument[length] == '.' && !is_file)
            return from_built_in(&table, argument, workloads, err);
    }
    if (!is_file)
        return strchr(argument, ':') ? from_inline(argument, workloads, err)
                                     : unknown(argument, err);
    tr_json_file file = {.path = argument};
    const tr_status status = from_file(&file, notes, workloads, err);
    tr_json_file_free(&file);
    return status;
}

tr_status tr_resolve_workloads(const char *argument, const tr_notes *notes, tr_buffer *workloads,
                               tr_error *err) {
    TR_TRY(resolve(argument, notes, workloads, err));
    return tr_buffer_status(workloads, err);
}
