#include <unistd.h>

#include "base/file.h"
#include "base/known_names.h"
#include "cli/common/console.h"
#include "cli/common/table.h"
#include "cli/extras/logtool/commands.h"
#include "extras/logtool/convert.h"
#include "extras/logtool/pick.h"
#include "extras/logtool/split.h"

static const cli_column summary_columns[] = {{"output", "output", CELL_TEXT},
                                             {"records", "records read", CELL_COUNT},
                                             {"picked", "picked", CELL_COUNT},
                                             {"no_success", "no success", CELL_COUNT},
                                             {"damaged", "damaged", CELL_COUNT}};

static const cli_column split_columns[] = {{"output", "output", CELL_TEXT},
                                           {"records", "records", CELL_COUNT},
                                           {"duplicates", "duplicates", CELL_COUNT},
                                           {"first_line", "first line", CELL_COUNT},
                                           {"target", NULL, CELL_TEXT},
                                           {"workload", NULL, CELL_TEXT}};

/* `picked` is NULL after a conversion. */
static void summarise(const cli_args *args, const char *out, size_t records, size_t damaged,
                      const tr_pick_summary *picked) {
    if (!tr_path_is_file(out)) return; /* The records may be on standard output themselves. */
    cli_report report = CLI_REPORT(args, summary_columns);
    cJSON *row = cJSON_CreateObject();
    cJSON_AddStringToObject(row, "output", out);
    tr_json_add_count(row, "records", records);
    if (picked) tr_json_add_count(row, "picked", picked->picked);
    if (picked) tr_json_add_count(row, "no_success", picked->unsolved);
    tr_json_add_count(row, "damaged", damaged);
    cli_report_add(&report, row);
    cli_report_finish(&report);
}

static tr_status pick(const cli_args *args, const char *in, tr_error *err) {
    const char *given = args->text[OPT_LOG_OUT];
    tr_path out;
    tr_pick_summary summary;
    TR_TRY(tr_path_format(&out, err, "%s%s", given ? given : in, given ? "" : ".best.log"));
    TR_TRY(tr_log_pick(in, out.text, &cli_notes, &summary, err));
    summarise(args, out.text, summary.records, summary.damaged, &summary);
    return TR_OK;
}

static void report_file(void *report, const tr_split_file *file) {
    cJSON *row = cJSON_CreateObject();
    cJSON_AddStringToObject(row, "output", file->path);
    tr_json_add_count(row, "records", file->records);
    tr_json_add_count(row, "duplicates", file->duplicates);
    tr_json_add_count(row, "first_line", file->first_line);
    cJSON_AddStringToObject(row, "target", file->target);
    cJSON_AddStringToObject(row, "workload", file->workload);
    cli_report_add(report, row);
}

static tr_status split(const cli_args *args, const char *in, tr_error *err) {
    cli_report report = CLI_REPORT(args, split_columns);
    const tr_split_options options = {args->text[OPT_LOG_OUT] ? args->text[OPT_LOG_OUT] : in,
                                      args->text[OPT_KEEP_DUPLICATES] != NULL, &cli_notes,
                                      report_file, &report};
    const tr_status status = tr_log_split(in, &options, err);
    cli_report_finish(&report);
    return status;
}

static tr_log_form usual_form(const cli_args *args, const char *out) {
    if (out ? tr_path_has_suffix(out, ".csv") : args->text[OPT_CSV] != NULL) return TR_FORM_CSV;
    return out && (tr_path_has_suffix(out, ".pickle") || tr_path_has_suffix(out, ".pkl"))
               ? TR_FORM_PICKLE
               : TR_FORM_0_2;
}

static tr_status convert(const cli_args *args, const char *in, tr_error *err) {
    const char *out = args->text[OPT_LOG_OUT];
    tr_convert_options options = {usual_form(args, out), out, STDOUT_FILENO, &cli_notes};
    if (args->text[OPT_TO]) TR_TRY(tr_log_form_find(args->text[OPT_TO], &options.form, err));
    tr_log_counts counts;
    TR_TRY(tr_log_convert(in, &options, &counts, err));
    if (out) summarise(args, out, counts.records, counts.damaged, NULL);
    return TR_OK;
}

/* Upstream's flags are taken in every mode, as there; a mode ignores those of the others. */
static const struct mode {
    const char *name;
    tr_status (*run)(const cli_args *args, const char *in, tr_error *err);
} modes[] = {{"read", cli_record_read}, {"pick", pick}, {"split", split}, {"convert", convert}};

static const struct mode *find_mode(const char *name) {
    for (size_t i = 0; i < TR_COUNT(modes); i++)
        if (strcmp(name, modes[i].name) == 0) return &modes[i];
    return NULL;
}

static tr_status refuse_mode(const char *name, tr_error *err) {
    tr_known_names known = {.typed = name};
    for (size_t i = 0; i < TR_COUNT(modes); i++)
        tr_known_add(&known, modes[i].name);
    return tr_known_refuse(&known, "mode", err);
}

static tr_status record(const cli_args *args, tr_error *err) {
    const char *name = args->text[OPT_MODE], *in = args->text[OPT_LOG_IN];
    char *const *operand = args->operands, *const *end = operand + args->operand_count;
    if (!name && operand < end && (in || operand + 1 < end || find_mode(*operand)))
        name = *operand++;
    if (!in && operand < end) in = *operand++;
    const struct mode *mode = name ? find_mode(name) : modes;
    if (!mode) return refuse_mode(name, err);
    if (!in || operand < end)
        return TR_FAIL(err, TR_ERR_INPUT, "usage: tilerig record %s", cli_record.usage);
    if (args->text[OPT_TO] && mode->run != convert)
        return TR_FAIL(err, TR_ERR_INPUT, "--to applies only to convert, not to %s", mode->name);
    if (args->text[OPT_KEEP_DUPLICATES] && mode->run != split)
        return TR_FAIL(err, TR_ERR_INPUT, "--keep-duplicates applies only to split, not to %s",
                       mode->name);
    if (args->text[OPT_LOG_OUT] && mode->run == cli_record_read)
        cli_say("note: read writes no file, so --o is ignored");
    return mode->run(args, in, err);
}

const cli_command cli_record = {
    .name = "record",
    .usage = "[read|pick|split|convert] IN [--o OUT]",
    .summary = "Reads, picks from, splits and converts AutoTVM logs",
    .details = "  read     prints records --begin to --end\n"
               "  pick     merges each workload's fastest record, by model and by key, into OUT\n"
               "  split    writes IN.000.wkl and so on, one for each target and workload\n"
               "  convert  writes the log in the format --to\n\n"
               "IN may hold formats 0.1, 0.2 and pickle, of any target and task. AutoTVM's own\n"
               "spelling works too: record --mode pick --i IN --o OUT.",
    .example = "pick tuning.log.tmp --o best.log",
    .options = {OPT_MODE, OPT_LOG_IN, OPT_LOG_OUT, OPT_BEGIN, OPT_END, OPT_IR, OPT_CODE,
                OPT_KEEP_DUPLICATES, OPT_TO},
    .common = {OPT_HW, OPT_PORTABLE, OPT_JSON, OPT_CSV, OPT_QUIET},
    .max_operands = 2,
    .run = record};
