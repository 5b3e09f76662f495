#include "tuner/verify/diagnose.h"

#include "driver/locate/command.h"
#include "driver/stimulus/compare.h"
#include "tuner/locate.h"

/* A case that needs a larger image than this to lie at its origin is searched at address 0. */
enum { MOST_ORIGIN = 1 << 24 };

typedef struct {
    tr_device_spec spec;
    tr_path small;
    tr_locate_request request;
    tr_finding finding;
    tr_case launch;
    tr_error why;
} diagnosis;

static bool begin(diagnosis *self, const tr_check *check, tr_status status,
                  const tr_device_spec *spec, tr_port *port) {
    const char *folder = check->setting->failures;
    self->spec = *spec;
    if (port) self->spec.hw = port->hw;
    self->spec.coverage = NULL; /* That model has no probes, and the replays should not count. */
    self->request = (tr_locate_request){&self->spec, .port = port,
                                        .without_wave = check->setting->without_wave};
    if (folder && !tr_path_format(&self->small, NULL, "%s/" TR_SHRUNK_FOLDER, folder))
        self->request.folder = self->small.text;
    if (check->session->stops || !check->diagnoses || !tr_locate_applies(&self->spec, status))
        return false;
    check->session->given.deadline = 0; /* A failure is traced to the end, whatever the budget. */
    return true;
}

/* Replaces the check's finding, and frees `text`. */
static void set_finding(tr_check *check, const tr_finding *finding, tr_buffer *text) {
    cJSON_Delete(check->result->finding);
    check->result->finding = tr_finding_to_json(finding);
    cJSON_AddStringToObject(check->result->finding, "text", tr_buffer_text(text));
    tr_buffer_free(text);
}

/* Saves the case that the finding's numbers refer to. */
static void end(diagnosis *self, tr_check *check, tr_status status, const tr_case *failed) {
    const char *folder = check->setting->failures;
    tr_buffer text = {0};
    if (status) {
        tr_finding_clear(&self->finding);
        self->finding.cause = self->why;
    }
    if (folder && self->finding.kind && tr_case_write(failed, folder, &self->why))
        tr_buffer_printf(&text, "\n  its case was not saved: %s", self->why.text);
    else if (folder && self->finding.kind && !self->finding.needs_earlier)
        tr_add_exec_command(&text, "to replay it", folder, 1, &self->spec);
    tr_describe_with_command(&self->finding, &self->spec, &text);
    set_finding(check, &self->finding, &text);
    tr_case_free(&self->launch);
}

static tr_status move_case(const tr_case *failed, uint64_t origin, tr_case *moved, tr_error *err) {
    moved->isa = failed->isa;
    if (!tr_buffer_extend(&moved->before, (size_t)origin)) return TR_NO_MEMORY(err);
    TR_TRY(tr_buffer_add(&moved->before, failed->before.data, failed->before.size, err));
    TR_TRY(tr_case_move(failed, origin, NULL, &moved->insns, err));
    return tr_case_simulate(moved, err);
}

void tr_diagnose_case(tr_check *check, tr_status status, const tr_device_spec *spec, tr_port *port,
                      const tr_case *failed, uint64_t origin, const tr_case *earlier) {
    diagnosis self = {0};
    if (!begin(&self, check, status, spec, port)) return;
    const bool moves = origin > 0 && origin <= MOST_ORIGIN;
    /* These copies share their buffers. They have the memory that the stage gave this core. */
    tr_case as_run = *failed, before = earlier ? *earlier : (tr_case){0};
    as_run.isa.hw = before.isa.hw = self.spec.hw;
    self.request.failed = moves ? &self.launch : &as_run;
    self.request.earlier = before.insns.size ? &before : NULL;
    self.request.expects_model_cycles = check->is_too_slow;
    status = moves ? move_case(&as_run, origin, &self.launch, &self.why) : TR_OK;
    if (!status) status = tr_locate(&self.request, check->notes, &self.finding, &self.why);
    if (!self.finding.kind && (origin > MOST_ORIGIN || !port))
        tr_error_set(&self.finding.cause,
                     "the stream passes on a fresh core with its memory at address 0");
    end(&self, check, status, self.request.failed);
}

void tr_diagnose_directly(tr_check *check, tr_finding *finding) {
    if (!check->diagnoses || finding->insn.index == TR_NO_INSN) return;
    tr_buffer text = {0};
    finding->by_check = true;
    tr_finding_describe(finding, &text);
    set_finding(check, finding, &text);
}

void tr_diagnose_layer(tr_check *check, tr_status status, tr_runner *runner,
                       const tr_config *config) {
    diagnosis self = {0};
    if (!begin(&self, check, status, &runner->resolved->spec, &runner->device.port)) return;
    status = tr_locate_in_layer(runner->task, config, runner->problem, &self.request, check->notes,
                                &self.finding, &self.launch, &self.why);
    end(&self, check, status, &self.launch);
}

void tr_diagnose_network(void *check, tr_network_run *run) {
    diagnosis self = {0};
    if (!run->is_built || !begin(&self, check, tr_trial_status(&run->trial), &run->device->spec,
                                 &run->runner.device.port))
        return;
    end(&self, check,
        tr_locate_in_network(run, &self.request, &self.finding, &self.launch, &self.why),
        &self.launch);
}
