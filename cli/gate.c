#include "cli/gate.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

#include "base/file.h"
#include "cli/console.h"
#include "cli/report.h"
#include "driver/backend/make_case.h"
#include "driver/workload/keys.h"

tr_status cli_gate_open(cli_gate *gate, const cli_setup *setup, tr_error *err) {
    const char *const *text = gate->args->text;
    if (text[OPT_JUNIT]) TR_TRY(tr_file_check_writable(text[OPT_JUNIT], err));
    if (!text[OPT_BASELINE])
        return text[OPT_TOLERANCE] ? TR_FAIL(err, TR_ERR_INPUT, "--tolerance needs --baseline")
                                   : TR_OK;
    TR_TRY(tr_baseline_read(text[OPT_BASELINE], &gate->baseline, err));
    const tr_workload *workloads = TR_ITEMS(setup->workloads, tr_workload);
    for (size_t i = 0; i < TR_LENGTH(setup->workloads, tr_workload); i++)
        if (tr_baseline_names(&gate->baseline, workloads[i].name)) return TR_OK;
    return TR_FAIL(err, TR_ERR_INPUT, "%s has a result for none of these workloads, such as %s",
                   text[OPT_BASELINE], workloads->name);
}

static void add_shell_word(tr_buffer *command, const char *word) {
    bool plain = true;
    for (const char *at = word; *at; at++)
        plain = plain && (isalnum((unsigned char)*at) || strchr("+-./:_", *at));
    tr_buffer_printf(command, plain ? " " : " '");
    for (const char *at = word; *at; at++)
        tr_buffer_printf(command, *at == '\'' ? "%c\\''" : "%c", *at);
    if (!plain) tr_buffer_printf(command, "'");
}

static void add_replay_command(tr_buffer *text, const char *folder, size_t cases,
                               const tr_device_spec *spec) {
    tr_buffer_printf(text, "\n  to replay it: tilerig exec");
    add_shell_word(text, folder);
    if (cases > 1) tr_buffer_printf(text, "/" TR_SLICE_FOLDER "*");
    add_shell_word(text, "-d");
    add_shell_word(text, spec->uri);
    tr_buffer_printf(text, "%s --seed %" PRIu64, spec->portable ? " --portable" : "", spec->seed);
    if (spec->stall_percent) tr_buffer_printf(text, " --back-pressure %u", spec->stall_percent);
    if (!spec->rtl_folder) return;
    add_shell_word(text, "--rtl");
    add_shell_word(text, spec->rtl_folder);
}

static void add_rerun_command(tr_buffer *text, const tr_choice *choice,
                              const tr_device_spec *spec) {
    tr_buffer_printf(text, "\n  to run it again: tilerig run");
    add_shell_word(text, tr_workload_format(&choice->task.workload).text);
    add_shell_word(text, "-d");
    add_shell_word(text, spec->uri);
    add_shell_word(text, "--knobs");
    add_shell_word(text, tr_config_format(&choice->task.space, &choice->config).text);
    tr_buffer_printf(text, "%s --seed %" PRIu64, spec->portable ? " --portable" : "", spec->seed);
    if (spec->threads) tr_buffer_printf(text, " --threads %u", spec->threads);
}

/* Names are the user's text, so only their harmless characters reach the path. */
static tr_status name_folder(cli_gate *gate, const tr_task *task, tr_path *folder, tr_error *err) {
    const char *parent = gate->args->text[OPT_FAILURES];
    char name[sizeof task->workload.name];
    memcpy(name, task->workload.name, sizeof name);
    for (char *at = name; *at; at++)
        if (!isalnum((unsigned char)*at) && (at == name || !strchr("-.", *at))) *at = '_';
    TR_TRY(tr_path_format(folder, err, "%s/%s.%s\n", parent ? parent : "tilerig-failures", name,
                          task->target.board));
    size_t namesakes = 0;
    for (const char *at = tr_buffer_text(&gate->folders); (at = strstr(at, folder->text)); at++)
        namesakes++;
    tr_buffer_printf(&gate->folders, "%s", folder->text);
    tr_path first = *folder;
    first.text[strlen(first.text) - 1] = '\0';
    return namesakes ? tr_path_format(folder, err, "%s.%zu", first.text, namesakes + 1)
                     : tr_path_format(folder, err, "%s", first.text);
}

/* Of a plan with several slices, the one that failed; all if none did. */
static tr_status save_case(cli_gate *gate, const tr_choice *choice, const tr_problem *problem,
                           const tr_trial *trial, tr_path *folder, tr_saved_cases *saved,
                           tr_error *err) {
    TR_TRY(name_folder(gate, &choice->task, folder, err));
    const tr_case_request request = {&choice->task, problem, &choice->config, folder->text,
                                     .only_slice = trial->error_number ? trial->failed_slice : 0};
    return tr_save_cases(&request, saved, err);
}

static void note_mismatch(const char *path, const tr_baseline_row *before, const tr_task *task) {
    const tr_baseline_mismatch other = tr_baseline_compare(before, task);
    tr_buffer list = {0};
    if (other.shape) tr_buffer_list(&list, "another shape or epilogue");
    if (other.hardware) tr_buffer_list(&list, "other hardware");
    if (other.mode)
        tr_buffer_list(&list,
                       task->target.portable ? "code that is not portable" : "portable code");
    if (list.size)
        cli_say("note: the nearest result for %s in %s is of %s", task->workload.name, path,
                tr_buffer_text(&list));
    tr_buffer_free(&list);
}

/* Says in `failure` if the trial is too slow. */
static void compare(cli_gate *gate, const tr_task *task, const tr_trial *trial, cJSON *row,
                    tr_buffer *failure) {
    const char *path = gate->args->text[OPT_BASELINE];
    const tr_baseline_row *before = tr_baseline_take(&gate->baseline, task);
    if (!before)
        cli_say("note: %s has no result for %s, so only its exactness counts on %s", path,
                task->workload.name, task->target.board);
    if (!before || trial->error_number) return;
    note_mismatch(path, before, task);
    const double slowdown =
        tr_baseline_slowdown(before, trial->report.cycles, tr_trial_seconds(trial));
    const bool slower = slowdown > gate->args->tolerance_percent;
    if (before->cycles) tr_json_add_count(row, "baseline_cycles", before->cycles);
    cJSON_AddNumberToObject(row, "change", slowdown / 100);
    cJSON_AddBoolToObject(row, "slower", slower);
    if (!slower) return;
    tr_buffer_printf(failure, "%.3g%% slower than in %s: ", slowdown, path);
    if (before->cycles)
        tr_buffer_printf(failure, "%s cycles, up from %s",
                         cli_format_count(trial->report.cycles).text,
                         cli_format_count(before->cycles).text);
    else
        tr_buffer_printf(failure, "%g s, up from %g", tr_trial_seconds(trial), before->seconds);
    tr_buffer_printf(failure, "; the tolerance is %g%%", gate->args->tolerance_percent);
}

void cli_gate_judge(cli_gate *gate, const tr_choice *choice, const tr_device_spec *spec,
                    const tr_problem *problem, const tr_trial *trial, cJSON *row) {
    const tr_task *task = &choice->task;
    tr_buffer failure = {0}, output = {0};
    if (trial->error_number) tr_buffer_printf(&failure, "%s", trial->error.text);
    if (gate->args->text[OPT_BASELINE]) compare(gate, task, trial, row, &failure);
    const bool failed = trial->error_number || failure.size;
    if (failed && !choice->status &&
        (!tr_target_is_accelerator(&task->target) || tr_farm_key_of(spec->uri))) {
        add_rerun_command(&failure, choice, spec);
    } else if (failed && !choice->status) {
        tr_path folder;
        tr_saved_cases saved;
        tr_error why;
        if (save_case(gate, choice, problem, trial, &folder, &saved, &why)) {
            tr_buffer_printf(&failure, "\n  its case was not saved: %s", why.text);
        } else {
            cJSON_AddStringToObject(row, "case", folder.text);
            add_replay_command(&failure, folder.text, saved.cases, spec);
        }
    }
    if (failed)
        cli_say("error: %s on %s: %s", task->workload.name, task->target.board,
                tr_buffer_text(&failure));
    gate->failed |= failed;
    const char *type = trial->error_number == TR_TRIAL_WRONG ? "wrong result"
                       : trial->error_number                 ? "fault"
                                                             : "slowdown";
    tr_json_format(&output, row);
    tr_junit_add(&gate->junit, &(tr_junit_case){task->target.board, task->workload.name,
                                                trial->wall_seconds, failed ? type : NULL,
                                                tr_buffer_text(&failure), tr_buffer_text(&output)});
    tr_buffer_free(&failure);
    tr_buffer_free(&output);
}

tr_status cli_gate_finish(const cli_gate *gate, tr_error *err) {
    const char *path = gate->args->text[OPT_JUNIT];
    if (path) TR_TRY(tr_junit_write(&gate->junit, "tilerig run", path, err));
    return gate->failed ? TR_FAIL(err, TR_ERR_MISMATCH, "%s", "") : TR_OK;
}

void cli_gate_free(cli_gate *gate) {
    tr_baseline_free(&gate->baseline);
    tr_junit_free(&gate->junit);
    tr_buffer_free(&gate->folders);
}
