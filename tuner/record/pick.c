#include "tuner/record/pick.h"

#include <stdlib.h>
#include <unistd.h>

#include "base/file.h"
#include "base/lock.h"
#include "tuner/record/identity.h"
#include "tuner/record/standings.h"
#include "tuner/record/target_string.h"

typedef struct {
    size_t place;
    tr_buffer text;
} output_line;

typedef struct {
    const char *out;
    const tr_notes *notes;
    tr_pick_summary *summary;
    tr_standings standings;
    size_t rank;
    bool merging;    /* The output is being read. */
    tr_buffer lines; /* Of output_line. */
} picker;

static tr_status add_line(picker *self, size_t place, const char *text, size_t length,
                          tr_error *err) {
    output_line *added = tr_buffer_extend(&self->lines, sizeof *added);
    if (!added) return TR_NO_MEMORY(err);
    added->place = place;
    tr_buffer_append(&added->text, text, length);
    tr_buffer_append(&added->text, "\n", 1);
    return tr_buffer_status(&added->text, err);
}

static tr_status visit(void *context, const tr_log_line *line, tr_error *err) {
    picker *self = context;
    self->rank++;
    if (line->record) return tr_standings_offer(&self->standings, line, self->rank, err);
    if (!self->merging || tr_log_line_is_blank(line)) return TR_OK;
    return add_line(self, self->rank, line->text, line->length, err);
}

static tr_status read_log(picker *self, const char *path, const tr_notes *notes,
                          tr_log_counts *counts, tr_error *err) {
    const tr_log_scan scan = {.visit = visit,
                              .context = self,
                              .notes = notes,
                              .notes_all_damage = true,
                              .counts = counts};
    return tr_log_read(path, &scan, err);
}

static tr_status read_input(picker *self, const char *path, tr_error *err) {
    tr_log_counts counts;
    TR_TRY(read_log(self, path, self->notes, &counts, err));
    if (self->standings.revoked && tr_path_is_file(path)) {
        tr_standings_restart(&self->standings);
        TR_TRY(read_log(self, path, NULL, &counts, err));
    }
    *self->summary = (tr_pick_summary){.records = counts.records, .damaged = counts.damaged};
    return TR_OK;
}

static tr_status read_output(picker *self, bool is_input, tr_error *err) {
    tr_log_counts counts;
    self->merging = true;
    if (is_input) tr_standings_restart(&self->standings);
    TR_TRY(read_log(self, self->out, is_input ? NULL : self->notes, &counts, err));
    if (counts.damaged)
        tr_note(self->notes, "%s keeps its %zu damaged lines; TVM loads it only without them",
                self->out, counts.damaged);
    self->summary->records += is_input ? 0 : counts.records;
    self->summary->damaged += is_input ? 0 : counts.damaged;
    return TR_OK;
}

typedef struct {
    size_t json, pickled;
} forms;

/* Says why a workload gets no line, where that is not because another record is faster. */
static void explain(const picker *self, const tr_entrant *entrant, forms *picked) {
    tr_record record;
    tr_target_string target = {0};
    tr_buffer workload = {0};
    if (tr_record_parse(entrant->line.data, entrant->line.size, false, &record, NULL) ==
            TR_LINE_RECORD &&
        tr_target_string_parse(record.target, &target, NULL) == TR_OK) {
        tr_identity_describe(&record, &workload);
        if (entrant->wins)
            ++*(record.pickled ? &picked->pickled : &picked->json);
        else if (entrant->unsolved)
            tr_note(self->notes, "no success in %zu trials of %s on %s", entrant->failures,
                    tr_buffer_text(&workload), record.target);
        else if (entrant->works && target.keys.size == 0 &&
                 strcmp(tr_buffer_text(&target.model), TR_UNKNOWN_MODEL) == 0)
            tr_note(self->notes, "leaving out %s: the target \"%s\" has no model and no key",
                    tr_buffer_text(&workload), record.target);
    }
    tr_buffer_free(&workload);
    tr_target_string_free(&target);
    tr_record_free(&record);
}

static int compare_places(const void *a, const void *b) {
    const size_t x = ((const output_line *)a)->place, y = ((const output_line *)b)->place;
    return (x > y) - (x < y);
}

static tr_status write_output(picker *self, tr_error *err) {
    TR_TRY(tr_standings_decide(&self->standings, err));
    forms picked = {0};
    for (size_t i = 0; i < TR_LENGTH(self->standings.entrants, tr_entrant); i++) {
        const tr_entrant *each = &TR_ITEMS(self->standings.entrants, tr_entrant)[i];
        explain(self, each, &picked);
        self->summary->unsolved += each->unsolved;
        if (each->wins) TR_TRY(add_line(self, each->place, each->line.data, each->line.size, err));
    }
    self->summary->picked = picked.json + picked.pickled;
    if (picked.json && picked.pickled)
        tr_note(self->notes, "%s mixes JSON and pickle lines; `record convert` makes it one form",
                self->out);
    const size_t count = TR_LENGTH(self->lines, output_line);
    if (count) qsort(self->lines.data, count, sizeof(output_line), compare_places);
    tr_buffer text = {0};
    for (size_t i = 0; i < count; i++) {
        const tr_buffer *line = &TR_ITEMS(self->lines, output_line)[i].text;
        tr_buffer_append(&text, line->data, line->size);
    }
    tr_status status = tr_buffer_status(&text, err);
    if (!status) status = tr_file_replace(self->out, text.data, text.size, err);
    tr_buffer_free(&text);
    return status;
}

/* The long read comes first, so that it neither holds the lock nor leaves a file if it fails. */
static tr_status pick(picker *self, const char *in, tr_error *err) {
    TR_TRY(tr_file_check_writable(self->out, err));
    TR_TRY(read_input(self, in, err));
    if (tr_path_exists(self->out) && !tr_path_is_file(self->out)) return write_output(self, err);
    int lock;
    TR_TRY(tr_lock_open(self->out, &lock, err));
    tr_status status = read_output(self, tr_path_same_file(in, self->out), err);
    if (!status) status = write_output(self, err);
    close(lock);
    return status;
}

tr_status tr_log_pick(const char *in, const char *out, const tr_notes *notes,
                      tr_pick_summary *summary, tr_error *err) {
    picker self = {.out = out, .notes = notes, .summary = summary};
    const tr_status status = pick(&self, in, err);
    for (size_t i = 0; i < TR_LENGTH(self.lines, output_line); i++)
        tr_buffer_free(&TR_ITEMS(self.lines, output_line)[i].text);
    tr_buffer_free(&self.lines);
    tr_standings_free(&self.standings);
    return status;
}
