#include "cli/common/console.h"
#include "cli/common/output.h"
#include "cli/common/setup.h"
#include "cli/extras/logtool/commands.h"
#include "extras/logtool/listing.h"
#include "extras/logtool/row.h"

typedef struct {
    const cli_args *args;
    tr_hw hw;
    size_t seen, shown;
} reader;

static const char *const error_meanings[] = {"",
                                             "the template refused the config",
                                             "the build failed",
                                             "the build on the device failed",
                                             "the run failed",
                                             "wrong result",
                                             "the build timed out",
                                             "the run timed out"};

/* Strings come from the user's file, whose control characters must not reach the terminal. */
static void add_value(tr_buffer *text, const char *before, const cJSON *value) {
    if (cJSON_IsNull(value)) return;
    tr_buffer_printf(text, "%s", before);
    const size_t start = text->size;
    tr_json_scalar_text(text, value);
    for (size_t at = start; at < text->size; at++)
        if ((unsigned char)text->data[at] < ' ') text->data[at] = '?';
}

static void describe(size_t number, const tr_log_line *line, const cJSON *row, tr_buffer *text) {
    const tr_record *record = line->record;
    tr_buffer_printf(text, "record %zu, line %zu, format %s", number, line->number,
                     tr_record_form(record));
    add_value(text, "\n  target    ", tr_json_get(row, "target"));
    add_value(text, "\n  hardware  ", tr_json_get(row, "hw_name"));
    add_value(text, "\n  task      ", tr_json_get(row, "task"));
    add_value(text, " ", tr_json_get(row, "args"));
    add_value(text, "\n  name      ", tr_json_get(row, "name"));
    add_value(text, "\n  workload  ", tr_json_get(row, "workload"));
    add_value(text, "\n  index     ", tr_json_get(row, "index"));
    add_value(text, "\n  knobs     ", tr_json_get(row, "knobs"));
    if (record->error_number)
        tr_buffer_printf(text, "\n  result    error %" PRIu64 ", %s", record->error_number,
                         record->error_number < TR_COUNT(error_meanings)
                             ? error_meanings[record->error_number]
                             : "unknown");
    else
        tr_buffer_printf(text, "\n  result    %.6g ms%s", record->seconds * 1e3,
                         record->predicted ? " predicted" : "");
    add_value(text, ": ", tr_json_get(row, "error"));
    add_value(text, ", costs ", tr_json_get(row, "costs"));
    add_value(text, ", cycles ", tr_json_get(row, "cycles"));
    add_value(text, ", all_cost ", tr_json_get(row, "all_cost"));
    add_value(text, ", timestamp ", tr_json_get(row, "timestamp"));
    tr_buffer_printf(text, "\n\n");
}

static void add_listing(const reader *self, const tr_log_line *line, cJSON *row) {
    const char *const *given = self->args->text;
    tr_buffer nest = {0}, code = {0};
    const tr_listing listing = {given[OPT_HW] ? &self->hw : NULL, given[OPT_PORTABLE] != NULL,
                                given[OPT_IR] ? &nest : NULL, given[OPT_CODE] ? &code : NULL};
    tr_error why;
    if (tr_record_list(line->record, &listing, &cli_notes, &why))
        cli_say("note: %s:%zu: no code to show: %s", line->path, line->number, why.text);
    else if (code.size)
        cJSON_AddStringToObject(row, "code", code.data);
    if (nest.size) cJSON_AddStringToObject(row, "ir", nest.data);
    tr_buffer_free(&nest);
    tr_buffer_free(&code);
}

static void format_row(const reader *self, const tr_log_line *line, cJSON *row, tr_buffer *text) {
    static const char *const listings[] = {"ir", "code"};
    if (self->args->text[OPT_CSV]) {
        if (self->shown == 0) tr_row_append_csv(NULL, text);
        tr_row_append_csv(row, text);
    } else if (self->args->text[OPT_JSON]) {
        tr_json_format(text, row);
        tr_buffer_printf(text, "\n");
    } else {
        describe(self->seen, line, row, text);
        for (size_t i = 0; i < TR_COUNT(listings); i++)
            if (tr_json_get(row, listings[i]))
                tr_buffer_printf(text, "%s\n", tr_json_get_text(row, listings[i]));
    }
}

static tr_status show(reader *self, const tr_log_line *line, tr_error *err) {
    cJSON *row = tr_row_of_record(line);
    if (!row) return TR_NO_MEMORY(err);
    if (self->args->text[OPT_IR] || self->args->text[OPT_CODE]) add_listing(self, line, row);
    tr_buffer text = {0};
    format_row(self, line, row, &text);
    const tr_status status = tr_buffer_status(&text, err);
    if (!status) fwrite(text.data, 1, text.size, stdout);
    cli_results_flush();
    tr_buffer_free(&text);
    cJSON_Delete(row);
    self->shown++;
    return status;
}

static tr_status visit(void *context, const tr_log_line *line, tr_error *err) {
    reader *self = context;
    const int64_t *number = self->args->number, seen = (int64_t)self->seen;
    if (!line->record) return TR_OK;
    if (seen >= number[OPT_BEGIN] && seen < number[OPT_END]) TR_TRY(show(self, line, err));
    self->seen++;
    return TR_OK;
}

tr_status cli_record_read(const cli_args *args, const char *in, tr_error *err) {
    if (args->text[OPT_CSV] && (args->text[OPT_IR] || args->text[OPT_CODE]))
        return TR_FAIL(err, TR_ERR_INPUT, "--ir and --code have no place in CSV; use --json");
    reader self = {.args = args};
    TR_TRY(cli_read_hw(args, &self.hw, err));
    const tr_log_scan scan = {.visit = visit,
                              .context = &self,
                              .notes = &cli_notes,
                              .notes_all_damage = true,
                              .keep_spelling = true};
    TR_TRY(tr_log_read(in, &scan, err));
    if (self.seen == 0)
        cli_say("note: %s holds no records", in);
    else if (self.shown < self.seen && !args->text[OPT_QUIET])
        cli_say("note: %zu of %zu records lie within --begin %" PRId64 " --end %" PRId64,
                self.shown, self.seen, args->number[OPT_BEGIN], args->number[OPT_END]);
    return TR_OK;
}
