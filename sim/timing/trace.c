#include "sim/timing/trace.h"

#include <inttypes.h>

#include "base/file.h"
#include "base/json.h"
#include "isa/asm.h"

static const char opening[] = "{\"displayTimeUnit\": \"ns\", \"traceEvents\": [";

typedef struct {
    tr_trace *trace;
    const tr_stream *stream;
    uint64_t free[TR_STAGE_COUNT];
} tracer;

static void begin_event(tr_trace *trace, char phase, uint32_t thread) {
    tr_buffer_printf(&trace->text, "%s\n{\"ph\": \"%c\", \"pid\": %u, \"tid\": %u, ",
                     trace->text.size ? "," : opening, phase, trace->streams, thread);
}

/* A thread's number is unique in the file, as Perfetto wants. */
static uint32_t thread_of(const tr_trace *trace, tr_stage stage) {
    return trace->streams * TR_STAGE_COUNT + stage;
}

/* Whole nanoseconds, which is what viewers keep, so that rounding never makes slices overlap. */
static void begin_span(tr_trace *trace, const tr_stream *stream, uint32_t thread, uint64_t start,
                       uint64_t end) {
    const uint32_t mhz = stream->isa->hw.clock_mhz;
    const uint64_t from = start * 1000 / mhz, length = end * 1000 / mhz - from;
    begin_event(trace, 'X', thread);
    tr_buffer_printf(&trace->text,
                     "\"ts\": %" PRIu64 ".%03" PRIu64 ", \"dur\": %" PRIu64 ".%03" PRIu64
                     ", \"args\": {\"start_cycle\": %" PRIu64 ", \"cycles\": %" PRIu64,
                     from / 1000, from % 1000, length / 1000, length % 1000, start, end - start);
}

static void begin_slice(tracer *self, tr_stage stage, uint64_t end) {
    begin_span(self->trace, self->stream, thread_of(self->trace, stage), self->free[stage], end);
    self->free[stage] = end;
}

static void add_wait(tracer *self, tr_stage stage, uint64_t until, const char *awaited) {
    if (until <= self->free[stage]) return;
    begin_slice(self, stage, until);
    tr_buffer_printf(&self->trace->text, "}, \"cat\": \"wait\", \"name\": \"wait for %s\"}",
                     awaited);
}

static void add_insn(void *context, const tr_timed_insn *timed) {
    tracer *self = context;
    tr_buffer *text = &self->trace->text;
    add_wait(self, timed->stage, timed->fetched, "fetch");
    for (tr_stage other = 0; other < TR_STAGE_COUNT; other++)
        add_wait(self, timed->stage, timed->tokens[other], tr_stage_names[other]);
    add_wait(self, timed->stage, timed->drained, "results");
    add_wait(self, timed->stage, timed->start, "start");
    self->free[timed->stage] = timed->start;
    begin_slice(self, timed->stage, timed->end);
    tr_buffer_printf(text, ", \"instruction\": %u, \"text\": \"", timed->index);
    tr_disassemble_insn(self->stream->isa, tr_stream_bytes(self->stream, timed->index), text);
    tr_buffer_printf(text, "\"}, \"cat\": \"work\", \"name\": \"%s\"}",
                     tr_insn_kind(timed->insn).text);
}

static void add_name(tr_trace *trace, const char *of, uint32_t thread, const char *name) {
    cJSON *quoted = cJSON_CreateString(name);
    begin_event(trace, 'M', thread);
    tr_buffer_printf(&trace->text, "\"name\": \"%s_name\", \"args\": {\"name\": ", of);
    tr_json_format(&trace->text, quoted);
    tr_buffer_printf(&trace->text, "}}");
    cJSON_Delete(quoted);
}

tr_status tr_trace_add(tr_trace *trace, tr_times times, const tr_stream *stream, const char *title,
                       tr_error *err) {
    trace->streams++;
    add_name(trace, "process", thread_of(trace, 0), title);
    trace->recorded += times.recording != NULL;
    begin_event(trace, 'M', thread_of(trace, 0));
    tr_buffer_printf(&trace->text, "\"name\": \"process_labels\", \"args\": {\"labels\": \"%s\"}}",
                     tr_times_source(times.recording));
    for (tr_stage stage = 0; stage < TR_STAGE_COUNT; stage++)
        add_name(trace, "thread", thread_of(trace, stage), tr_stage_names[stage]);
    tracer self = {.trace = trace, .stream = stream};
    uint64_t cycles;
    TR_TRY(tr_times_play(times, stream, &(tr_timing_observer){add_insn, &self}, &cycles, err));
    return tr_buffer_status(&trace->text, err);
}

void tr_trace_add_layer(tr_trace *trace, const tr_stream *stream, const char *name, uint64_t start,
                        uint64_t end) {
    const uint32_t thread = (UINT32_C(1) << 30) + trace->streams; /* Past all stages' threads. */
    if (start == 0) add_name(trace, "thread", thread, "layers");
    cJSON *quoted = cJSON_CreateString(name);
    begin_span(trace, stream, thread, start, end);
    tr_buffer_printf(&trace->text, "}, \"cat\": \"layer\", \"name\": ");
    tr_json_format(&trace->text, quoted);
    tr_buffer_printf(&trace->text, "}");
    cJSON_Delete(quoted);
}

tr_status tr_trace_write(tr_trace *trace, const char *path, tr_error *err) {
    const char *source = trace->recorded && trace->recorded < trace->streams
                             ? "see the label of each process"
                             : tr_times_source(trace->recorded);
    tr_buffer_printf(&trace->text, "%s\n], \"otherData\": {\"source\": \"%s\"}}\n",
                     trace->text.size ? "" : opening, source);
    TR_TRY(tr_buffer_status(&trace->text, err));
    return tr_file_replace(path, trace->text.data, trace->text.size, err);
}

void tr_trace_free(tr_trace *trace) {
    tr_buffer_free(&trace->text);
}
