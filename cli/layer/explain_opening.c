#include "cli/layer/explain_opening.h"

#include <stdio.h>

#include "base/arith.h"
#include "base/decimal.h"

enum { NAMED_CAUSES = 3, NAMED_GAINS = 3, LEAST_PERCENT = 1 };

static double percent(uint64_t part, uint64_t whole) {
    return 100 * (double)part / (double)whole;
}

static const char *separator(size_t index, size_t count) {
    return index == 0 ? " " : index + 1 == count ? " and " : ", ";
}

/* The table's own words for the epilogue have a comma. */
static const char *words_in_a_list(tr_cause cause) {
    return cause == TR_CAUSE_EPILOGUE ? "shifting and clipping" : tr_cause_names[cause].words;
}

static void name_causes(tr_buffer *text, const tr_causes *causes) {
    tr_cause greatest[NAMED_CAUSES];
    bool named[TR_CAUSE_COUNT] = {0};
    size_t count = 0;
    for (; count < NAMED_CAUSES; count++) {
        tr_cause next = TR_CAUSE_COUNT;
        for (tr_cause cause = 0; cause < TR_CAUSE_COUNT; cause++)
            if (!named[cause] &&
                (next == TR_CAUSE_COUNT || causes->by_cause[cause] > causes->by_cause[next]))
                next = cause;
        if (count && percent(causes->by_cause[next], causes->cycles) < LEAST_PERCENT) break;
        named[greatest[count] = next] = true;
    }
    tr_buffer_printf(text, "\n  The time goes to");
    for (size_t i = 0; i < count; i++)
        tr_buffer_printf(text, "%s%s (%.0f%%)", separator(i, count), words_in_a_list(greatest[i]),
                         percent(causes->by_cause[greatest[i]], causes->cycles));
    tr_buffer_printf(text, ".");
}

static size_t count_slowest(const tr_run_summary *summary) {
    size_t count = 0;
    while (count < TR_SLOWEST_LAYERS && summary->slowest[count].name)
        count++;
    return count;
}

static void name_layers(tr_buffer *text, const tr_run_summary *summary) {
    const size_t count = count_slowest(summary);
    if (count < 2) return;
    tr_buffer_printf(text, "\n  The slowest layers are");
    for (size_t i = 0; i < count; i++)
        tr_buffer_printf(text, "%s%s (%.0f%%)", separator(i, count), summary->slowest[i].name,
                         percent(summary->slowest[i].cycles, summary->causes.cycles));
    tr_buffer_printf(text, ".");
}

static uint64_t excess(uint64_t a, uint64_t b) {
    return a > b ? a - b : 0;
}

/* Names the stage that has changed most in the same direction as the whole. */
static void compare_with_stock(tr_buffer *text, const tr_run_summary *summary) {
    const bool is_slower = summary->causes.cycles > summary->stock.cycles;
    const tr_causes *slow = is_slower ? &summary->causes : &summary->stock,
                    *fast = is_slower ? &summary->stock : &summary->causes;
    const char *more = is_slower ? "more" : "fewer";
    if (percent(slow->cycles - fast->cycles, summary->stock.cycles) < LEAST_PERCENT) return;
    tr_buffer_printf(text,
                     "\n  The run takes %s cycles %s than the stock core's timing model without "
                     "back-pressure.",
                     tr_format_count(slow->cycles - fast->cycles).text, more);
    tr_stage changed = 0;
    uint64_t most = 0;
    for (tr_stage stage = 0; stage < TR_STAGE_COUNT; stage++) {
        const uint64_t own = excess(slow->working[stage], fast->working[stage]);
        if (own > most) changed = stage;
        most = TR_MAX(most, own);
    }
    if (most)
        tr_buffer_printf(text, "\n  The %s stage differs most: it is at work for %s cycles %s.",
                         tr_stage_names[changed], tr_format_count(most).text, more);
}

static void give_advice(tr_buffer *text, const cli_findings *findings, bool is_network) {
    const tr_advice *advice = &findings->advice;
    const uint64_t own = findings->summary.stock.cycles;
    if (percent(excess(own, advice->cycles), own) >= LEAST_PERCENT)
        tr_buffer_printf(text, "\n  The default config%s would save an estimated %.0f%%.",
                         is_network ? "s" : "", percent(own - advice->cycles, own));
    if (advice->count == 0) {
        tr_buffer_printf(text,
                         "\n  No single step of a hardware key would save an estimated %.0f%%.",
                         100 * TR_LEAST_GAIN);
        return;
    }
    tr_buffer_printf(text, "\n  %s would help most. Estimates for the stock core, from %s cycles:",
                     advice->gains[0].change.key, tr_format_count(advice->cycles).text);
    for (size_t i = 0; i < TR_MIN(advice->count, NAMED_GAINS); i++) {
        const tr_hw_gain *gain = &advice->gains[i];
        char setting[40];
        snprintf(setting, sizeof setting, "%s=%u", gain->change.key, gain->change.value);
        tr_buffer_printf(text, "\n    %-28s %13s %6.1f%% fewer, with %s", setting,
                         tr_format_count(gain->cycles).text, 100 * gain->gain, gain->change.words);
    }
}

void cli_opening_text(tr_buffer *text, const cli_findings *findings, bool is_network) {
    if (findings->source.why_not_rtl)
        tr_buffer_printf(text, "\n  This shows %s, because %s.", tr_times_source(false),
                         findings->source.why_not_rtl);
    name_causes(text, &findings->summary.causes);
    name_layers(text, &findings->summary);
    compare_with_stock(text, &findings->summary);
    give_advice(text, findings, is_network);
}

static void add_advice(cJSON *root, const tr_advice *advice) {
    cJSON *estimates = cJSON_AddObjectToObject(root, "estimates");
    tr_json_add_count(estimates, "cycles", advice->cycles);
    cJSON *changes = cJSON_AddArrayToObject(estimates, "changes");
    for (const tr_hw_gain *gain = advice->gains; gain < advice->gains + advice->count; gain++) {
        cJSON *change = cJSON_CreateObject();
        cJSON_AddStringToObject(change, "key", gain->change.key);
        tr_json_add_count(change, "value", gain->change.value);
        tr_json_add_count(change, "cycles", gain->cycles);
        cJSON_AddNumberToObject(change, "gain", gain->gain);
        if (!cJSON_AddItemToArray(changes, change)) cJSON_Delete(change);
    }
}

void cli_opening_json(cJSON *root, const cli_findings *findings) {
    const tr_run_summary *summary = &findings->summary;
    cJSON_AddStringToObject(root, "source", findings->source.recording ? "rtl" : "timing_model");
    cJSON *stages = cJSON_AddObjectToObject(root, "stages"),
          *stock = cJSON_AddObjectToObject(root, "stock");
    tr_json_add_count(stock, "cycles", summary->stock.cycles);
    cJSON *stock_stages = cJSON_AddObjectToObject(stock, "stages");
    for (tr_stage stage = 0; stage < TR_STAGE_COUNT; stage++) {
        tr_json_add_count(stages, tr_stage_names[stage], summary->causes.working[stage]);
        tr_json_add_count(stock_stages, tr_stage_names[stage], summary->stock.working[stage]);
    }
    cJSON *layers = count_slowest(summary) ? cJSON_AddArrayToObject(root, "slowest_layers") : NULL;
    for (size_t i = 0; i < count_slowest(summary); i++) {
        cJSON *layer = cJSON_CreateObject();
        cJSON_AddStringToObject(layer, "workload", summary->slowest[i].name);
        tr_json_add_count(layer, "cycles", summary->slowest[i].cycles);
        if (!cJSON_AddItemToArray(layers, layer)) cJSON_Delete(layer);
    }
    add_advice(root, &findings->advice);
}
