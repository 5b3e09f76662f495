#include "cli/layer/explain.h"

#include "base/arith.h"
#include "base/decimal.h"
#include "cli/common/console.h"
#include "cli/layer/explain_opening.h"
#include "sim/timing/roofline.h"

typedef struct {
    const char *key, *words;
} label;

static const label transfers[] = {{"uop", "micro-ops read"},
                                  {"wgt", "weights read"},
                                  {"inp", "inputs read"},
                                  {"acc", "bias read"},
                                  {"out", "outputs written"}};

static bool has_limit(const tr_hw *hw, tr_limit limit) {
    return limit != TR_LIMIT_MEMORY || tr_memory_is_shared(hw);
}

/* The roofline follows from the stream, so it counts idle lanes as work. This does not. */
typedef struct {
    uint64_t cycles;
    double lane_share; /* While the core multiplies. */
} useful_work;

static useful_work weigh_useful(const tr_causes *causes, uint64_t macs, const tr_hw *hw) {
    const uint64_t multipliers = tr_hw_multipliers(hw);
    const uint64_t offered = causes->by_cause[TR_CAUSE_MULTIPLYING] * multipliers;
    return (useful_work){tr_ceil_div(macs, multipliers),
                         offered ? (double)macs / (double)offered : 0};
}

static cJSON *to_json(const tr_causes *causes, uint64_t useful_macs, const tr_hw *hw) {
    cJSON *root = cJSON_CreateObject();
    tr_json_add_count(root, "model_cycles", causes->cycles);
    cJSON *cycles = cJSON_AddObjectToObject(root, "cycles"),
          *bytes = cJSON_AddObjectToObject(root, "bytes");
    cJSON *distinct = cJSON_AddObjectToObject(root, "distinct_bytes"),
          *buffers = cJSON_AddObjectToObject(root, "buffers");
    cJSON *roofline = cJSON_AddObjectToObject(root, "roofline");
    for (tr_cause cause = 0; cause < TR_CAUSE_COUNT; cause++)
        tr_json_add_count(cycles, tr_cause_names[cause].key, causes->by_cause[cause]);
    tr_json_add_count(bytes, "instructions", causes->insn_bytes);
    for (tr_memory memory = 0; memory <= TR_MEM_OUT; memory++) {
        tr_json_add_count(bytes, transfers[memory].key, causes->bytes[memory]);
        tr_json_add_count(distinct, transfers[memory].key, causes->distinct_bytes[memory]);
        if (memory == TR_MEM_OUT) continue;
        cJSON *buffer = cJSON_AddObjectToObject(buffers, transfers[memory].key);
        tr_json_add_count(buffer, "used", causes->entries_used[memory]);
        tr_json_add_count(buffer, "depth", tr_hw_depth(hw, memory));
    }
    for (tr_limit limit = 0; limit < TR_LIMIT_COUNT; limit++)
        if (has_limit(hw, limit))
            tr_json_add_count(roofline, tr_limit_names[limit].key, causes->limits[limit]);
    tr_json_add_count(roofline, "cycles", causes->limits[causes->roofline]);
    cJSON_AddStringToObject(roofline, "bound_by", tr_limit_names[causes->roofline].key);
    cJSON *port = cJSON_AddObjectToObject(root, "memory");
    tr_json_add_count(port, "bus_bytes", tr_hw_bus_bytes(hw));
    cJSON_AddNumberToObject(port, "bytes_per_cycle", tr_memory_bytes_per_cycle(hw));
    cJSON_AddBoolToObject(port, "shared", tr_memory_is_shared(hw));
    const useful_work work = weigh_useful(causes, useful_macs, hw);
    cJSON *useful = cJSON_AddObjectToObject(root, "useful");
    tr_json_add_count(useful, "macs", useful_macs);
    tr_json_add_count(useful, "cycles", work.cycles);
    cJSON_AddNumberToObject(useful, "lane_share", work.lane_share);
    return root;
}

static void add_line(tr_buffer *text, const char *words, uint64_t count) {
    tr_buffer_printf(text, "\n    %-28s %13s", words, tr_format_count(count).text);
}

static double percent(uint64_t part, uint64_t whole) {
    return 100 * (double)part / (double)whole;
}

static void add_details(tr_buffer *text, const cli_explained_run *run,
                        const cli_findings *findings) {
    const tr_causes *causes = &findings->summary.causes;
    const tr_hw *hw = &run->subject.device->target.hw;
    const uint64_t measured = run->measured, useful_macs = run->useful_macs;
    tr_buffer_printf(text, "\n  Cycles by cause, %s in all, from %s",
                     tr_format_count(causes->cycles).text,
                     tr_times_source(findings->source.recording));
    for (tr_cause cause = 0; cause < TR_CAUSE_COUNT; cause++) {
        add_line(text, tr_cause_names[cause].words, causes->by_cause[cause]);
        tr_buffer_printf(text, " %6.1f%%", percent(causes->by_cause[cause], causes->cycles));
    }
    tr_buffer_printf(text, "\n  Cycles in which each stage is at work");
    for (tr_stage stage = 0; stage < TR_STAGE_COUNT; stage++) {
        add_line(text, tr_stage_names[stage], causes->working[stage]);
        tr_buffer_printf(text, " %6.1f%%", percent(causes->working[stage], causes->cycles));
    }
    tr_buffer_printf(text, "\n  Bytes moved");
    add_line(text, "instructions read", causes->insn_bytes);
    for (tr_memory memory = 0; memory <= TR_MEM_OUT; memory++) {
        add_line(text, transfers[memory].words, causes->bytes[memory]);
        if (causes->bytes[memory] > causes->distinct_bytes[memory])
            tr_buffer_printf(text, "  each %.2f times",
                             percent(causes->bytes[memory], causes->distinct_bytes[memory]) / 100);
    }
    tr_buffer_printf(text, "\n  Buffer entries used");
    for (tr_memory memory = 0; memory <= TR_MEM_ACC; memory++) {
        add_line(text, transfers[memory].key, causes->entries_used[memory]);
        tr_buffer_printf(text, " %6.1f%% of %s",
                         percent(causes->entries_used[memory], tr_hw_depth(hw, memory)),
                         tr_format_count(tr_hw_depth(hw, memory)).text);
    }
    tr_buffer_printf(text,
                     "\n  Roofline: the least cycles for this stream, with each byte moved once");
    for (tr_limit limit = 0; limit < TR_LIMIT_COUNT; limit++) {
        if (!has_limit(hw, limit)) continue;
        add_line(text, tr_limit_names[limit].words, causes->limits[limit]);
        if (limit == causes->roofline && !measured)
            tr_buffer_printf(text, "  the bound");
        else if (limit == causes->roofline)
            tr_buffer_printf(text, "  the bound; the run reaches %.1f%% of it",
                             percent(causes->limits[limit], measured));
    }
    const useful_work work = weigh_useful(causes, useful_macs, hw);
    tr_buffer_printf(text, "\n  Useful work, without padding and idle lanes");
    add_line(text, "multiply-adds", useful_macs);
    tr_buffer_printf(text, "  %.1f%% of the lanes, while multiplying", 100 * work.lane_share);
    add_line(text, "cycles with every lane busy", work.cycles);
    if (measured)
        tr_buffer_printf(text, "  the run reaches %.1f%% of it", percent(work.cycles, measured));
    tr_buffer_printf(text, "\n");
}

static void add_text(tr_buffer *text, const cli_explained_run *run, const cli_findings *findings) {
    tr_buffer_printf(text, "\n%s", run->title);
    if (run->subject.layer && findings->source.streams > 1)
        tr_buffer_printf(text, ", in %zu slices", findings->source.streams);
    tr_buffer_printf(text, ": %s cycles",
                     run->measured ? tr_format_count(run->measured).text : "this device counts no");
    cli_opening_text(text, findings, run->subject.network != NULL);
    tr_buffer_printf(text, "\n");
    add_details(text, run, findings);
}

tr_status cli_explain_run(cli_reporter *reporter, const cli_explained_run *run, cJSON *row,
                          tr_error *err) {
    const char *const *text = reporter->args->text;
    const tr_subject *subject = &run->subject;
    const bool traces = text[OPT_TRACE] && !run->without_trace;
    if (!tr_target_is_accelerator(&subject->device->target) || (!traces && !text[OPT_EXPLAIN]))
        return TR_OK;
    cli_findings findings;
    TR_TRY(tr_subject_source(subject, &findings.source, err));
    /* The text of --explain says this itself. */
    if (findings.source.why_not_rtl && (traces || text[OPT_JSON]) &&
        !reporter->noted_timing_model) {
        cli_say("note: %s shows %s, because %s", traces ? "--trace" : "--explain",
                tr_times_source(false), findings.source.why_not_rtl);
        reporter->noted_timing_model = true;
    }
    if (traces) TR_TRY(tr_trace_run(subject, &findings.source, run->title, &reporter->trace, err));
    if (!text[OPT_EXPLAIN]) return TR_OK;
    TR_TRY(tr_summarize_run(subject, &findings.source, &findings.summary, err));
    TR_TRY(tr_advise(subject, &findings.advice, err));
    if (!text[OPT_JSON]) {
        add_text(&reporter->explanations, run, &findings);
        return TR_OK;
    }
    cJSON *root = to_json(&findings.summary.causes, run->useful_macs, &subject->device->target.hw);
    if (subject->layer) tr_json_add_count(root, "slices", findings.source.streams);
    cli_opening_json(root, &findings);
    cJSON_AddItemToObject(row, "explain", root);
    return TR_OK;
}
