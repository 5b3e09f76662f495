#include "driver/board/gowin_timing.h"

#include <fnmatch.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/map.h"
#include "base/text.h"
#include "driver/board/sdf.h"

enum { MAX_PATH_STEPS = 2000 };

/* docs/boards/tang-nano-20k.md explains all these times. First, those of the cells that nextpnr
 * lacks. */
static const struct cell_kind {
    const char *type;
    double output_ns;
    bool is_combinational; /* Else output_ns counts from the clock. */
} cell_kinds[] = {{"MULT*", 6.0, true}, {"LUT[123]", 0.6, true}, {"SDP", 2.6, false}};

/* The patterns match a pin, which is written as CELL/PORT. */
static const struct path_kind {
    const char *from, *to;
    tr_path_limit limit;
} path_kinds[] = {{"*", "*", {"all_paths", "O_sdram_", 1.0, 1, 0}},
                  {"*", "*O_sdram_*BUF*/*", {"sdram_outputs", "O_sdram_", 2.5, 0.5, 0}},
                  {"IO_sdram_*BUF*/O", "*", {"sdram_inputs", "O_sdram_", 14.5, 1, 0}}};

typedef struct {
    size_t from, to; /* Pins, by their numbers. */
    double ns;
} arc;

typedef struct {
    tr_map cells;    /* Those of cell_kinds, with a pointer to their kind. */
    tr_map numbers;  /* Of the pins. */
    tr_buffer names; /* Of char *, by the pins' numbers. Each is allocated. */
    tr_buffer arcs;
} graph;

static const struct cell_kind *kind_of(const graph *self, const char *cell) {
    const struct cell_kind **kind =
        tr_map_get(&self->cells, cell, strlen(cell), sizeof(const struct cell_kind *));
    return kind ? *kind : NULL;
}

/* A combinational cell without delays is one pin, so that each input reaches each output. */
static tr_status number_pin(graph *self, const char *cell, const char *port, size_t *number,
                            tr_error *err) {
    const struct cell_kind *kind = kind_of(self, cell);
    tr_buffer name = {0};
    tr_buffer_printf(&name, "%s/%s", cell, kind && kind->is_combinational ? "" : port);
    tr_status status = tr_buffer_status(&name, err);
    if (!status) status = tr_map_number(&self->numbers, name.data, name.size, number, err);
    const bool is_new = !status && *number == TR_LENGTH(self->names, char *);
    if (is_new) status = tr_buffer_add(&self->names, &name.data, sizeof name.data, err);
    if (!is_new || status) tr_buffer_free(&name);
    return status;
}

/* Cuts CELL/PORT in two, and returns the port. */
static const char *cut_off_port(char *pin) {
    char *slash = strrchr(pin, '/');
    if (!slash) return "";
    *slash = '\0';
    return slash + 1;
}

/* Reads "FROM TO DELAYS". These are the ports of `cell`, or the ends of a route if that is NULL. */
static tr_status add_arc(graph *self, const char *cell, char *words, tr_error *err) {
    char *from = tr_text_split(&words, ' '), *to = tr_text_split(&words, ' ');
    if (!words || (cell && kind_of(self, cell))) return TR_OK;
    const char *from_port = cell ? from : cut_off_port(from),
               *to_port = cell ? to : cut_off_port(to);
    /* Paths start at a clock's pin, and a constant has no timing. */
    if (!cell && (strncmp(to_port, "CLK", 3) == 0 || strstr(from, "PACKER_"))) return TR_OK;
    const struct cell_kind *source = cell ? NULL : kind_of(self, from);
    arc added = {.ns = tr_sdf_slowest_ns(words) + (source ? source->output_ns : 0)};
    TR_TRY(number_pin(self, cell ? cell : from, from_port, &added.from, err));
    TR_TRY(number_pin(self, cell ? cell : to, to_port, &added.to, err));
    return tr_buffer_add(&self->arcs, &added, sizeof added, err);
}

static tr_status add_cell(graph *self, const char *type, const char *cell, tr_error *err) {
    for (size_t i = 0; i < TR_COUNT(cell_kinds); i++) {
        if (fnmatch(cell_kinds[i].type, type, 0) != 0) continue;
        const struct cell_kind **kind =
            tr_map_put(&self->cells, cell, strlen(cell), sizeof(const struct cell_kind *));
        if (!kind) return TR_NO_MEMORY(err);
        *kind = &cell_kinds[i];
    }
    return TR_OK;
}

/* Returns what follows `start` in the line, up to any of the letters in `ends`; or NULL. */
static char *text_after(char *line, const char *start, const char *ends) {
    if (strncmp(line, start, strlen(start)) != 0) return NULL;
    char *text = line + strlen(start);
    text[strcspn(text, ends)] = '\0';
    return text;
}

/* The routes come before the cells that they join, so the cells are read in a pass of their own. */
static tr_status read_pass(graph *self, const char *delays, bool reads_arcs, tr_error *err) {
    char *copy = strdup(delays), *rest = copy;
    if (!copy) return TR_NO_MEMORY(err);
    const char *type = "", *cell = "";
    tr_status status = TR_OK;
    for (char *line, *text; !status && (line = tr_text_split(&rest, '\n'));) {
        line += strspn(line, " ");
        if ((text = text_after(line, "(CELLTYPE \"", "\""))) {
            type = text;
        } else if ((text = text_after(line, "(INSTANCE ", ")"))) {
            cell = text;
            if (!reads_arcs) status = add_cell(self, type, cell, err);
        } else if (reads_arcs && (text = text_after(line, "(INTERCONNECT ", ""))) {
            status = add_arc(self, NULL, text, err);
        } else if (reads_arcs && (text = text_after(line, "(IOPATH ", ""))) {
            status = add_arc(self, cell, text, err);
        }
    }
    free(copy);
    return status;
}

/* Moves arrival times along the arcs until none grows. Returns false if that never happens. */
static bool propagate(const graph *self, double *arrivals) {
    for (uint32_t step = 0; step < MAX_PATH_STEPS; step++) {
        bool grew = false;
        TR_EACH (const arc, each, self->arcs) {
            if (arrivals[each->from] + each->ns <= arrivals[each->to]) continue;
            arrivals[each->to] = arrivals[each->from] + each->ns;
            grew = true;
        }
        if (!grew) return true;
    }
    return false;
}

/* `longest` is negative if there is no such path. */
static tr_status find_longest(const graph *self, const struct path_kind *kind, double *longest,
                              tr_error *err) {
    char *const *names = TR_ITEMS(self->names, char *);
    const size_t count = TR_LENGTH(self->names, char *);
    if (!count) return TR_FAIL(err, TR_ERR_ILLEGAL, "nextpnr reports no delays in the design");
    double *arrivals = calloc(count, sizeof *arrivals);
    if (!arrivals) return TR_NO_MEMORY(err);
    for (size_t i = 0; i < count; i++)
        if (fnmatch(kind->from, names[i], 0) != 0) arrivals[i] = -HUGE_VAL;
    const bool ends = propagate(self, arrivals);
    *longest = -1;
    for (size_t i = 0; i < count; i++)
        if (fnmatch(kind->to, names[i], 0) == 0) *longest = fmax(*longest, arrivals[i]);
    free(arrivals);
    return ends ? TR_OK : TR_FAIL(err, TR_ERR_ILLEGAL, "the design has a combinational loop");
}

tr_status tr_figures_read_gowin_paths(tr_figures *figures, const char *delays, uint32_t clock_mhz,
                                      tr_error *err) {
    graph self = {0};
    tr_status status = read_pass(&self, delays, false, err);
    if (!status) status = read_pass(&self, delays, true, err);
    for (size_t i = 0; !status && i < TR_COUNT(path_kinds); i++) {
        const struct path_kind *kind = &path_kinds[i];
        double longest = -1;
        status = find_longest(&self, kind, &longest, err);
        if (!status)
            status = tr_sdf_add_clock(figures, delays, &kind->limit, longest, clock_mhz, err);
    }
    TR_EACH (char *, name, self.names)
        free(*name);
    tr_buffer_free(&self.names);
    tr_buffer_free(&self.arcs);
    tr_map_free(&self.numbers);
    tr_map_free(&self.cells);
    return status;
}
