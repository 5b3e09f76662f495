#include "tuner/resolve/workloads.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/arith.h"
#include "base/file.h"
#include "base/known_names.h"
#include "base/map.h"
#include "driver/workload/keys/keys.h"
#include "driver/workload/operators.h"
#include "driver/workload/table/table.h"
#include "tuner/record/log_reader.h"
#include "tuner/record/vta_task.h"
#include "tuner/resolve/model.h"

enum { MAX_TABLE_BYTES = 64 << 20, MAX_OBJECT_LINE_BYTES = 1 << 16 };

/* `row` is NULL for the whole table. */
static tr_status from_built_in(const tr_built_in_table *table, const char *row,
                               tr_buffer *workloads, tr_error *err) {
    tr_buffer rows = {0}, names = {0};
    tr_status status = tr_table_parse_csv(table->csv, table->name, NULL, &rows, err);
    const size_t before = workloads->size;
    TR_EACH (const tr_workload, workload, rows) {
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
    if (tr_map_has(&self->seen, shape.text, strlen(shape.text))) return TR_OK;
    tr_buffer_append(self->workloads, &workload, sizeof workload);
    return tr_map_number(&self->seen, shape.text, strlen(shape.text), NULL, err);
}

/* Whether the first line is a whole object and another follows, as in `workloads --json`. */
static bool has_object_lines(const char *text) {
    const size_t length = strcspn(text, "\n");
    if (*text != '{' || length > MAX_OBJECT_LINE_BYTES || strncmp(text + length, "\n{", 2) != 0)
        return false;
    cJSON *first = tr_json_line_parse(text, length, false);
    const bool is_whole = first != NULL;
    cJSON_Delete(first);
    return is_whole;
}

/* Makes one array of such lines. Each stays on its line, for messages. */
static tr_status join_object_lines(tr_buffer *text, tr_error *err) {
    tr_buffer array = {0};
    tr_buffer_printf(&array, "[");
    for (const char *at = text->data, *end; *at; at = end) {
        end = strstr(at + 1, "\n{");
        if (!end) end = at + strlen(at);
        tr_buffer_append(&array, at, (size_t)(end - at));
        tr_buffer_printf(&array, *end ? "," : "]");
    }
    tr_buffer_free(text);
    *text = array;
    return tr_buffer_status(text, err);
}

static tr_status from_file(tr_json_file *file, const tr_notes *notes, tr_buffer *workloads,
                           tr_error *err) {
    log_listing listing = {.workloads = workloads};
    const tr_log_scan scan = {.visit = list_record, .context = &listing, .notes = notes};
    bool is_log;
    tr_status status =
        tr_log_read_or_text(file->path, &scan, &is_log, MAX_TABLE_BYTES, &file->text, err);
    if (!status && listing.foreign)
        tr_note(notes, "%s: skipping %zu records of tasks that are not VTA's", file->path,
                listing.foreign);
    if (!status && is_log && !tr_map_count(&listing.seen))
        status = TR_FAIL(err, TR_ERR_INPUT, "%s holds no VTA workloads", file->path);
    tr_map_free(&listing.seen);
    if (status || is_log) return status;
    const char *text = tr_buffer_text(&file->text);
    const bool is_json = tr_path_has_suffix(file->path, ".json") || tr_json_opens(text);
    if (tr_path_has_suffix(file->path, ".csv") || !is_json)
        return tr_table_parse_csv(text, file->path, notes, workloads, err);
    if (has_object_lines(text)) TR_TRY(join_object_lines(&file->text, err));
    TR_TRY(tr_json_file_parse(file, err));
    return tr_table_parse_json(file, notes, workloads, err);
}

static tr_status from_inline(const char *argument, tr_buffer *workloads, tr_error *err) {
    tr_workload workload;
    TR_TRY_AT(tr_workload_parse(argument, &workload, err), err, "%.200s", argument);
    return tr_buffer_add(workloads, &workload, sizeof workload, err);
}

static tr_status from_model(const char *path, tr_buffer *workloads, tr_error *err) {
    tr_resolved_model model = {0};
    const tr_status status = tr_resolve_model_layers(path, &model, err);
    if (!status) tr_buffer_append(workloads, model.layers.data, model.layers.size);
    tr_resolved_model_free(&model);
    return status;
}

static bool looks_like_file(const char *argument) {
    return strchr(argument, '/') || tr_path_has_suffix(argument, ".csv") ||
           tr_path_has_suffix(argument, ".json") || tr_path_has_suffix(argument, ".log");
}

static tr_status unknown(const char *argument, tr_error *err) {
    const tr_operator *op;
    if (tr_operator_find(argument, &op, NULL) == TR_OK)
        return TR_FAIL(err, TR_ERR_INPUT,
                       "%s is an operator, and needs its keys, as in %s:KEY=VALUE,...; "
                       "`tilerig workloads --help` lists them",
                       op->name, op->name);
    /* A row's name starts with its table's, up to the first dot. */
    char start[64];
    snprintf(start, sizeof start, "%.*s", (int)TR_MIN(strcspn(argument, "."), sizeof start),
             argument);
    tr_known_names known = {.typed = start};
    tr_built_in_table table;
    for (size_t i = 0; tr_table_built_in(i, &table); i++)
        tr_known_add(&known, table.name);
    if (looks_like_file(argument))
        tr_error_set(err, "%.200s is not a file", argument);
    else if (*known.nearest)
        tr_error_set(err, "%.200s is not a file or a built-in table; did you mean %s%.60s?",
                     argument, known.nearest, argument + strlen(start));
    else
        tr_error_set(err,
                     "%.200s is not a file, a built-in table (%s) or a workload such as "
                     "dense:in_channels=256,out_channels=128",
                     argument, tr_buffer_text(&known.list));
    tr_buffer_free(&known.list);
    return TR_ERR_INPUT;
}

static tr_status resolve(const char *argument, const tr_notes *notes, tr_buffer *workloads,
                         tr_error *err) {
    const bool is_file = tr_path_exists(argument) && !tr_path_is_folder(argument);
    if (tr_names_model(argument)) return from_model(argument, workloads, err);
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
    tr_json_file file = {.path = argument, .most_items = TR_MAX_TABLE_ROWS};
    const tr_status status = from_file(&file, notes, workloads, err);
    tr_json_file_free(&file);
    return status;
}

tr_status tr_resolve_workloads(const char *argument, const tr_notes *notes, tr_buffer *workloads,
                               tr_error *err) {
    TR_TRY(resolve(argument, notes, workloads, err));
    return tr_buffer_status(workloads, err);
}
