#include "cli/layer/replay.h"

#include <inttypes.h>
#include <stdio.h>

#include "base/text.h"
#include "cli/common/console.h"
#include "cli/common/failures.h"
#include "cli/layer/commands.h"
#include "driver/backend/accelerator/make_case.h"
#include "driver/locate/command.h"
#include "driver/workload/keys/keys.h"
#include "tuner/locate.h"

static void add_rerun_command(tr_buffer *text, const cli_args *args, const tr_choice *choice,
                              const tr_device_spec *spec) {
    static const cli_option tensors[] = {OPT_INPUT, OPT_WEIGHTS, OPT_BIAS};
    tr_buffer_printf(text, "\n  to run it again: tilerig run");
    /* With tensor files, repeat the user's own words: our inline form may state a bias that the
     * files lack. */
    tr_text_add_shell_word(text, args->text[OPT_INPUT]
                                     ? args->operands[0]
                                     : tr_workload_format(&choice->task.workload).text);
    for (size_t i = 0; i < TR_COUNT(tensors); i++) {
        if (!args->text[tensors[i]]) continue;
        tr_buffer_printf(text, " --%s", cli_options[tensors[i]].name);
        tr_text_add_shell_word(text, args->text[tensors[i]]);
    }
    tr_text_add_shell_option(text, "-d", spec->uri);
    tr_text_add_shell_option(text, "--knobs",
                             tr_config_format(&choice->task.space, &choice->config).text);
    tr_buffer_printf(text, "%s --seed %" PRIu64, spec->portable ? " --portable" : "", spec->seed);
    if (spec->threads) tr_buffer_printf(text, " --threads %u", spec->threads);
}

static tr_locate_request request_for(const cli_failures *self, const tr_device_spec *spec,
                                     const char *folder, tr_path *storage) {
    tr_locate_request request = cli_locate_request(self->args, spec, folder, storage);
    request.port = self->port && self->port->self ? self->port : NULL;
    return request;
}

static void locate_in_layer(const cli_failures *self, const cli_failed_run *run, const char *folder,
                            tr_buffer *text, cJSON *row) {
    const tr_task *task = &run->choice->task;
    tr_path small;
    tr_case failed = {0};
    tr_locate_request request = request_for(self, run->spec, folder, &small);
    request.failed = &failed;
    tr_finding finding;
    tr_error why;
    tr_status status = tr_case_read(folder, &task->target.hw, &failed, &why);
    if (!status) status = tr_locate(&request, &cli_notes, &finding, &why);
    snprintf(finding.layer, sizeof finding.layer, "%s", task->workload.name);
    cli_add_finding(status, &finding, &why, run->spec, text, row);
    tr_case_free(&failed);
}

static void add_case(const char *folder, size_t cases, const tr_device_spec *spec, tr_buffer *text,
                     cJSON *row) {
    tr_add_exec_command(text, "to replay it", folder, cases, spec);
    cJSON_AddStringToObject(row, "case", folder);
}

void cli_replay_offer(cli_failures *failures, const cli_failed_run *run, tr_buffer *text,
                      cJSON *row) {
    const cli_args *args = failures->args;
    const tr_task *task = &run->choice->task;
    if (!tr_target_is_accelerator(&task->target) || tr_farm_key_of(run->spec->uri)) {
        add_rerun_command(text, args, run->choice, run->spec);
        return;
    }
    tr_path folder;
    /* Of a workload that runs in slices, the one that failed is saved, or all if it was only
     * slower. */
    const tr_case_request request = {task, run->problem, &run->choice->config, folder.text,
                                     .only_slice =
                                         run->trial->error_number ? run->trial->failed_slice : 0};
    tr_saved_cases saved;
    tr_error why;
    if (cli_failure_folder(args, &failures->taken, task->workload.name, task->target.board, &folder,
                           &why) ||
        tr_save_cases(&request, &saved, &why)) {
        tr_buffer_printf(text, "\n  its case was not saved: %s", why.text);
        return;
    }
    add_case(folder.text, saved.cases, run->spec, text, row);
    if (saved.cases == 1 && cli_should_locate(args, run->spec, tr_trial_status(run->trial)))
        locate_in_layer(failures, run, folder.text, text, row);
}

/* Searches the streams of `run`, or without one those of `bundle`. The wrong one is saved. */
static void locate_in_launches(cli_failures *self, const tr_resolved_device *device,
                               const tr_network_run *run, const tr_compiled *bundle,
                               tr_buffer *text, cJSON *row) {
    const char *name = run ? run->reference->model->graph.name : bundle->graph.name;
    tr_path folder, small;
    tr_case launch = {0};
    tr_finding finding;
    tr_error why;
    tr_status status =
        cli_failure_folder(self->args, &self->taken, name, device->target.board, &folder, &why);
    if (!status) {
        tr_device_spec spec = device->spec;
        spec.hw = device->target.hw;
        const tr_locate_request request = request_for(self, &spec, folder.text, &small);
        status = run ? tr_locate_in_network(run, &request, &finding, &launch, &why)
                     : tr_locate_in_bundle(bundle, &request, &cli_notes, &finding, &launch, &why);
    }
    if (!status && finding.kind) {
        if (tr_case_write(&launch, folder.text, &why))
            tr_buffer_printf(text, "\n  its case was not saved: %s", why.text);
        else
            add_case(folder.text, 1, &device->spec, text, row);
    }
    cli_add_finding(status, &finding, &why, &device->spec, text, row);
    tr_case_free(&launch);
}

/* The first wrong layer is saved as a case, which runs without the model. If every layer is right
 * alone, the fault needs their overlap, and so the network's own streams. */
void cli_replay_offer_network(cli_failures *failures, const tr_network_run *run, tr_buffer *text,
                              cJSON *row) {
    const uint32_t node = run->first_wrong;
    const tr_device_spec *spec = &run->device->spec;
    if (node == TR_NO_NODE) {
        if (run->is_built && run->reference->is_computed &&
            cli_should_locate(failures->args, spec, tr_trial_status(&run->trial)))
            locate_in_launches(failures, run->device, run, NULL, text, row);
    } else if (tr_target_is_accelerator(&run->device->target)) {
        const tr_problem problem = tr_network_layer_problem(run, node);
        tr_choice choice = *tr_network_choice(run, node);
        choice.task.workload = problem.workload; /* It may have another name. */
        cli_replay_offer(failures, &(cli_failed_run){&choice, spec, &problem, &run->alone[node]},
                         text, row);
    }
}

void cli_replay_offer_bundle(cli_failures *failures, const tr_compiled *compiled,
                             const tr_resolved_device *device, const tr_trial *trial,
                             tr_buffer *text, cJSON *row) {
    failures->port = NULL;
    if (cli_should_locate(failures->args, &device->spec, tr_trial_status(trial)))
        locate_in_launches(failures, device, NULL, compiled, text, row);
}

void cli_replay_offer_trial(const tr_task *task, uint64_t index, const tr_device_spec *spec) {
    if (!tr_locate_applies(spec, TR_ERR_MISMATCH)) return;
    tr_buffer text = {0};
    tr_text_add_shell_word(&text, tr_workload_format(&task->workload).text);
    tr_buffer_printf(&text, " --index %" PRIu64 "%s", index,
                     spec->tvm_compatible ? " --tvm-compatible" : "");
    tr_text_add_shell_option(&text, "--hw", spec->hw_name);
    tr_add_device_options(&text, spec);
    cli_say("note: %s: to find the first wrong instruction of a failed trial: tilerig run%s",
            task->workload.name, tr_buffer_text(&text));
    tr_buffer_free(&text);
}
