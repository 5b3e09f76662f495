#include "base/path.h"
#include "cli/common/setup.h"
#include "cli/common/table.h"
#include "cli/layer/commands.h"
#include "cli/layer/compile_bundle.h"
#include "driver/backend/accelerator/make_case.h"
#include "driver/workload/tensor/npy.h"
#include "tuner/resolve/model.h"

static const cli_column columns[] = {{"workload", "workload", CELL_TEXT},
                                     {"case", "case", CELL_TEXT},
                                     {"insn_count", "instructions", CELL_COUNT},
                                     {"dram_bytes", "DRAM bytes", CELL_COUNT},
                                     {"index", "index", CELL_TEXT},
                                     {"knobs", NULL, CELL_TEXT},
                                     {"config", "knobs", CELL_TEXT},
                                     {"slices", "slices", CELL_COUNT}};

static void report_case(const cli_args *args, const tr_choice *choice,
                        const tr_saved_cases *saved) {
    const tr_space *space = &choice->task.space;
    cli_report report = CLI_REPORT(args, columns);
    cJSON *row = cJSON_CreateObject();
    cJSON_AddStringToObject(row, "workload", choice->task.workload.name);
    cJSON_AddStringToObject(row, "case", args->text[OPT_FOLDER]);
    tr_json_add_count(row, "insn_count", saved->insn_count);
    tr_json_add_count(row, "dram_bytes", saved->dram_bytes);
    tr_json_add_count(row, "slices", saved->cases);
    tr_json_add_count(row, "index", tr_space_index(space, &choice->config));
    cJSON_AddItemToObject(row, "knobs", tr_config_to_json(space, &choice->config));
    cJSON_AddStringToObject(row, "config", tr_config_format(space, &choice->config).text);
    cli_report_add(&report, row);
    cli_report_finish(&report);
}

static tr_status write_case(const cli_args *args, cli_setup *setup, tr_problem *problem,
                            tr_error *err) {
    TR_TRY(cli_setup_choices(args, setup, err));
    const size_t count = TR_LENGTH(setup->workloads, tr_workload);
    const tr_choice *choice = setup->choices;
    if (!tr_target_is_accelerator(&choice->task.target))
        return TR_FAIL(err, TR_ERR_INPUT,
                       "%s runs no instruction streams, so it has no case folders",
                       setup->devices[0].spec.uri);
    if (count > 1)
        return TR_FAIL(err, TR_ERR_INPUT, "%s has %zu workloads, but a case holds one, such as %s",
                       args->operands[0], count, choice->task.workload.name);
    cli_setup_rank(setup);
    if (choice->status)
        return TR_FAIL(err, choice->status, "%s: %s", choice->task.workload.name,
                       choice->error.text);
    TR_TRY(cli_make_problem(args, setup, &choice->task.workload, problem, err));
    const tr_case_request request = {&choice->task, problem, &choice->config,
                                     args->text[OPT_FOLDER], .checked = true};
    tr_saved_cases saved;
    TR_TRY(tr_save_cases(&request, &saved, err));
    if (args->text[OPT_OUTPUT])
        TR_TRY(tr_npy_write(args->text[OPT_OUTPUT], tr_problem_output(problem), err));
    report_case(args, choice, &saved);
    return TR_OK;
}

static tr_status compile(const cli_args *args, tr_error *err) {
    if (args->device_count > 1) return TR_FAIL(err, TR_ERR_INPUT, "compile takes one -d");
    if (tr_names_model(args->operands[0])) return cli_compile_bundle(args, err);
    if (tr_path_has_suffix(args->text[OPT_FOLDER], ".tilerig"))
        return TR_FAIL(err, TR_ERR_INPUT,
                       "only a model compiles to a bundle; for %s, -o names a case folder",
                       args->operands[0]);
    cli_setup setup = {0};
    tr_problem problem = {0};
    const tr_status status = write_case(args, &setup, &problem, err);
    tr_problem_free(&problem);
    cli_setup_free(&setup);
    return status;
}

const cli_command cli_compile = {
    .name = "compile",
    .usage = "WORKLOAD -o DIR | MODEL -o FILE.tilerig",
    .summary = "Writes a layer as a case folder, or a model as a bundle",
    .details = CLI_COMPILE_HELP "\n" CLI_WORKLOAD_HELP,
    .example = "resnet-18.C2 --index 828 --portable -o c2",
    .options = {CONFIG_OPTIONS, TENSOR_OPTIONS, OPT_FOLDER, FARM_OPTIONS},
    .common = {OPT_DEVICE, OPT_HW, OPT_PORTABLE, OPT_SEED, OPT_JOBS, OPT_JSON, OPT_CSV, OPT_QUIET},
    .device_help =
        "the accelerator to compile for: rtl (default), sim, " CLI_BOARD_DEVICES ", farm:KEY",
    .min_operands = 1,
    .max_operands = 1,
    .run = compile};
