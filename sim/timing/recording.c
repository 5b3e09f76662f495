#include "sim/timing/recording.h"

typedef struct {
    size_t first, end;
    uint64_t cycles;
} launch;

void tr_recording_add(void *recording, const tr_timed_insn *timed) {
    tr_buffer_append(&((tr_recording *)recording)->insns, timed, sizeof *timed);
}

size_t tr_recording_launches(const tr_recording *recording) {
    return TR_LENGTH(recording->launches, launch);
}

static const launch *launch_at(const tr_recording *recording, size_t index) {
    return &TR_ITEMS(recording->launches, launch)[index];
}

tr_status tr_recording_end_launch(tr_recording *recording, uint64_t cycles, tr_error *err) {
    const size_t earlier = tr_recording_launches(recording);
    const launch ended = {earlier ? launch_at(recording, earlier - 1)->end : 0,
                          TR_LENGTH(recording->insns, tr_timed_insn), cycles};
    TR_TRY(tr_buffer_status(&recording->insns, err));
    return tr_buffer_add(&recording->launches, &ended, sizeof ended, err);
}

void tr_recording_clear(tr_recording *recording) {
    if (!recording) return;
    tr_buffer_truncate(&recording->insns, 0);
    tr_buffer_truncate(&recording->launches, 0);
}

tr_recording tr_recording_take(tr_recording *recording) {
    if (!recording) return (tr_recording){0};
    const tr_recording taken = *recording;
    *recording = (tr_recording){0};
    return taken;
}

void tr_recording_free(tr_recording *recording) {
    tr_buffer_free(&recording->insns);
    tr_buffer_free(&recording->launches);
}

bool tr_times_fit(tr_times times, const tr_stream *stream) {
    if (!times.recording) return true;
    if (times.launch >= tr_recording_launches(times.recording)) return false;
    const launch *own = launch_at(times.recording, times.launch);
    for (size_t at = own->first; at < own->end; at++) {
        const tr_timed_insn *timed = &TR_ITEMS(times.recording->insns, tr_timed_insn)[at];
        if (timed->index >= stream->insn_count ||
            timed->stage != tr_insn_stage(tr_stream_bytes(stream, timed->index)))
            return false;
    }
    return own->end - own->first == stream->insn_count;
}

tr_status tr_times_play(tr_times times, const tr_stream *stream, const tr_timing_observer *observer,
                        uint64_t *cycles, tr_error *err) {
    if (!times.recording) return tr_timing_predict(stream, observer, cycles, err);
    const launch *own = launch_at(times.recording, times.launch);
    for (size_t at = own->first; observer && at < own->end; at++) {
        tr_timed_insn timed = TR_ITEMS(times.recording->insns, tr_timed_insn)[at];
        tr_insn insn;
        tr_insn_decode(stream->isa, tr_stream_bytes(stream, timed.index), &insn);
        timed.insn = &insn;
        observer->retired(observer->context, &timed);
    }
    *cycles = own->cycles;
    return TR_OK;
}
