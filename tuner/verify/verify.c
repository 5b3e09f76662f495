#include "tuner/verify/verify.h"

#include <libgen.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "base/clock.h"
#include "base/text.h"
#include "sim/verilator/verilate.h"
#include "tuner/verify/tally.h"
#include "tuner/verify/worker.h"

typedef struct {
    tr_verify *verify;
    tr_resolved_device device;
    tr_verify_setting setting;
    tr_path vectors;
    tr_temporary coverage; /* The folder in which each core leaves its counts. */
    tr_tally tallies[TR_VERIFY_STAGE_COUNT];
    tr_verify_session session;
    tr_verify_worker worker;
    bool has_failed, has_finding, is_over, is_out_of_time;
} verifier;

static tr_status choose_stage(verifier *self, const char *name, tr_error *err) {
    tr_buffer names = {0};
    bool found = false;
    for (size_t i = 0; i < TR_VERIFY_STAGE_COUNT; i++) {
        tr_buffer_list(&names, tr_verify_stages[i]->name);
        if (tr_text_same_name(name, tr_verify_stages[i]->name))
            found = self->tallies[i].is_chosen = true;
    }
    if (!found)
        tr_error_set(err, "there is no stage \"%.60s\"; the stages are %s", name,
                     tr_buffer_text(&names));
    tr_buffer_free(&names);
    return found ? TR_OK : TR_ERR_INPUT;
}

static tr_status choose_stages(verifier *self, tr_error *err) {
    const char *list = self->verify->stages;
    for (size_t i = 0; i < TR_VERIFY_STAGE_COUNT; i++)
        self->tallies[i] = (tr_tally){tr_verify_stages[i], .is_chosen = !list};
    if (!list) return TR_OK;
    tr_buffer copy = {0};
    tr_status status = tr_buffer_add(&copy, list, strlen(list) + 1, err);
    char *rest = copy.data;
    for (char *name; !status && (name = tr_text_split(&rest, ','));)
        status = choose_stage(self, tr_text_trim(name), err);
    tr_buffer_free(&copy);
    return status;
}

static tr_status find_vectors(verifier *self, tr_error *err) {
    tr_path program;
    if (self->verify->vectors)
        return tr_path_format(&self->vectors, err, "%s", self->verify->vectors);
    TR_TRY(tr_process_own_path(&program, err));
    return tr_path_format(&self->vectors, err, "%s/vectors", dirname(program.text));
}

static tr_status prepare_model(verifier *self, tr_error *err) {
    const tr_verify *verify = self->verify;
    tr_device_spec *spec = &self->setting.spec;
    const tr_model_recipe recipe = {spec->hw, spec->rtl_folder,
                                    .covered = verify->coverage != NULL};
    tr_path path;
    self->worker.command = verify->worker_command;
    TR_TRY(tr_verilate(&recipe, verify->notes, &path, err));
    if (!verify->coverage) return TR_OK;
    const char *parent = getenv("TMPDIR");
    TR_TRY(tr_temporary_reserve(&self->coverage, parent && *parent ? parent : "/tmp", err));
    spec->coverage = self->coverage.path.text;
    return tr_folder_make(spec->coverage, err);
}

/* Finds all bad input, and builds the model. */
static tr_status prepare(verifier *self, tr_error *err) {
    const tr_verify *verify = self->verify;
    tr_verify_setting *setting = &self->setting;
    const tr_port_driver *driver;
    tr_port_identity identity;
    TR_TRY(choose_stages(self, err));
    TR_TRY(find_vectors(self, err));
    TR_TRY(tr_port_driver_find(verify->spec.uri, &driver, err));
    TR_TRY(tr_port_identify(driver, &verify->spec, &identity, err));
    self->device.spec = verify->spec;
    TR_TRY(tr_resolve_device(&self->device, err));
    *setting = (tr_verify_setting){.spec = verify->spec,
                                   .is_emulated = identity.emulated_link_rate > 0,
                                   .vectors = self->vectors.text,
                                   .failures = verify->failures,
                                   .without_wave = verify->without_wave,
                                   .slowest = verify->slowest};
    setting->spec.hw = identity.hw;
    setting->spec.portable = identity.portable;
    for (tr_tally *tally = self->tallies; tally < self->tallies + TR_VERIFY_STAGE_COUNT; tally++) {
        if (!tally->is_chosen) continue;
        const tr_status status = tally->stage->plan(setting, &tally->planned, &tally->why_skipped);
        if (status == TR_ERR_ILLEGAL)
            tally->planned = 0;
        else if (status)
            return TR_FAIL(err, status, "%s", tally->why_skipped.text);
    }
    self->session.notes = verify->notes;
    if (driver == &tr_port_rtl) return prepare_model(self, err);
    return verify->coverage ? TR_FAIL(err, TR_ERR_INPUT, "only the rtl device has coverage")
                            : TR_OK;
}

/* Stages that have compared nothing yet come first, so that a short budget gets past the checks
 * that they skip. The others take turns, so that every kind of fault shows early. */
static bool comes_before(const tr_tally *a, const tr_tally *b) {
    if (!a->passed != !b->passed) return !a->passed;
    return (uint64_t)a->next * b->planned < (uint64_t)b->next * a->planned;
}

static tr_tally *next_stage(verifier *self) {
    tr_tally *chosen = NULL;
    for (tr_tally *tally = self->tallies; tally < self->tallies + TR_VERIFY_STAGE_COUNT; tally++)
        if (!tally->failure.status && tally->next < tally->planned &&
            (!chosen || comes_before(tally, chosen)))
            chosen = tally;
    return chosen;
}

static tr_status run_check(verifier *self, tr_tally *tally, tr_error *err) {
    const tr_verify *verify = self->verify;
    const uint32_t stage = (uint32_t)(tally - self->tallies);
    /* Later failures most likely have the same cause. */
    const bool diagnoses = !verify->skips_diagnosis && !self->has_finding;
    const double start = tr_clock_steady();
    tr_check_result result;
    tr_note(verify->progress, "round %u: %s: %u of %u", verify->rounds, tally->stage->name,
            tally->next + 1, tally->planned);
    if (self->worker.command)
        tr_verify_worker_run(&self->worker, &self->setting, stage, tally->next, diagnoses, &result);
    else
        tr_verify_session_run(&self->session, &self->setting, stage, tally->next, diagnoses,
                              &result);
    const bool interrupted = tr_poll_interrupt(verify->spec.poller, verify->spec.interrupted);
    if (interrupted || result.status == TR_ERR_INPUT || result.status == TR_ERR_SYSTEM) {
        cJSON_Delete(result.finding);
        return interrupted ? TR_FAIL(err, TR_ERR_INTERRUPTED, "interrupted")
                           : TR_FAIL(err, result.status, "%s", result.error.text);
    }
    const double end = tr_clock_steady();
    self->is_out_of_time = self->setting.deadline > 0 && end > self->setting.deadline;
    tr_tally_add(tally, verify, &result, self->setting.spec.seed, end - start);
    self->has_failed |= tally->failure.status != TR_OK;
    /* What a check sees itself comes with no case, so a later failure is still searched. */
    self->has_finding |= tr_json_get(result.finding, "instruction") &&
                         strcmp(tr_json_get_text(result.finding, "method"), "check") != 0;
    self->is_over = (self->has_failed && verify->stops_at_failure) ||
                    result.status == TR_ERR_LINK || self->is_out_of_time;
    return TR_OK;
}

/* A later round is the first round of another seed, so one short command repeats any failure. */
static bool begin_round(verifier *self) {
    tr_verify *verify = self->verify;
    if (self->has_failed || verify->budget_seconds == 0) return false;
    self->setting.spec.seed = tr_random_next(&(tr_random){self->setting.spec.seed}) >> 24;
    for (tr_tally *tally = self->tallies; tally < self->tallies + TR_VERIFY_STAGE_COUNT; tally++)
        if (tally->stage->is_seeded) tally->next = 0;
    if (!next_stage(self)) return false;
    verify->rounds++;
    return true;
}

static tr_status run_rounds(verifier *self, tr_error *err) {
    const double budget = self->verify->budget_seconds;
    self->setting.deadline = budget > 0 ? tr_clock_steady() + budget : 0;
    self->verify->rounds = 1;
    while (!self->is_over && (next_stage(self) || begin_round(self)))
        TR_TRY(run_check(self, next_stage(self), err));
    return TR_OK;
}

/* A user may well change the core's speed, so this is no failure. */
static void note_speed(const verifier *self) {
    static const double usual_error = 0.03;
    double cycles = 0, predicted = 0;
    for (size_t i = 0; i < TR_VERIFY_STAGE_COUNT; i++) {
        cycles += (double)self->tallies[i].timed_cycles;
        predicted += (double)self->tallies[i].predicted_cycles;
    }
    if (fabs(cycles - predicted) <= usual_error * predicted) return;
    tr_note(
        self->verify->notes,
        "the core takes %.1f%% %s cycles than the timing model predicts; -d sim and the default "
        "configs still assume the model's",
        100 * fabs(cycles / predicted - 1), cycles > predicted ? "more" : "fewer");
}

static const char *find_gap(const verifier *self) {
    bool compared = false, timed = false;
    for (size_t i = 0; i < TR_VERIFY_STAGE_COUNT; i++) {
        const tr_tally *tally = &self->tallies[i];
        if (!tally->passed && tr_tally_is_unfinished(tally))
            return "a stage compared nothing within --budget";
        compared |= tally->passed > 0;
        timed |= tally->predicted_cycles > 0;
    }
    if (!compared) return "none of these checks can run on it";
    return self->verify->slowest > 0 && !timed ? "--tolerance applies to none of these checks"
                                               : NULL;
}

static void report(verifier *self) {
    tr_verify *verify = self->verify;
    for (tr_tally *tally = self->tallies; tally < self->tallies + TR_VERIFY_STAGE_COUNT; tally++)
        if (tally->is_chosen)
            tr_tally_report(tally, verify, &self->device.target,
                            self->has_failed && !self->is_out_of_time);
    verify->gap = self->has_failed ? NULL : find_gap(self);
    verify->has_passed = !self->has_failed && !verify->gap;
    note_speed(self);
}

tr_status tr_verify_run(tr_verify *verify, tr_error *err) {
    verifier *self = calloc(1, sizeof *self);
    if (!self) return TR_NO_MEMORY(err);
    self->verify = verify;
    tr_status status = prepare(self, err);
    if (!status) status = run_rounds(self, err);
    if (!status) report(self);
    tr_verify_worker_close(&self->worker);
    tr_verify_session_close(&self->session);
    if (!status && verify->coverage)
        status = tr_coverage_add_folder(verify->coverage, self->coverage.path.text, err);
    tr_temporary_remove(&self->coverage);
    for (size_t i = 0; i < TR_VERIFY_STAGE_COUNT; i++)
        tr_tally_free(&self->tallies[i]);
    free(self);
    return status;
}
