#include "cli/gate.h"

#include "base/file.h"
#include "cli/console.h"
#include "cli/replay.h"
#include "cli/report.h"
#include "tuner/suite/rows.h"

tr_status cli_gate_open(cli_gate *gate, tr_error *err) {
    const char *const *text = gate->args->text;
    if (text[OPT_JUNIT]) TR_TRY(tr_file_check_writable(text[OPT_JUNIT], err));
    if (!text[OPT_BASELINE])
        return text[OPT_TOLERANCE] ? TR_FAIL(err, TR_ERR_INPUT, "--tolerance needs --baseline")
                                   : TR_OK;
    return tr_baseline_read(text[OPT_BASELINE], &gate->baseline, err);
}

bool cli_gate_knows(const cli_gate *gate, const char *workload) {
    return !gate->args->text[OPT_BASELINE] || tr_baseline_names(&gate->baseline, workload);
}

tr_status cli_gate_need(const cli_gate *gate, const char *workload, tr_error *err) {
    if (cli_gate_knows(gate, workload)) return TR_OK;
    return TR_FAIL(err, TR_ERR_INPUT, "%s has a result for none of these workloads, such as %s",
                   gate->args->text[OPT_BASELINE], workload);
}

static void note_mismatch(const char *path, const tr_baseline_row *before,
                          const tr_baseline_row *now) {
    const tr_baseline_mismatch other = tr_baseline_compare(before, now);
    tr_buffer list = {0};
    if (other.run_config && before->run_config) tr_buffer_list(&list, "another run config");
    if (other.shape) tr_buffer_list(&list, "another shape or epilogue");
    if (other.hardware) tr_buffer_list(&list, "other hardware");
    if (other.mode)
        tr_buffer_list(&list, now->mode == TR_MODE_PORTABLE ? "code that is not portable"
                                                            : "portable code");
    if (list.size)
        cli_say("note: the nearest result for %s in %s is of %s", now->workload, path,
                tr_buffer_text(&list));
    tr_buffer_free(&list);
}

/* Says in `failure` if the row is too slow. */
static void compare(cli_gate *gate, cJSON *row, tr_buffer *failure) {
    static const char *const verdicts[] = {"baseline_cycles", "change", "slower"};
    const char *path = gate->args->text[OPT_BASELINE];
    tr_baseline_row now;
    for (size_t i = 0; i < TR_COUNT(verdicts); i++)
        cJSON_DeleteItemFromObject(row, verdicts[i]);
    const bool timed = tr_baseline_read_row(row, &now, NULL) == TR_OK && !failure->size;
    const tr_baseline_row *before = tr_baseline_take(&gate->baseline, &now);
    if (!before)
        cli_say("note: %s has no result for %s, so only its exactness counts on %s", path,
                now.workload, now.device);
    if (!before || !timed) return;
    if (!now.cycles && before->seconds == 0) {
        cli_say("note: %s has only cycles for %s, and %s counts none, so only its exactness counts",
                path, now.workload, now.device);
        return;
    }
    note_mismatch(path, before, &now);
    const double slowdown = tr_baseline_slowdown(before, now.cycles, now.seconds);
    const bool slower = slowdown > gate->args->tolerance_percent;
    if (before->cycles) tr_json_add_count(row, "baseline_cycles", before->cycles);
    cJSON_AddNumberToObject(row, "change", slowdown / 100);
    cJSON_AddBoolToObject(row, "slower", slower);
    if (!slower) return;
    tr_buffer_printf(failure, "%.3g%% slower than in %s: ", slowdown, path);
    if (before->cycles && now.cycles)
        tr_buffer_printf(failure, "%s cycles, up from %s", cli_format_count(now.cycles).text,
                         cli_format_count(before->cycles).text);
    else
        tr_buffer_printf(failure, "%g s, up from %g", now.seconds, before->seconds);
    tr_buffer_printf(failure, "; the tolerance is %g%%", gate->args->tolerance_percent);
}

/* Empty if the row passes. */
static tr_buffer find_failure(cli_gate *gate, cJSON *row) {
    tr_buffer failure = {0};
    const char *error = tr_json_get_text(row, "error");
    if (!tr_row_says(row, "correct", true))
        tr_buffer_printf(&failure, "%s", *error ? error : "it failed");
    if (gate->args->text[OPT_BASELINE])
        compare(gate, row, &failure);
    else if (tr_row_says(row, "slower", true))
        tr_buffer_printf(&failure, "%.3g%% slower than its baseline",
                         100 * tr_row_number(row, "change"));
    return failure;
}

/* Frees `failure`. */
static void record(cli_gate *gate, const cJSON *row, tr_buffer *failure, double seconds) {
    const bool planned = tr_json_get(row, "run_config") != NULL, failed = failure->size > 0;
    const char *workload = tr_json_get_text(row, "workload"),
               *flags = tr_json_get_text(row, "flags"),
               *device = tr_json_get_text(row, planned ? "target_device" : "device");
    if (failed)
        cli_say("error: %s on %s%s%s: %s", workload, device, *flags ? " with " : "", flags,
                failure->data);
    gate->failed |= failed;
    const char *type = tr_row_number(row, "error_number") == TR_TRIAL_WRONG ? "wrong result"
                       : tr_row_says(row, "correct", true)                  ? "slowdown"
                                                                            : "fault";
    tr_buffer output = {0};
    tr_json_format(&output, row);
    tr_junit_add(&gate->junit,
                 &(tr_junit_case){device, planned ? tr_json_get_text(row, "run_config") : workload,
                                  seconds, failed ? type : NULL, tr_buffer_text(failure),
                                  tr_buffer_text(&output)});
    tr_buffer_free(failure);
    tr_buffer_free(&output);
}

void cli_gate_judge(cli_gate *gate, const tr_choice *choice, const tr_device_spec *spec,
                    const tr_problem *problem, const tr_trial *trial, cJSON *row) {
    tr_buffer failure = find_failure(gate, row);
    if (failure.size && !choice->status)
        cli_replay_offer(&(cli_failed_run){choice, spec, problem, trial},
                         gate->args->text[OPT_FAILURES], &gate->folders, row, &failure);
    record(gate, row, &failure, trial->wall_seconds);
}

void cli_gate_judge_row(cli_gate *gate, cJSON *row) {
    tr_buffer failure = find_failure(gate, row);
    record(gate, row, &failure, 0);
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
