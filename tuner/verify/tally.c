#include "tuner/verify/tally.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"

static void add_to_junit(const tr_tally *tally, const tr_verify *verify, tr_junit_case test) {
    char group[400];
    const char *hw = verify->spec.hw_name;
    snprintf(group, sizeof group, "%.100s%s%.200s%s.%s", verify->spec.uri, hw ? " (" : "",
             hw ? hw : "", hw ? ")" : "", tally->stage->name);
    test.group = group;
    if (!test.output) test.output = "";
    if (verify->junit) tr_junit_add(verify->junit, &test);
}

static void add_repeat(const tr_tally *tally, const tr_verify *verify, tr_buffer *command) {
    const tr_device_spec *spec = &verify->spec;
    tr_buffer_printf(command, "tilerig verify");
    tr_text_add_shell_option(command, "-d", spec->uri);
    tr_text_add_shell_option(command, "--hw", spec->hw_name);
    tr_text_add_shell_option(command, "--rtl", spec->rtl_folder);
    tr_text_add_shell_option(command, "--vectors", verify->vectors);
    if (spec->stall_percent) tr_buffer_printf(command, " --back-pressure %u", spec->stall_percent);
    if (verify->slowest > 0)
        tr_buffer_printf(command, " --tolerance %.9g", 100 * (verify->slowest - 1));
    tr_buffer_printf(command, "%s --seed %" PRIu64 " --stages %s",
                     spec->portable ? " --portable" : "", tally->failing_seed, tally->stage->name);
}

static void add_failure_to_junit(const tr_tally *tally, const tr_verify *verify, double seconds) {
    const tr_check_result *failure = &tally->failure;
    tr_buffer output = {0};
    tr_buffer_printf(&output, "%s%s\n  to repeat it: ", failure->error.text,
                     tr_json_get_text(failure->finding, "text"));
    add_repeat(tally, verify, &output);
    add_to_junit(tally, verify,
                 (tr_junit_case){.name = failure->name,
                                 .seconds = seconds,
                                 .failure_type = failure->status == TR_ERR_MISMATCH  ? "wrong"
                                                 : failure->status == TR_ERR_TIMEOUT ? "hang"
                                                                                     : "fault",
                                 .failure = failure->error.text,
                                 .output = tr_buffer_text(&output)});
    tr_buffer_free(&output);
}

void tr_tally_add(tr_tally *tally, const tr_verify *verify, const tr_check_result *result,
                  uint64_t seed, double seconds) {
    const bool skipped = result->status == TR_ERR_ILLEGAL;
    tally->seconds += seconds;
    if (result->status == TR_ERR_INTERRUPTED) return;
    tally->next++;
    tally->cycles += result->cycles;
    if (result->status && !skipped) {
        tally->failure = *result;
        tally->failing_seed = seed;
        add_failure_to_junit(tally, verify, seconds);
        return;
    }
    tally->passed += !skipped;
    tally->predicted_cycles += result->predicted_cycles;
    if (result->predicted_cycles) tally->timed_cycles += result->cycles;
    if (verify->rounds > 1) return; /* Their number depends on the host, so they are not listed. */
    add_to_junit(tally, verify,
                 (tr_junit_case){.name = result->name,
                                 .seconds = seconds,
                                 .skipped = skipped ? result->error.text : NULL});
    if (!skipped) return;
    if (!tally->skipped) tally->skipped = cJSON_CreateObject();
    cJSON_AddStringToObject(tally->skipped, result->name, result->error.text);
}

static uint64_t count_skipped(const tr_tally *tally) {
    return (uint64_t)cJSON_GetArraySize(tally->skipped);
}

bool tr_tally_is_unfinished(const tr_tally *tally) {
    return !tally->failure.status && tally->passed + count_skipped(tally) < tally->planned;
}

static void describe(const tr_tally *tally, const char *cause, tr_buffer *detail) {
    const uint64_t skipped = count_skipped(tally);
    if (tally->failure.status) {
        tr_buffer_printf(detail, "%s", tally->failure.name);
    } else if (!tally->planned) {
        tr_buffer_printf(detail, "%s", tally->why_skipped.text);
    } else if (tr_tally_is_unfinished(tally)) {
        tr_buffer_printf(detail, "cut short after %" PRIu64 " of %u %s, as %s",
                         tally->passed + skipped, tally->planned, tally->stage->noun, cause);
    } else if (skipped) {
        enum { MOST_CHARACTERS = 100 };
        const cJSON *first = tally->skipped->child;
        tr_buffer_printf(detail, "%s%s: %.*s%s", skipped > 1 ? "skips, for example, " : "skips ",
                         first->string, MOST_CHARACTERS, first->valuestring,
                         strlen(first->valuestring) > MOST_CHARACTERS ? "..." : "");
    }
}

static const char *result_of(const tr_tally *tally) {
    if (tally->failure.status) return "failed";
    if (tally->passed) return "passed";
    return tr_tally_is_unfinished(tally) ? "not run" : "skipped";
}

static void add_failure(const tr_tally *tally, const tr_verify *verify, cJSON *row) {
    tr_buffer command = {0};
    add_repeat(tally, verify, &command);
    cJSON_AddStringToObject(row, "check", tally->failure.name);
    cJSON_AddStringToObject(row, "error", tally->failure.error.text);
    cJSON_AddStringToObject(row, "repeat", tr_buffer_text(&command));
    if (tally->failure.finding)
        cJSON_AddItemToObject(row, "finding", tr_json_copy(tally->failure.finding));
    tr_buffer_free(&command);
}

void tr_tally_report(const tr_tally *tally, const tr_verify *verify, const tr_target *target,
                     bool another_failed) {
    tr_buffer detail = {0};
    describe(tally, another_failed ? "another stage failed" : "the budget ran out", &detail);
    cJSON *row = cJSON_CreateObject();
    cJSON_AddStringToObject(row, "device", verify->spec.uri);
    cJSON_AddStringToObject(row, "hw", target->hw_name.text);
    cJSON_AddStringToObject(row, "stage", tally->stage->name);
    cJSON_AddStringToObject(row, "result", result_of(tally));
    tr_json_add_count(row, "passed", tally->passed);
    tr_json_add_count(row, "skipped", count_skipped(tally));
    tr_json_add_count(row, "planned", tally->planned);
    cJSON_AddBoolToObject(row, "cut_short", tr_tally_is_unfinished(tally));
    tr_json_add_count(row, "cycles", tally->cycles);
    if (tally->predicted_cycles)
        cJSON_AddNumberToObject(row, "model_ratio",
                                (double)tally->timed_cycles / (double)tally->predicted_cycles);
    cJSON_AddNumberToObject(row, "host_seconds", round(tally->seconds * 1e3) / 1e3);
    cJSON_AddStringToObject(row, "detail", tr_buffer_text(&detail));
    if (tally->skipped) cJSON_AddItemToObject(row, "skipped_checks", tr_json_copy(tally->skipped));
    if (tally->failure.status) add_failure(tally, verify, row);
    if (!tally->planned || tr_tally_is_unfinished(tally)) {
        const bool is_starved = tally->planned && !tally->passed && !another_failed;
        add_to_junit(tally, verify,
                     (tr_junit_case){.name = tally->next ? "the other checks" : "all checks",
                                     .failure_type = is_starved ? "not run" : NULL,
                                     .failure = tr_buffer_text(&detail),
                                     .skipped = tr_buffer_text(&detail)});
    }
    verify->show(verify->context, row);
    cJSON_Delete(row);
    tr_buffer_free(&detail);
}

void tr_tally_free(tr_tally *tally) {
    cJSON_Delete(tally->skipped);
    cJSON_Delete(tally->failure.finding);
}
