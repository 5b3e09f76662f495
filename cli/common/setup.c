#include "cli/common/setup.h"

#include <assert.h>
#include <stdlib.h>
#include <string.h>

#include "base/arith.h"
#include "cli/common/console.h"
#include "cli/common/table.h"
#include "driver/compiler/tvm_rules.h"
#include "driver/workload/own_tensors.h"
#include "tuner/resolve/workloads.h"

/* Only a model can have several inputs or outputs. */
static tr_status refuse_several(const cli_args *args, cli_option option, tr_error *err) {
    const cli_given *first = cli_nth(args, option, 0), *other;
    for (size_t i = 1; (other = cli_nth(args, option, i)); i++)
        if (strcmp(first->text, other->text) != 0)
            return TR_FAIL(err, TR_ERR_INPUT,
                           "--%s is given twice, as \"%.200s\" and \"%.200s\"; keep one",
                           cli_options[option].name, first->text, other->text);
    return TR_OK;
}

static tr_status check_tensor_options(const cli_args *args, size_t workload_count, tr_error *err) {
    TR_TRY(refuse_several(args, OPT_INPUT, err));
    TR_TRY(refuse_several(args, OPT_OUTPUT, err));
    if (workload_count > 1)
        return TR_FAIL(err, TR_ERR_INPUT, "tensor files belong to one workload, but %zu are named",
                       workload_count);
    /* `compile` only asks a farm for its hardware. */
    for (size_t i = 0; i < args->device_count && !args->text[OPT_FOLDER]; i++)
        if (tr_farm_key_of(args->devices[i]))
            return TR_FAIL(
                err, TR_ERR_INPUT,
                "tensor files do not travel to %s; its workers make their data from --seed",
                args->devices[i]);
    return TR_OK;
}

/* Reads the files of --input, --weights and --bias, if any. --bias turns the workload's bias on. */
static tr_status read_tensors(const cli_args *args, cli_setup *setup, tr_error *err) {
    const char *const files[TR_MAX_TENSORS] = {args->text[OPT_INPUT], args->text[OPT_WEIGHTS],
                                               args->text[OPT_BIAS]};
    const bool given[] = {files[TR_INPUT] != NULL, files[TR_WEIGHTS] != NULL,
                          files[TR_BIAS] != NULL};
    const bool reads = given[TR_INPUT] || given[TR_WEIGHTS] || given[TR_BIAS];
    if (reads || args->text[OPT_OUTPUT])
        TR_TRY(check_tensor_options(args, TR_LENGTH(setup->workloads, tr_workload), err));
    if (!reads) return TR_OK;

    tr_workload *workload = TR_ITEMS(setup->workloads, tr_workload);
    TR_TRY(tr_own_tensors_check_operator(workload, err));
    if (given[TR_BIAS] && !tr_own_tensors_add_bias(workload))
        return TR_FAIL(err, TR_ERR_INPUT, "--bias is given, but %s says bias=0", workload->name);
    tr_error why;
    if (tr_own_tensors_check(workload, given, &why))
        return TR_FAIL(err, TR_ERR_INPUT,
                       "%s; give each of its tensors with --input, --weights and, if it has one, "
                       "--bias; or give none to run on generated data",
                       why.text);
    return tr_problem_make(workload, 0, files, &setup->own_problem, err);
}

static tr_status check_tvm_tasks(const cli_setup *setup, tr_error *err) {
    TR_EACH (const tr_workload, layer, setup->workloads)
        for (size_t i = 0; i < setup->device_count; i++) {
            const tr_target *target = &setup->devices[i].target;
            if (target->tvm_compatible && tr_tvm_check_workload(layer, &target->hw, err))
                return TR_FAIL(err, TR_ERR_INPUT, "--tvm-compatible: %s: %s", layer->name,
                               err->text);
        }
    return TR_OK;
}

tr_status cli_setup_tasks(const cli_args *args, cli_setup *setup, tr_error *err) {
    tr_device_spec specs[CLI_MAX_DEVICES];
    TR_TRY(cli_device_specs_by_hw(args, specs, &setup->device_count, err));
    for (size_t i = 0; i < args->operand_count; i++)
        TR_TRY(tr_resolve_workloads(args->operands[i], &cli_notes, &setup->workloads, err));
    if (setup->workloads.size) TR_TRY(read_tensors(args, setup, err));
    setup->task_count = TR_LENGTH(setup->workloads, tr_workload) * setup->device_count;
    for (size_t i = 0; i < setup->device_count; i++) {
        setup->devices[i] = (tr_resolved_device){.spec = specs[i], .access = cli_farm_access(args)};
        TR_TRY(tr_resolve_device(&setup->devices[i], err));
    }
    return check_tvm_tasks(setup, err);
}

tr_status cli_config_request(const cli_args *args, tr_config_request *request, tr_error *err) {
    *request = (tr_config_request){args->text[OPT_INDEX] != NULL, (uint64_t)args->number[OPT_INDEX],
                                   args->text[OPT_KNOBS], args->logs, args->log_count};
    if (request->has_index + (request->knobs != NULL) + (request->log_count > 0) <= 1) return TR_OK;
    return TR_FAIL(err, TR_ERR_INPUT, "choose one of --index, --knobs and --log");
}

tr_status cli_setup_blank_choices(cli_setup *setup, tr_error *err) {
    assert(setup->task_count > 0);
    setup->choices = calloc(setup->task_count, sizeof *setup->choices);
    if (!setup->choices) return TR_NO_MEMORY(err);
    for (size_t i = 0; i < setup->task_count; i++)
        tr_task_init(&setup->choices[i].task, &setup->devices[i % setup->device_count].target,
                     &TR_ITEMS(setup->workloads, tr_workload)[i / setup->device_count]);
    return TR_OK;
}

tr_status cli_setup_choose(const cli_args *args, cli_setup *setup, tr_error *err) {
    tr_config_request request;
    TR_TRY(cli_config_request(args, &request, err));
    return tr_resolve_requested_configs(&request, setup->choices, setup->task_count, &cli_notes,
                                        err);
}

tr_status cli_setup_choices(const cli_args *args, cli_setup *setup, tr_error *err) {
    TR_TRY(cli_setup_tasks(args, setup, err));
    TR_TRY(cli_setup_blank_choices(setup, err));
    return cli_setup_choose(args, setup, err);
}

void cli_setup_rank(cli_setup *setup) {
    tr_resolve_default_configs(setup->choices, setup->task_count);
}

tr_status cli_need_accelerator(const cli_setup *setup, const char *what, tr_error *err) {
    for (size_t i = 0; i < setup->device_count; i++)
        if (tr_target_is_accelerator(&setup->devices[i].target)) return TR_OK;
    return TR_FAIL(err, TR_ERR_INPUT, "%s needs an accelerator, but %s runs no instruction streams",
                   what, setup->devices[0].spec.uri);
}

const char *cli_setup_hw_label(const cli_setup *setup, size_t device) {
    const tr_target *target = &setup->devices[device].target;
    const bool says_more = setup->devices[device].spec.hw_name &&
                           tr_target_is_accelerator(target) &&
                           strcmp(target->hw_name.text, target->board) != 0;
    return says_more ? target->hw_name.text : NULL;
}

void cli_add_hw_option(const cli_args *args, const tr_device_spec *spec, cJSON *row) {
    if (args->hw_count > 1 && spec->hw_name) cJSON_AddStringToObject(row, "hw", spec->hw_name);
}

void cli_setup_add_device(const cli_args *args, const cli_setup *setup, size_t device, cJSON *row) {
    const char *board = setup->devices[device].target.board,
               *hw = cli_setup_hw_label(setup, device);
    cJSON_AddStringToObject(row, "device",
                            cli_prints_table(args) ? cli_name_device(board, hw).text : board);
    cli_add_hw_option(args, &setup->devices[device].spec, row);
    cJSON_AddStringToObject(row, "hw_name", setup->devices[device].target.hw_name.text);
}

void cli_setup_free(cli_setup *setup) {
    tr_buffer_free(&setup->workloads);
    tr_problem_free(&setup->own_problem);
    free(setup->choices);
    for (size_t i = 0; i < setup->device_count; i++)
        free(setup->devices[i].offer);
}

tr_status cli_make_problem(const cli_args *args, cli_setup *setup, const tr_workload *workload,
                           tr_problem *problem, tr_error *err) {
    if (!args->text[OPT_INPUT])
        return tr_problem_make(workload, (uint64_t)args->number[OPT_SEED], NULL, problem, err);
    assert(setup->own_problem.workload.op);
    *problem = setup->own_problem;
    setup->own_problem = (tr_problem){0};
    return TR_OK;
}

tr_runner cli_setup_runner(const cli_args *args, const cli_setup *setup, size_t device,
                           const char *const *worker_command) {
    return (tr_runner){.resolved = &setup->devices[device],
                       .options = {worker_command, (size_t)args->number[OPT_JOBS],
                                   TR_ITEMS(setup->workloads, tr_workload),
                                   TR_LENGTH(setup->workloads, tr_workload), &cli_notes}};
}

tr_farm_access cli_farm_access(const cli_args *args) {
    return (tr_farm_access){args->text[OPT_SERVER], args->text[OPT_CA]};
}

tr_repeats cli_repeats(const cli_args *args) {
    return (tr_repeats){.number = (uint32_t)args->number[OPT_NUMBER],
                        .repeat = (uint32_t)args->number[OPT_REPEAT],
                        .min_repeat_ms =
                            (uint32_t)TR_MIN(args->number[OPT_MIN_REPEAT_MS], UINT32_MAX),
                        .time_limit = args->timeout_seconds};
}
