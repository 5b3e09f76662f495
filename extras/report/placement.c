/* Where each result stands in the table of layers. A file that gives a device other times than an
 * earlier file did gets a column of its own, so that a run before and a run after stand side by
 * side. Repeats within one file or suite go to further rows. */
#include <math.h>
#include <stdlib.h>

#include "extras/report/html.h"
#include "extras/report/report_data.h"

typedef struct {
    tr_report_data *data;
    tr_map rows, columns, cells;
    tr_map firsts; /* Gives a pointer to the first result of each layer on each device. */
    tr_map
        next_copies; /* For a layer of a file, the first of its rows that the file has not used. */
    tr_map own_columns; /* The devices and files that need a column of their own. */
} placer;

/* A device, with the file that is its own or else NULL. */
typedef struct {
    const char *device, *hardware, *path;
    uintptr_t portable, tuned, predicted;
} column_key;

static column_key key_of(const tr_report_result *result, const char *path) {
    return (column_key){result->device,   result->hardware, path,
                        result->portable, result->tuned,    result->predicted};
}

static bool says_the_same(const tr_report_result *a, const tr_report_result *b) {
    /* CSV rounds the times. */
    const bool same_time = fabs(a->seconds - b->seconds) <= 1e-5 * a->seconds;
    return a->run_config == b->run_config && a->slower == b->slower &&
           (a->failed ? b->failed : same_time);
}

static tr_status check_for_own_column(placer *self, const tr_report_result *result, tr_error *err) {
    const struct {
        column_key column;
        const char *name, *shape, *run_config;
    } key = {key_of(result, NULL), result->name, result->shape, result->run_config};
    const void **slot = tr_map_put(&self->firsts, &key, sizeof key, sizeof *slot);
    if (!slot) return TR_NO_MEMORY(err);
    if (!*slot) *slot = result;
    const tr_report_result *first = *slot;
    if (first->path == result->path || says_the_same(first, result)) return TR_OK;
    const column_key own = key_of(result, result->path);
    return tr_map_number(&self->own_columns, &own, sizeof own, NULL, err);
}

static tr_status find_column(placer *self, tr_report_result *result, tr_error *err) {
    tr_buffer *columns = &self->data->columns;
    column_key key = key_of(result, result->path);
    if (!tr_map_has(&self->own_columns, &key, sizeof key)) key.path = NULL;
    TR_TRY(tr_map_number(&self->columns, &key, sizeof key, &result->column, err));
    const tr_report_column column = {.device = result->device,
                                     .hardware = result->hardware,
                                     .shown_hardware = result->shown_hardware,
                                     .path = key.path,
                                     .colour = (uint32_t)(result->column % TR_COLOUR_COUNT),
                                     .portable = result->portable,
                                     .tuned = result->tuned,
                                     .predicted = result->predicted,
                                     .simulated = result->simulated};
    if (result->column == TR_LENGTH(*columns, tr_report_column))
        tr_buffer_append(columns, &column, sizeof column);
    return tr_buffer_status(columns, err);
}

static tr_status place(placer *self, tr_report_result *result, tr_error *err) {
    tr_buffer *results = &self->data->results;
    result->variant = "";
    TR_TRY(find_column(self, result, err));
    /* A table may list a layer several times, and each of those counts towards the total. */
    const uintptr_t key[] = {(uintptr_t)result->name, (uintptr_t)result->shape,
                             (uintptr_t)result->run_config, (uintptr_t)result->path,
                             result->column};
    uintptr_t *next_copy = tr_map_put(&self->next_copies, key, sizeof key, sizeof *next_copy);
    if (!next_copy) return TR_NO_MEMORY(err);
    for (uintptr_t copy = *next_copy;; copy++) {
        if (!result->is_network) *next_copy = copy + 1;
        const uintptr_t layer[] = {(uintptr_t)result->name, (uintptr_t)result->shape, copy};
        TR_TRY(tr_map_number(&self->rows, layer, sizeof layer, &result->row, err));
        const size_t cell[] = {result->row, result->column};
        size_t number;
        TR_TRY(tr_map_number(&self->cells, cell, sizeof cell, &number, err));
        if (number >= TR_LENGTH(*results, tr_report_result)) break;
        tr_report_result *held = &TR_ITEMS(*results, tr_report_result)[number];
        if (!says_the_same(held, result)) {
            held->variant = held->run_config;
            result->variant = result->run_config;
            continue;
        }
        if (isnan(held->repeat)) held->repeat = result->repeat;
        if (isnan(held->change)) held->change = result->change;
        if (held->breakdown.cycles == 0) held->breakdown = result->breakdown;
        return TR_OK;
    }
    return tr_buffer_add(results, result, sizeof *result, err);
}

static void add_mode(tr_buffer *text, const tr_report_column *column, bool also_run) {
    if (column->portable) tr_buffer_list(text, "portable");
    if (column->tuned && also_run) tr_buffer_list(text, "tuned");
    if (column->path) tr_buffer_list(text, column->path);
}

static void title_column(tr_report_data *data, tr_report_column *column) {
    bool also_run = false;
    TR_EACH (const tr_report_column, other, data->columns)
        also_run |= other->device == column->device && !other->tuned;
    const char *timing = column->predicted ? "predicted" : column->simulated ? "simulated" : NULL;
    tr_buffer title = {0}, detail = {0};
    tr_buffer_list(&title, column->device);
    if (*column->shown_hardware) {
        tr_buffer_list(&title, column->shown_hardware);
        tr_buffer_list(&detail, column->device);
    }
    add_mode(&title, column, also_run);
    add_mode(&detail, column, also_run);
    if (timing) {
        tr_buffer_printf(&title, " (%s)", timing);
        tr_buffer_list(&detail, timing);
    }
    column->title = tr_report_intern_buffer(data, &title);
    column->heading = *column->shown_hardware ? column->shown_hardware : column->device;
    column->detail = tr_report_intern_buffer(data, &detail);
}

/* A log has no repeat counts, and totals can be compared only if all columns weigh a layer alike.
 */
static tr_status share_repeats(tr_report_data *data, tr_error *err) {
    double *counts = calloc(data->row_count + 1, sizeof *counts);
    if (!counts) return TR_NO_MEMORY(err);
    TR_EACH (const tr_report_result, result, data->results)
        if (counts[result->row] == 0 && result->repeat > 0) counts[result->row] = result->repeat;
    TR_EACH (tr_report_result, result, data->results)
        result->repeat = fmax(1, counts[result->row]);
    free(counts);
    return TR_OK;
}

static tr_status place_all(placer *self, tr_error *err) {
    tr_report_data *data = self->data;
    TR_EACH (const tr_report_result, result, data->unplaced)
        TR_TRY(check_for_own_column(self, result, err));
    TR_EACH (tr_report_result, result, data->unplaced)
        TR_TRY(place(self, result, err));
    TR_EACH (tr_report_column, column, data->columns)
        title_column(data, column);
    data->row_count = tr_map_count(&self->rows);
    return share_repeats(data, err);
}

tr_status tr_report_place_results(tr_report_data *data, tr_error *err) {
    placer self = {.data = data};
    const tr_status status = place_all(&self, err);
    tr_map *const maps[] = {&self.rows,   &self.columns,     &self.cells,
                            &self.firsts, &self.next_copies, &self.own_columns};
    for (size_t i = 0; i < TR_COUNT(maps); i++)
        tr_map_free(maps[i]);
    return status;
}
