#include "cli/layer/gate.h"

#include "base/file.h"
#include "cli/common/console.h"
#include "cli/common/device_specs.h"
#include "cli/layer/commands.h"

enum { MAX_NOTE_BYTES = 1000 };

tr_status cli_gate_open(cli_gate *gate, tr_error *err) {
    const char *const *text = gate->args->text;
    gate->judge = (tr_judge){.path = text[OPT_BASELINE], gate->args->tolerance_percent};
    if (!text[OPT_BASELINE])
        return text[OPT_TOLERANCE] ? TR_FAIL(err, TR_ERR_INPUT, "--tolerance needs --baseline")
                                   : TR_OK;
    return tr_baseline_read(text[OPT_BASELINE], &cli_notes, &gate->judge.baseline, err);
}

tr_status cli_gate_refuse_baseline(const cli_gate *gate, const char *example, tr_error *err) {
    return TR_FAIL(err, TR_ERR_INPUT, "%s has a result for none of these workloads, such as %s",
                   gate->judge.path, example);
}

void cli_add_comparison(cJSON *row, const tr_verdict *verdict) {
    static const char *const keys[] = {"baseline_cycles", "change", "slower", "not_compared"};
    const tr_comparison *comparison = &verdict->comparison;
    if (!verdict->has_new_comparison) return;
    for (size_t i = 0; i < TR_COUNT(keys); i++)
        cJSON_DeleteItemFromObject(row, keys[i]);
    if (!comparison->made) {
        cJSON_AddStringToObject(row, "not_compared", comparison->not_compared);
        return;
    }
    if (comparison->baseline_cycles)
        tr_json_add_count(row, "baseline_cycles", comparison->baseline_cycles);
    cJSON_AddNumberToObject(row, "change", comparison->change);
    cJSON_AddBoolToObject(row, "slower", comparison->slower);
}

static void add_test_case(cli_gate *gate, const tr_verdict *verdict, tr_junit_case test) {
    static const char *const failure_types[TR_VERDICT_KIND_COUNT] = {
        [TR_VERDICT_WRONG] = "wrong result",
        [TR_VERDICT_FAULT] = "fault",
        [TR_VERDICT_SLOWER] = "slowdown",
        [TR_VERDICT_MISSING] = "missing",
        [TR_VERDICT_NOTHING_COMPARED] = "nothing compared"};
    test.failure_type = failure_types[verdict->kind];
    test.failure = tr_buffer_text(&verdict->text);
    test.skipped = verdict->kind == TR_VERDICT_PASSED ? NULL : test.failure;
    tr_junit_add(&gate->junit, &test);
    gate->failed |= tr_verdict_fails(verdict);
}

void cli_gate_report_result(cli_gate *gate, const tr_result *result, tr_verdict *verdict,
                            const cJSON *row, double seconds) {
    const cli_device_name device = cli_name_device(result->device_name, result->hw);
    const char *text = tr_buffer_text(&verdict->text);
    if (tr_verdict_fails(verdict))
        cli_say("error: %s on %s%s%s: %s", result->workload, device.text,
                *result->flags ? " with " : "", result->flags, text);
    else if (verdict->kind == TR_VERDICT_NOT_COMPARED)
        cli_say("note: %s, so only its exactness counts on %s", text, device.text);
    else if (verdict->note.size)
        cli_say("note: %s", verdict->note.data);
    tr_buffer output = {0};
    tr_json_format(&output, row);
    /* CI servers follow a test by its class, so that names the hardware only where it must. */
    const char *group = gate->args->hw_count > 1 ? device.text : result->device_name;
    add_test_case(gate, verdict,
                  (tr_junit_case){group, tr_result_label(result), seconds,
                                  .output = tr_buffer_text(&output)});
    tr_buffer_free(&output);
    tr_verdict_free(verdict);
}

static void print_only_in_baseline(cli_gate *gate) {
    if (gate->only_in_baseline.size)
        cli_say("note: %s has results that this run lacks: %s", gate->judge.path,
                gate->only_in_baseline.data);
    tr_buffer_free(&gate->only_in_baseline);
}

void cli_gate_report_coverage(void *gate, const tr_verdict *verdict) {
    tr_buffer *names = &((cli_gate *)gate)->only_in_baseline;
    add_test_case(gate, verdict, (tr_junit_case){verdict->device, verdict->name, .output = ""});
    if (verdict->kind == TR_VERDICT_ONLY_BASELINE)
        tr_buffer_list(names, tr_buffer_text(&verdict->note));
    else
        cli_say("%s: %s", tr_verdict_fails(verdict) ? "error" : "note",
                tr_buffer_text(&verdict->text));
    if (names->size > MAX_NOTE_BYTES) print_only_in_baseline(gate);
}

tr_status cli_gate_finish(cli_gate *gate, tr_error *err) {
    const char *junit = gate->args->text[OPT_JUNIT];
    const tr_status status = tr_judge_missing(&gate->judge, cli_gate_report_coverage, gate, err);
    print_only_in_baseline(gate);
    TR_TRY(status);
    TR_TRY(tr_judge_devices(&gate->judge, cli_gate_report_coverage, gate, err));
    if (junit) TR_TRY(tr_junit_write(&gate->junit, "tilerig run", junit, err));
    return gate->failed ? CLI_FAIL_REPORTED(err, TR_ERR_MISMATCH) : TR_OK;
}

void cli_gate_free(cli_gate *gate) {
    tr_judge_free(&gate->judge);
    tr_buffer_free(&gate->junit.cases);
}
