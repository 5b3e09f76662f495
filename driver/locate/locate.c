#include "driver/locate/locate.h"

#include <string.h>

#include "base/arith.h"
#include "driver/locate/bisect.h"
#include "driver/locate/edit.h"
#include "driver/locate/lockstep.h"
#include "driver/locate/shrink.h"
#include "driver/port/port_rtl.h"

#define WAVE_NAME "fault.fst"

enum { WAVE_CYCLES_BEFORE = 200, WAVE_CYCLES_AFTER = 50, WAVE_CYCLES_WITHOUT_PROBES = 5000 };

typedef struct {
    const tr_locate_request *request;
    tr_finding *finding;
    tr_replayer replayer;
    tr_reference reference;
    tr_case whole, small; /* Both with the functional simulator's result. */
    tr_outcome outcome;   /* Of the last of them that ran. */
} locator;

bool tr_locate_applies(const tr_device_spec *spec, tr_status status) {
    const tr_port_driver *driver;
    return (status == TR_ERR_MISMATCH || status == TR_ERR_TIMEOUT || status == TR_ERR_DEVICE) &&
           !tr_port_driver_find(spec->uri, &driver, NULL) && !driver->predicts;
}

static tr_status replay_whole(locator *self, tr_error *err) {
    TR_TRY(tr_replayer_prepare(&self->replayer, err));
    const tr_harness *harness = tr_port_harness(self->replayer.port);
    if (harness && tr_harness_has_probes(harness) && !self->request->by_bisection)
        return tr_lockstep(&self->replayer, &self->whole, &self->reference, &self->outcome,
                           self->finding, err);
    return tr_replayer_run(&self->replayer, &self->whole, &self->outcome, err);
}

static void explain_pass(locator *self) {
    const tr_case *failed = self->request->failed;
    const bool disagrees = failed->has_after && memcmp(failed->after.data, self->whole.after.data,
                                                       failed->after.size) != 0;
    tr_error_set(&self->finding->cause, "%s",
                 disagrees ? "the device agrees with the functional simulator, so the fault is in "
                             "the stream or in its expected result"
                 : self->request->expects_model_cycles
                     ? "only the probes show when an instruction ends"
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
    if (finding->insn.index != TR_NO_INSN) return TR_OK;
    const tr_finding seen = *finding; /* The probes see when a run stops, but not why. */
    TR_TRY(tr_bisect(&self->replayer, &self->reference, finding, err));
    if (finding->insn.index == TR_NO_INSN) {
        tr_finding_set_outcome(finding, &self->outcome);
        tr_error_set(&finding->cause, "the case fails again, but none of its prefixes does");
    } else if (seen.kind) {
        const tr_named_insn named = finding->insn;
        *finding = seen;
        finding->insn = named;
        finding->by_bisection = true;
    }
    return TR_OK;
}

static void say_of_wave(void *context, const char *text) {
    tr_note(((const locator *)context)->replayer.notes, "for the fault's waveform: %s", text);
}

/* With probes, it shows the case that the finding's cycle is of. Without, it shows the small one.
 * The run ends with the window, whatever the core would do after it. */
static tr_status record_wave(locator *self, const char *path, tr_error *err) {
    tr_finding *finding = self->finding;
    const tr_case *shown = finding->has_cycle ? &self->whole : &self->small;
    finding->wave_begin = finding->cycle - TR_MIN(finding->cycle, WAVE_CYCLES_BEFORE);
    finding->wave_end = finding->has_cycle
                            ? finding->cycle + WAVE_CYCLES_AFTER
                            : TR_MIN(self->outcome.cycles, WAVE_CYCLES_WITHOUT_PROBES);
    self->replayer.runs_earlier = false;
    TR_TRY(tr_replayer_prepare(&self->replayer, err));
    TR_TRY(tr_harness_record_window(tr_port_harness(self->replayer.port), path, finding->wave_begin,
                                    finding->wave_end, &(tr_notes){say_of_wave, self}, err));
    self->replayer.last_cycle = finding->wave_end;
    return tr_replayer_run(&self->replayer, shown, &self->outcome, err);
}

static tr_status save_wave(locator *self, tr_error *err) {
    if (self->finding->needs_earlier)
        return TR_FAIL(err, TR_ERR_INPUT, "it would need both cases, as `exec --wave` gives them");
    tr_path path;
    tr_replacement file;
    TR_TRY(tr_path_format(&path, err, "%s/" WAVE_NAME, self->request->folder));
    TR_TRY(tr_replacement_open_named(path.text, &file, err));
    const tr_status status = record_wave(self, file.temporary.text, err);
    tr_port_close(&self->replayer.own_port);
    TR_TRY(tr_replacement_close(&file, status, err));
    self->finding->wave = path;
    return TR_OK;
}

static tr_status save_small_case(locator *self, tr_error *err) {
    const tr_locate_request *request = self->request;
    tr_finding *finding = self->finding;
    TR_TRY(
        tr_shrink(&self->replayer, &self->reference, finding, &self->small, &self->outcome, err));
    const char *name = tr_buffer_text(&request->failed->name);
    tr_buffer_printf(&self->small.name, "%s", name);
    if (!strstr(name, "shrunk")) tr_buffer_printf(&self->small.name, *name ? ", shrunk" : "shrunk");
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
    /* A case whose result is right would not fail when it is replayed. */
    if (!self->finding->kind || self->finding->kind == TR_FOUND_LATE || !request->folder)
        return TR_OK;
    tr_error why;
    tr_status status = save_small_case(self, &why);
    TR_TRY(note_failure(self->finding, "no small case was saved", status, &why, err));
    if (status || request->without_wave || !tr_replayer_simulates(&self->replayer)) return TR_OK;
    status = save_wave(self, &why);
    return note_failure(self->finding, "no waveform was saved", status, &why, err);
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
