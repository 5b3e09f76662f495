#include "driver/locate/locate.h"

#include <string.h>

#include "driver/locate/bisect.h"
#include "driver/locate/edit.h"
#include "driver/locate/shrink.h"

#define WAVE_NAME "fault.fst"

typedef struct {
    const tr_locate_request *request;
    tr_finding *finding;
    tr_replayer replayer;
    tr_reference reference;
    tr_case whole, small; /* Both with the functional simulator's result. */
    tr_outcome outcome;   /* Of the last of them that ran. */
} locator;

bool tr_locate_applies(const tr_device_spec *spec) {
    const tr_port_driver *driver;
    return !tr_port_driver_find(spec->uri, &driver, NULL) && !driver->predicts;
}

static tr_status replay_whole(locator *self, tr_error *err) {
    TR_TRY(tr_replayer_prepare(&self->replayer, err));
    return tr_replayer_run(&self->replayer, &self->whole, &self->outcome, err);
}

static void explain_pass(locator *self) {
    const tr_case *failed = self->request->failed;
    const bool disagrees = failed->has_after && memcmp(failed->after.data, self->whole.after.data,
                                                       failed->after.size) != 0;
    tr_error_set(&self->finding->cause, "%s",
                 disagrees ? "the device agrees with the functional simulator, so the fault is in "
                             "the stream or in its expected result"
                           : "the case passed when it was run again");
}

static tr_status name_instruction(locator *self, tr_error *err) {
    tr_finding *finding = self->finding;
    TR_TRY(replay_whole(self, err));
    if (!self->outcome.status && !finding->kind && self->request->earlier) {
        self->replayer.runs_earlier = true;
        TR_TRY(replay_whole(self, err));
    }
    if (self->outcome.status == TR_ERR_STREAM)
        return TR_FAIL(err, TR_ERR_STREAM, "%s", self->outcome.message.text);
    if (!self->outcome.status && !finding->kind) {
        explain_pass(self);
        return TR_OK;
    }
    finding->needs_earlier = self->replayer.runs_earlier;
    if (!finding->kind) TR_TRY(tr_bisect(&self->replayer, &self->reference, finding, err));
    if (finding->kind) return TR_OK;
    tr_finding_set_outcome(finding, &self->outcome);
    tr_error_set(&finding->cause, "the case fails again, but none of its prefixes does");
    return TR_OK;
}

static tr_status save_small_case(locator *self, tr_error *err) {
    const tr_locate_request *request = self->request;
    tr_finding *finding = self->finding;
    TR_TRY(
        tr_shrink(&self->replayer, &self->reference, finding, &self->small, &self->outcome, err));
    tr_buffer_printf(&self->small.name, "%s, shrunk", tr_buffer_text(&request->failed->name));
    tr_buffer_printf(&self->small.description, "On %s: %s", request->spec->uri,
                     self->outcome.message.text);
    const size_t count = finding->needs_earlier ? 2 : 1;
    tr_folder_update update = tr_case_folder_begin(request->folder);
    tr_status status = tr_folder_update_remove(&update, WAVE_NAME, err);
    if (!status && finding->needs_earlier)
        status = tr_case_folder_add(&update, request->earlier, 1, count, err);
    if (!status) status = tr_case_folder_add(&update, &self->small, count, count, err);
    TR_TRY(tr_folder_update_close(&update, status, err));
    finding->shrunk_insns = tr_case_length(&self->small);
    return tr_path_format(&finding->shrunk, err, "%s", request->folder);
}

/* The instruction is known by now, so only an interrupt makes the search fail. */
static tr_status note_failure(tr_finding *finding, const char *what, tr_status status,
                              const tr_error *why, tr_error *err) {
    if (status == TR_ERR_INTERRUPTED) return TR_FAIL(err, status, "%s", why->text);
    if (status) tr_error_set(&finding->incomplete, "%s: %s", what, why->text);
    return TR_OK;
}

static tr_status locate(locator *self, tr_error *err) {
    const tr_locate_request *request = self->request;
    bool legal;
    TR_TRY(tr_case_copy(&self->whole, request->failed, err));
    TR_TRY(tr_replayer_expect(&self->replayer, &self->whole, &legal, err));
    if (!legal) return TR_ERR_STREAM;
    TR_TRY(tr_reference_open(&self->reference, &self->whole, err));
    TR_TRY(name_instruction(self, err));
    if (!self->finding->kind || !request->folder) return TR_OK;
    tr_error why;
    return note_failure(self->finding, "no small case was saved", save_small_case(self, &why), &why,
                        err);
}

tr_status tr_locate(const tr_locate_request *request, const tr_notes *notes, tr_finding *finding,
                    tr_error *err) {
    locator self = {request, finding, .replayer = {.request = request, .notes = notes}};
    tr_finding_clear(finding);
    const tr_status status = locate(&self, err);
    tr_replayer_close(&self.replayer);
    tr_reference_close(&self.reference);
    tr_case_free(&self.whole);
    tr_case_free(&self.small);
    return status;
}
