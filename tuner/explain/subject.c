#include "tuner/explain/subject.h"

#include <string.h>

#include "driver/backend/accelerator/streams.h"

tr_status tr_subject_visit(const tr_subject *subject, tr_stream_visitor *visit, void *context,
                           tr_error *err) {
    if (subject->network) {
        const tr_device_network *network = &subject->network->network;
        return network->executor->visit_streams(network->state, visit, context, err);
    }
    tr_slices slices = {0};
    tr_status status =
        tr_accelerator_compile(&subject->layer->task, &subject->layer->config, &slices, err);
    for (size_t index = 0; !status && index < tr_slice_count(&slices); index++) {
        const tr_stream stream = tr_slice_stream(&slices, index);
        status = visit(context, &stream, NULL, err);
    }
    tr_slices_free(&slices);
    return status;
}

static tr_status match_stream(void *context, const tr_stream *stream, const uint32_t *nodes,
                              tr_error *err) {
    (void)nodes, (void)err;
    tr_time_source *source = context;
    if (!tr_times_fit((tr_times){source->recording, source->streams++}, stream))
        source->recording = NULL;
    return TR_OK;
}

tr_status tr_subject_source(const tr_subject *subject, tr_time_source *source, tr_error *err) {
    const size_t launches = subject->recording ? tr_recording_launches(subject->recording) : 0;
    *source = (tr_time_source){.recording = subject->recording};
    TR_TRY(tr_subject_visit(subject, match_stream, source, err));
    if (launches != source->streams) source->recording = NULL;
    if (source->recording || strcmp(subject->device->target.board, tr_port_rtl.name) != 0)
        return TR_OK;
    source->why_not_rtl = subject->device->offer ? "a farm does not send what the probes see"
                          : launches ? "what the probes saw does not match the instructions"
                                     : "the probes do not fit this RTL";
    return TR_OK;
}
