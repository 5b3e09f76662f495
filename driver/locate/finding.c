#include "driver/locate/finding.h"

#include <inttypes.h>
#include <stdio.h>

#include "isa/asm.h"

static const char *const kind_names[TR_FOUND_KIND_COUNT] = {
    "nothing", "wrong_value", "missing_write", "extra_write",  "early_token",
    "hang",    "stop",        "late",          "wrong_refusal"};
static const char *const place_names[TR_PROBE_TARGETS] = {"uop", "wgt",   "inp",        "acc",
                                                          "out", "table", "parameters", "dram"};

void tr_finding_clear(tr_finding *finding) {
    *finding = (tr_finding){.insn.index = TR_NO_INSN, .shown_by.index = TR_NO_INSN};
    for (tr_stage stage = 0; stage < TR_STAGE_COUNT; stage++)
        finding->running[stage].index = TR_NO_INSN;
}

tr_named_insn tr_name_insn(const tr_stream *stream, uint32_t index) {
    if (index >= stream->insn_count) return (tr_named_insn){.index = TR_NO_INSN};
    const uint8_t *bytes = tr_stream_bytes(stream, index);
    tr_insn insn;
    tr_insn_decode(stream->isa, bytes, &insn);
    tr_named_insn named = {index, tr_insn_stage(bytes), .kind = tr_insn_kind(&insn)};
    tr_buffer text = {0};
    tr_disassemble_insn(stream->isa, bytes, &text);
    snprintf(named.text, sizeof named.text, "%s", tr_buffer_text(&text));
    tr_buffer_free(&text);
    return named;
}

static bool has_place(const tr_finding *finding) {
    return finding->insn.index != TR_NO_INSN && finding->kind >= TR_FOUND_WRONG_VALUE &&
           finding->kind <= TR_FOUND_EARLY_TOKEN;
}

static void add_place(tr_buffer *text, const tr_place *place) {
    if (place->memory == TR_PROBE_DRAM) {
        tr_buffer_printf(text, "DRAM byte %" PRIu64, place->index);
    } else if (place->memory == TR_PROBE_PARAMETERS) {
        tr_buffer_printf(text, "byte %u of lane %" PRIu64 "'s rescale parameters", place->lane,
                         place->index);
    } else {
        tr_buffer_printf(text, "%s[%" PRIu64 "]", place_names[place->memory], place->index);
        if (place->memory != TR_PROBE_UOP && place->memory != TR_PROBE_TABLE)
            tr_buffer_printf(text, " lane %u", place->lane);
    }
}

static bool has_got(const tr_finding *finding) {
    return finding->kind == TR_FOUND_WRONG_VALUE || finding->kind == TR_FOUND_EXTRA_WRITE;
}

static void describe_write(const tr_finding *finding, tr_buffer *text) {
    const tr_named_insn *later = &finding->shown_by;
    if (finding->has_cycle) tr_buffer_printf(text, "in cycle %" PRIu64 " ", finding->cycle);
    if (finding->kind == TR_FOUND_EARLY_TOKEN)
        tr_buffer_printf(text,
                         "its token lets instruction %u (%s) start, though it has yet to write",
                         later->index, later->kind.text);
    else if (finding->kind == TR_FOUND_MISSING_WRITE)
        tr_buffer_printf(text, "it ends without writing");
    else if (later->index != TR_NO_INSN)
        tr_buffer_printf(text, "this shows when instruction %u (%s) leaves", later->index,
                         later->kind.text);
    else
        tr_buffer_printf(text, finding->by_bisection ? "it leaves" : "it writes");
    tr_buffer_printf(text, " %" PRId64 " %s ", has_got(finding) ? finding->got : finding->wanted,
                     finding->by_bisection ? "in" : "to");
    add_place(text, &finding->place);
    if (finding->kind == TR_FOUND_EXTRA_WRITE)
        tr_buffer_printf(text, ", which it should not write");
    if (finding->kind == TR_FOUND_WRONG_VALUE)
        tr_buffer_printf(text, ", but the right value is %" PRId64, finding->wanted);
}

static void describe_halt(const tr_finding *finding, tr_buffer *text) {
    if (finding->kind == TR_FOUND_HANG)
        tr_buffer_printf(text, "\n    the %s stage hangs", tr_stage_names[finding->insn.stage]);
    else
        tr_buffer_printf(text, "\n    the run stops");
    if (finding->has_cycle) tr_buffer_printf(text, " in cycle %" PRIu64, finding->cycle);
    if (*finding->cause.text) tr_buffer_printf(text, ": %s", finding->cause.text);
    for (tr_stage stage = 0; stage < TR_STAGE_COUNT; stage++) {
        const tr_named_insn *other = &finding->running[stage];
        if (other->index != TR_NO_INSN && other->index != finding->insn.index)
            tr_buffer_printf(text, "\n    the %s stage is at instruction %u (%s)",
                             tr_stage_names[stage], other->index, other->kind.text);
    }
}

static void describe_insn(const tr_finding *finding, tr_buffer *text) {
    tr_buffer_printf(text, "\n  the first wrong instruction is %u", finding->insn.index);
    if (*finding->layer) tr_buffer_printf(text, ", of layer %s", finding->layer);
    if (finding->by_check) tr_buffer_printf(text, " of the check's own stream");
    if (finding->by_bisection) tr_buffer_printf(text, ", found by bisection");
    tr_buffer_printf(text, ":\n    %s", finding->insn.text);
    if (has_place(finding)) {
        if (*finding->cause.text) tr_buffer_printf(text, "\n    %s", finding->cause.text);
        tr_buffer_printf(text, "\n    ");
        describe_write(finding, text);
    } else if (finding->kind == TR_FOUND_LATE) {
        tr_buffer_printf(
            text, "\n    it ends in cycle %" PRIu64 ", but in the timing model in cycle %" PRId64,
            finding->cycle, finding->wanted);
    } else if (finding->kind == TR_FOUND_WRONG_REFUSAL) {
        tr_buffer_printf(text, "\n    %s", finding->cause.text);
    } else {
        describe_halt(finding, text);
    }
}

void tr_finding_describe(const tr_finding *finding, tr_buffer *text) {
    if (finding->insn.index != TR_NO_INSN)
        describe_insn(finding, text);
    else
        tr_buffer_printf(text, "\n  no wrong instruction was found: %s", finding->cause.text);
    if (finding->needs_earlier)
        tr_buffer_printf(text, "\n    it goes wrong only after the case that ran before it");
    if (*finding->shrunk.text)
        tr_buffer_printf(text, "\n  a case of %u instructions that still fails: %s",
                         finding->shrunk_insns, finding->shrunk.text);
    if (*finding->wave.text)
        tr_buffer_printf(text, "\n  a waveform of cycles %" PRIu64 " to %" PRIu64 "%s: %s",
                         finding->wave_begin, finding->wave_end,
                         finding->has_cycle ? "" : " of that case", finding->wave.text);
    if (*finding->incomplete.text) tr_buffer_printf(text, "\n  %s", finding->incomplete.text);
}

static void add_text(cJSON *object, const char *key, const char *text) {
    if (*text) cJSON_AddStringToObject(object, key, text);
}

static void add_insn(cJSON *object, const tr_named_insn *insn) {
    tr_json_add_count(object, "instruction", insn->index);
    cJSON_AddStringToObject(object, "stage", tr_stage_names[insn->stage]);
    cJSON_AddStringToObject(object, "assembly", insn->text);
}

cJSON *tr_finding_to_json(const tr_finding *finding) {
    cJSON *object = cJSON_CreateObject();
    cJSON_AddStringToObject(object, "kind", kind_names[finding->kind]);
    if (finding->insn.index != TR_NO_INSN) {
        cJSON_AddStringToObject(object, "method",
                                finding->by_check       ? "check"
                                : finding->by_bisection ? "bisection"
                                                        : "probes");
        add_insn(object, &finding->insn);
        add_text(object, "layer", finding->layer);
    }
    if (finding->has_cycle) tr_json_add_count(object, "cycle", finding->cycle);
    if (has_place(finding)) {
        cJSON_AddStringToObject(object, "memory", place_names[finding->place.memory]);
        tr_json_add_count(object, "index", finding->place.index);
        tr_json_add_count(object, "lane", finding->place.lane);
        if (has_got(finding)) cJSON_AddNumberToObject(object, "got", (double)finding->got);
        if (finding->kind != TR_FOUND_EXTRA_WRITE)
            cJSON_AddNumberToObject(object, "wanted", (double)finding->wanted);
    }
    if (finding->kind == TR_FOUND_LATE)
        cJSON_AddNumberToObject(object, "wanted", (double)finding->wanted);
    if (finding->shown_by.index != TR_NO_INSN)
        add_insn(cJSON_AddObjectToObject(object, "shown_by"), &finding->shown_by);
    add_text(object, "cause", finding->cause.text);
    cJSON *running = NULL;
    for (tr_stage stage = 0; stage < TR_STAGE_COUNT; stage++) {
        if (finding->running[stage].index == TR_NO_INSN) continue;
        if (!running) running = cJSON_AddObjectToObject(object, "running");
        tr_json_add_count(running, tr_stage_names[stage], finding->running[stage].index);
    }
    if (finding->needs_earlier) cJSON_AddTrueToObject(object, "needs_earlier");
    add_text(object, "shrunk", finding->shrunk.text);
    if (*finding->shrunk.text)
        tr_json_add_count(object, "shrunk_instructions", finding->shrunk_insns);
    add_text(object, "wave", finding->wave.text);
    if (*finding->wave.text) {
        tr_json_add_count(object, "wave_first_cycle", finding->wave_begin);
        tr_json_add_count(object, "wave_last_cycle", finding->wave_end);
    }
    add_text(object, "incomplete", finding->incomplete.text);
    return object;
}
