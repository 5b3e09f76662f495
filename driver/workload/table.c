#include "driver/workload/table.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "base/csv.h"
#include "base/embedded.h"
#include "base/json_keys.h"
#include "base/text.h"
#include "driver/workload/topology.h"

enum { MAX_TITLE_LINES = 100, MAX_LISTED_BYTES = 500 };

/* `topology` is the operator of a SCALE-Sim file, or NULL. */
static const char *key_of(const char *topology, const char *column) {
    const char *key = tr_topology_key(topology, column);
    return key ? key : tr_key_find(column);
}

static tr_status add_row(const tr_workload *workload, tr_buffer *table, tr_error *err) {
    if (TR_LENGTH(*table, tr_workload) >= TR_MAX_TABLE_ROWS)
        return TR_FAIL(err, TR_ERR_INPUT, "more than the limit of %d workloads", TR_MAX_TABLE_ROWS);
    tr_buffer_append(table, workload, sizeof *workload);
    return tr_buffer_status(table, err);
}

static bool is_among(const char *const *keys, size_t count, const char *key) {
    while (count > 0 && keys[count - 1] != key)
        count--;
    return count > 0;
}

/* `names` are all the columns; `ignored` lists those that are no keys. */
static tr_status sort_columns(const char *topology, char *const *names, size_t count,
                              tr_buffer *ignored, tr_error *err) {
    const char *given[TR_MAX_KEYS];
    size_t given_count = 0;
    for (size_t i = 0; i < count; i++) {
        const char *key = key_of(topology, names[i]);
        if (key && !is_among(given, given_count, key)) given[given_count++] = key;
    }
    for (size_t i = 0; i < count; i++) {
        if (!*names[i] || key_of(topology, names[i])) continue;
        const char *near = tr_topology_suggest(topology, names[i]);
        if (!near) near = tr_key_suggest(names[i]);
        if (near && !is_among(given, given_count, key_of(topology, near)))
            return TR_FAIL(err, TR_ERR_INPUT, "unknown key \"%s\"; did you mean %s?", names[i],
                           near);
        tr_buffer_list(ignored, names[i]);
    }
    return TR_OK;
}

static tr_status finish_table(tr_status status, const char *path, tr_buffer *ignored, bool has_rows,
                              const tr_notes *notes, tr_error *err) {
    if (!status && ignored->size)
        tr_note(notes, "%s: ignoring %.*s", path, MAX_LISTED_BYTES, ignored->data);
    tr_buffer_free(ignored);
    return status || has_rows ? status : TR_FAIL(err, TR_ERR_INPUT, "%s holds no workloads", path);
}

typedef struct {
    tr_buffer keys; /* For each column its key, `unnamed` or NULL. */
    tr_buffer ignored;
    const char *topology, *path;
    const tr_notes *notes;
    bool has_unnamed_value, has_hash_row;
    tr_buffer *table;
} csv_reader;

static const char unnamed[] = "a column without a name";

static const char *column_key(const csv_reader *self, const char *cell) {
    return *cell ? key_of(self->topology, cell) : unnamed;
}

/* A name or an id may start with '#' too, so only a line that is no workload is a comment. Either
 * reading may surprise, unless the line has just the one cell. */
static void note_hash(csv_reader *self, const tr_csv_row *row, const tr_error *fault) {
    size_t last = row->count - 1;
    while (!*row->cells[last])
        last--;
    if (fault && last > 0)
        tr_note(self->notes, "%s:%zu: skipping this line as a comment, since it is no workload: %s",
                self->path, row->line, fault->text);
    if (!fault && !self->has_hash_row)
        tr_note(self->notes,
                "%s:%zu: lines like this one are workloads, although they start with #", self->path,
                row->line);
    self->has_hash_row |= !fault;
}

static bool repeats_header(const csv_reader *self, const tr_csv_row *row) {
    const char *const *keys = TR_ITEMS(self->keys, const char *);
    if (row->count != TR_LENGTH(self->keys, const char *)) return false;
    for (size_t i = 0; i < row->count; i++)
        if (column_key(self, row->cells[i]) != keys[i]) return false;
    return true;
}

static tr_status read_csv_row(void *context, const tr_csv_row *row, tr_error *err) {
    csv_reader *self = context;
    const size_t columns = TR_LENGTH(self->keys, const char *);
    if (columns == 0) {
        self->topology = tr_topology_op(row);
        for (size_t i = 0; i < row->count; i++) {
            const char *key = column_key(self, row->cells[i]);
            tr_buffer_append(&self->keys, &key, sizeof key);
        }
        TR_TRY(tr_buffer_status(&self->keys, err));
        return sort_columns(self->topology, row->cells, row->count, &self->ignored, err);
    }
    if (repeats_header(self, row)) return TR_OK;
    const char *const *keys = TR_ITEMS(self->keys, const char *);
    tr_draft draft = {0};
    tr_error fault = {""};
    tr_status status = TR_OK;
    for (size_t i = 0; i < row->count && !status; i++) {
        if (!*row->cells[i]) continue;
        if (i >= columns)
            status = TR_FAIL(&fault, TR_ERR_INPUT, "the row has %zu cells, but the header only %zu",
                             row->count, columns);
        else if (keys[i] == unnamed)
            self->has_unnamed_value |= *row->cells[i] != '#';
        else if (keys[i])
            status = tr_draft_set(&draft, keys[i], tr_csv_plain_text(row->cells[i]), &fault);
    }
    if (!status && self->topology) status = tr_topology_complete(self->topology, &draft, &fault);
    tr_workload workload;
    if (!status) status = tr_draft_finish(&draft, &workload, &fault);
    const bool has_hash = *row->cells[0] == '#';
    if (has_hash) note_hash(self, row, status ? &fault : NULL);
    if (!status) return add_row(&workload, self->table, err);
    return status == TR_ERR_INPUT && has_hash ? TR_OK : TR_FAIL(err, status, "%s", fault.text);
}

static tr_status count_keys(void *context, const tr_csv_row *row, tr_error *err) {
    (void)err;
    const char *topology = tr_topology_op(row);
    for (size_t i = 0; i < row->count; i++)
        *(size_t *)context += key_of(topology, row->cells[i]) != NULL;
    return TR_OK;
}

/* The delimiter with which the line at `text` names two keys or more; 0 if there is none. `fault`
 * is set if the line cannot be split. */
static char header_delimiter(const char *text, const char *path, size_t number, tr_error *fault) {
    char *line = strndup(text, TR_MIN(strcspn(text, "\n"), TR_CSV_MAX_LINE_BYTES + 1));
    char found = '\0';
    for (const char *delimiter = TR_CSV_DELIMITERS; line && *delimiter && !found; delimiter++) {
        size_t keys = 0;
        if (!tr_csv_parse(line, path, number, *delimiter, count_keys, &keys, fault) && keys >= 2)
            found = *delimiter;
    }
    free(line);
    return found;
}

tr_status tr_table_parse_csv(const char *text, const char *path, const tr_notes *notes,
                             tr_buffer *table, tr_error *err) {
    size_t line = 1;
    char delimiter;
    tr_error fault = {""};
    for (; !(delimiter = header_delimiter(text, path, line, &fault)); line++, text++) {
        text = strchr(text, '\n');
        if (!text || line == MAX_TITLE_LINES)
            return TR_FAIL(err, TR_ERR_INPUT,
                           "%s:1: no header row in the first %d lines; it names the columns, such "
                           "as op,in_channels,out_channels%s%s",
                           path, MAX_TITLE_LINES, *fault.text ? "\n  " : "", fault.text);
    }
    csv_reader self = {.path = path, .notes = notes, .table = table};
    const size_t before = table->size;
    const tr_status status = tr_csv_parse(text, path, line, delimiter, read_csv_row, &self, err);
    tr_buffer_free(&self.keys);
    if (self.has_unnamed_value) tr_buffer_list(&self.ignored, unnamed);
    return finish_table(status, path, &self.ignored, table->size > before, notes, err);
}

static tr_status sort_members(const cJSON *row, tr_buffer *ignored, tr_error *err) {
    tr_buffer names = {0}, extra = {0};
    for (const cJSON *member = row->child; member; member = member->next)
        tr_buffer_append(&names, &member->string, sizeof member->string);
    const tr_status status =
        sort_columns(NULL, TR_ITEMS(names, char *), TR_LENGTH(names, char *), &extra, err);
    if (extra.size && ignored->size < MAX_LISTED_BYTES &&
        !strstr(tr_buffer_text(ignored), extra.data))
        tr_buffer_list(ignored, extra.data);
    tr_buffer_free(&names);
    tr_buffer_free(&extra);
    return status;
}

static tr_status read_json_row(const tr_json_file *file, const cJSON *row, tr_buffer *ignored,
                               tr_buffer *table, tr_error *err) {
    if (!cJSON_IsObject(row))
        return tr_json_file_locate(
            file, row, TR_FAIL(err, TR_ERR_INPUT, "a workload must be an object of keys"), err);
    TR_TRY(tr_json_file_locate(file, row, sort_members(row, ignored, err), err));
    tr_draft draft = {0};
    for (const cJSON *member = row->child; member; member = member->next) {
        if (cJSON_IsNull(member) || !tr_key_find(member->string)) continue;
        tr_buffer value = {0};
        tr_json_scalar_text(&value, member);
        const tr_status status =
            value.size ? tr_draft_set(&draft, member->string, tr_text_trim(value.data), err)
                       : TR_OK;
        tr_buffer_free(&value);
        TR_TRY(tr_json_file_locate(file, member, status, err));
    }
    tr_workload workload;
    TR_TRY(tr_json_file_locate(file, row, tr_draft_finish(&draft, &workload, err), err));
    return tr_json_file_locate(file, row, add_row(&workload, table, err), err);
}

tr_status tr_table_parse_json(const tr_json_file *file, const tr_notes *notes, tr_buffer *table,
                              tr_error *err) {
    TR_TRY(tr_json_settle_keys(file, file->root->child, (const char *[]){"workloads", NULL}, err));
    const cJSON *rows = tr_json_get(file->root, "workloads");
    tr_buffer ignored = {0};
    for (const cJSON *other = rows ? file->root->child : NULL; other; other = other->next)
        if (other != rows) tr_buffer_list(&ignored, other->string);
    if (!rows) rows = file->root;
    const size_t before = table->size;
    tr_status status = TR_OK;
    if (!cJSON_IsArray(rows)) status = read_json_row(file, rows, &ignored, table, err);
    for (const cJSON *row = cJSON_IsArray(rows) ? rows->child : NULL; row && !status;
         row = row->next)
        status = read_json_row(file, row, &ignored, table, err);
    return finish_table(status, file->path, &ignored, table->size > before, notes, err);
}

bool tr_table_built_in(size_t index, tr_built_in_table *table) {
    for (const tr_embedded_file *file = tr_embedded_files; file->path; file++) {
        table->csv = file->text;
        if (sscanf(file->path, "driver/workload/tables/%63[^.]", table->name) == 1 && index-- == 0)
            return true;
    }
    return false;
}
