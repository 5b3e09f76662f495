#include "cli/layer/side_by_side.h"

#include <string.h>

#include "base/decimal.h"
#include "cli/common/trial_row.h"

typedef struct {
    char name[sizeof(tr_workload){0}.name];
    uint32_t repeat;
    double macs;
} layer_row;

typedef struct {
    bool is_set;
    cli_layer_time time; /* Without its name. */
} cell;

/* One device's columns, and its sums with the repeat counts. */
typedef struct {
    size_t device;
    cli_device_name name;
    char time_key[24], share_key[32], heading[sizeof(cli_device_name) + 8];
    double seconds, common_seconds; /* The second is over the layers that every device has timed. */
    size_t untuned;
    bool is_incomplete;
    tr_link_cost link;
} column;

typedef struct {
    const cli_side_by_side *table;
    const cli_setup *setup;
    column columns[CLI_MAX_DEVICES];
    size_t column_count, layer_count, common_layers;
    double common_macs;
    bool has_repeats;
    cJSON *rows;
} printer;

bool cli_side_by_side_wanted(const cli_args *args) {
    return (args->device_count > 1 || args->hw_count > 1) && cli_prints_table(args);
}

cli_layer_time cli_time_of_workload(const tr_workload *workload) {
    return (cli_layer_time){.name = workload->name,
                            .repeat = tr_workload_repeat(workload),
                            .macs = workload->op->macs(workload)};
}

cli_layer_time cli_time_of_run(const tr_choice *choice, const tr_trial *trial) {
    cli_layer_time time = cli_time_of_workload(&choice->task.workload);
    if (trial->error_number) {
        time.no_time = choice->status == TR_ERR_ILLEGAL        ? "cannot run"
                       : trial->error_number == TR_TRIAL_WRONG ? "wrong"
                                                               : "failed";
        return time;
    }
    time.seconds = tr_trial_seconds(trial);
    time.is_untuned = strcmp(choice->source, "default") == 0;
    time.link = trial->link;
    return time;
}

static cell *cell_at(const cli_side_by_side *table, const cli_setup *setup, size_t layer,
                     size_t device) {
    return &TR_ITEMS(table->cells, cell)[layer * setup->device_count + device];
}

void cli_side_by_side_add(cli_side_by_side *table, const cli_setup *setup, size_t layer,
                          size_t device, const cli_layer_time *time) {
    while (TR_LENGTH(table->layers, layer_row) <= layer)
        if (!tr_buffer_extend(&table->cells, setup->device_count * sizeof(cell)) ||
            !tr_buffer_extend(&table->layers, sizeof(layer_row)))
            return;
    layer_row *row = &TR_ITEMS(table->layers, layer_row)[layer];
    *row = (layer_row){.repeat = time->repeat, .macs = (double)time->macs};
    snprintf(row->name, sizeof row->name, "%s", time->name);
    cell *added = cell_at(table, setup, layer, device);
    *added = (cell){true, *time};
    added->time.name = NULL;
}

static bool has_cell(const cli_side_by_side *table, const cli_setup *setup, size_t device) {
    for (size_t layer = 0; layer < TR_LENGTH(table->layers, layer_row); layer++)
        if (cell_at(table, setup, layer, device)->is_set) return true;
    return false;
}

size_t cli_side_by_side_devices(const cli_side_by_side *table, const cli_setup *setup) {
    size_t count = 0;
    for (size_t device = 0; device < setup->device_count; device++)
        count += has_cell(table, setup, device);
    return count;
}

static void add_column(printer *self, size_t device) {
    column *added = &self->columns[self->column_count++];
    added->device = device;
    added->name = cli_name_device(self->setup->devices[device].spec.uri,
                                  cli_setup_hw_label(self->setup, device));
    snprintf(added->time_key, sizeof added->time_key, "%zu", device);
    snprintf(added->share_key, sizeof added->share_key, "share %zu", device);
    const cli_device_name name = added->name;
    snprintf(added->heading, sizeof added->heading, "%s ms", name.text);
}

/* NULL if the layer has a time on that device. */
static const char *why_no_time(const cell *found) {
    return found->is_set ? found->time.no_time : "not run";
}

static void sum_layer(printer *self, size_t layer) {
    const layer_row *row = &TR_ITEMS(self->table->layers, layer_row)[layer];
    bool is_common = true;
    for (column *each = self->columns; each < self->columns + self->column_count; each++)
        is_common =
            is_common && !why_no_time(cell_at(self->table, self->setup, layer, each->device));
    self->has_repeats |= row->repeat > 1;
    self->common_layers += is_common;
    if (is_common) self->common_macs += row->repeat * row->macs;
    for (column *each = self->columns; each < self->columns + self->column_count; each++) {
        const cell *found = cell_at(self->table, self->setup, layer, each->device);
        const cli_layer_time *time = &found->time;
        const char *why = why_no_time(found);
        each->is_incomplete |= why && !(self->table->is_network && strcmp(why, CLI_ON_HOST) == 0);
        if (why) continue;
        each->seconds += row->repeat * time->seconds;
        if (is_common) each->common_seconds += row->repeat * time->seconds;
        each->untuned += time->is_untuned;
        each->link.bytes += row->repeat * time->link.bytes;
        each->link.seconds += row->repeat * time->link.seconds;
        each->link.is_emulated |= time->link.is_emulated;
    }
}

static cJSON *add_row(printer *self, const char *name) {
    cJSON *row = cJSON_CreateObject();
    cJSON_AddStringToObject(row, "workload", name);
    cJSON_AddItemToArray(self->rows, row);
    return row;
}

static void add_layer(printer *self, size_t layer) {
    const layer_row *about = &TR_ITEMS(self->table->layers, layer_row)[layer];
    cJSON *row = add_row(self, about->name);
    if (self->has_repeats) tr_json_add_count(row, "repeat", about->repeat);
    for (const column *each = self->columns; each < self->columns + self->column_count; each++) {
        const cell *found = cell_at(self->table, self->setup, layer, each->device);
        const char *why = why_no_time(found);
        cJSON_AddItemToObject(row, each->time_key,
                              why ? cJSON_CreateString(why)
                                  : cJSON_CreateNumber(found->time.seconds));
        if (!why && self->layer_count > 1 && each->seconds > 0)
            cJSON_AddNumberToObject(row, each->share_key,
                                    about->repeat * found->time.seconds / each->seconds);
    }
}

static void add_figure(cJSON *row, const column *place, double value, const char *unit) {
    char text[64];
    snprintf(text, sizeof text, "%.*f%s", value < 0.1 ? 4 : 2, value, unit);
    cJSON_AddStringToObject(row, place->time_key, text);
}

/* A device that lacks a layer gets no total, since the sum would be too low. The devices are then
 * compared by the layers that they all have. */
static void add_totals(printer *self) {
    const column *first = self->columns, *end = first + self->column_count;
    cJSON *total = add_row(self, "total");
    for (const column *each = first; each < end; each++)
        cJSON_AddItemToObject(total, each->time_key,
                              each->is_incomplete ? cJSON_CreateString("incomplete")
                                                  : cJSON_CreateNumber(each->seconds));
    if (self->table->is_network || !self->common_layers) return;
    char label[sizeof(cli_device_name) + 16];
    snprintf(label, sizeof label, "speed over %s", first->name.text);
    cJSON *common =
        self->common_layers < self->layer_count ? add_row(self, "total of common layers") : NULL;
    cJSON *gops = add_row(self, "GOPS"), *speed = add_row(self, label);
    for (const column *each = first; each < end; each++) {
        if (common) cJSON_AddNumberToObject(common, each->time_key, each->common_seconds);
        add_figure(gops, each, 2e-9 * self->common_macs / each->common_seconds, "");
        add_figure(speed, each, first->common_seconds / each->common_seconds, "x");
    }
}

static void print_footnotes(const printer *self, const column *about) {
    const tr_target *target = &self->setup->devices[about->device].target;
    const char *name = about->name.text;
    /* An accelerator's default config is the best by its timing model, so it needs no note. */
    if (about->untuned && target->host_timed)
        printf("%s: %zu of %zu layers are untuned\n", name, about->untuned, self->layer_count);
    if (target->host_timed) return;
    printf("%s: %s cycles at %u MHz\n", name, cli_cycles_origin(target), target->hw.clock_mhz);
    if (about->link.bytes)
        printf("%s: the link adds %s bytes in %.4f ms%s\n", name,
               tr_format_count(about->link.bytes).text, 1000 * about->link.seconds,
               about->link.is_emulated ? " (" CLI_EMULATED_LINK ")" : "");
}

static void print(const cli_side_by_side *table, const cli_setup *setup) {
    printer self = {table, setup, .layer_count = TR_LENGTH(table->layers, layer_row),
                    .rows = cJSON_CreateArray()};
    for (size_t device = 0; device < setup->device_count; device++)
        if (has_cell(table, setup, device)) add_column(&self, device);
    for (size_t layer = 0; layer < self.layer_count; layer++)
        sum_layer(&self, layer);
    for (size_t layer = 0; layer < self.layer_count; layer++)
        add_layer(&self, layer);
    add_totals(&self);
    cli_column columns[2 * CLI_MAX_DEVICES + 2] = {
        {"workload", table->is_network ? "layer" : "workload", CELL_TEXT},
        {"repeat", "repeat", CELL_COUNT}};
    cli_report report = {NULL, columns, 2, self.rows, .has_rows = true};
    for (const column *each = self.columns; each < self.columns + self.column_count; each++) {
        columns[report.column_count++] =
            (cli_column){each->time_key, each->heading, CELL_MILLISECONDS};
        columns[report.column_count++] = (cli_column){each->share_key, "share", CELL_SHARE};
    }
    cli_report_finish(&report);
    for (size_t i = 0; !table->is_network && i < self.column_count; i++)
        print_footnotes(&self, &self.columns[i]);
}

void cli_side_by_side_finish(cli_side_by_side *table, const cli_setup *setup) {
    if (table->layers.size) print(table, setup);
    cli_side_by_side_free(table);
}

void cli_side_by_side_free(cli_side_by_side *table) {
    tr_buffer_free(&table->layers);
    tr_buffer_free(&table->cells);
}
