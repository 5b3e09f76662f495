#include "cli/extras/suite/commands.h"

#include "cli/extras/suite/planned.h"

static const char run_usage[] = "WORKLOAD... | --plan FILE",
                  compile_usage[] = "WORKLOAD -o DIR | MODEL -o FILE.tilerig | --plan FILE -o DIR";

/* `run` and `compile` get the options of a plan here. Without --plan, the originals do the work. */
static tr_status check_usage(const char *name, const char *usage, const cli_args *args,
                             tr_error *err) {
    static const cli_option_list only_with = {OPT_TARGET_DEVICE, OPT_SHARD, OPT_MODULES},
                                 only_without = {OPT_INDEX, OPT_KNOBS, TENSOR_OPTIONS, OPT_WAVE};
    const bool planned = args->text[OPT_PLAN] != NULL;
    for (const cli_option *id = planned ? only_without : only_with; *id; id++)
        if (args->text[*id])
            return TR_FAIL(err, TR_ERR_INPUT, "--%s %s --plan", cli_spec(args->folder, *id)->name,
                           planned ? "does not go with" : "needs");
    if (!planned && args->operand_count == 0)
        return TR_FAIL(err, TR_ERR_INPUT, "usage: tilerig %s %s", name, usage);
    if (planned && (args->operand_count || args->device_count > 1))
        return TR_FAIL(err, TR_ERR_INPUT,
                       "--plan gives the workloads, and takes at most one -d in place of its own");
    if (planned && args->hw_count > 1)
        return TR_FAIL(err, TR_ERR_INPUT, "--plan takes at most one --hw in place of its own");
    return TR_OK;
}

static tr_status run(const cli_args *args, tr_error *err) {
    TR_TRY(check_usage(cli_run.name, run_usage, args, err));
    return args->text[OPT_PLAN] ? cli_run_and_report(args, cli_run_plan, err)
                                : cli_run.run(args, err);
}

static tr_status compile(const cli_args *args, tr_error *err) {
    TR_TRY(check_usage(cli_compile.name, compile_usage, args, err));
    return args->text[OPT_PLAN] ? cli_compile_plan(args, err) : cli_compile.run(args, err);
}

static const cli_command run_variant = {
    .extends = &cli_run,
    .usage = run_usage,
    .options = {OPT_PLAN, OPT_TARGET_DEVICE, OPT_SHARD, OPT_MODULES},
    .run = run};

static const cli_command compile_variant = {
    .extends = &cli_compile,
    .usage = compile_usage,
    .details = CLI_COMPILE_HELP
    " With --plan, each module gets a folder, and its statistics are printed.\n" CLI_WORKLOAD_HELP,
    .options = {OPT_PLAN, OPT_TARGET_DEVICE, OPT_SHARD},
    .run = compile};

static const cli_option_specs options = {
    [OPT_SUITE] = {"suite", .value = "FILE",
                   .help = "the run configs, as JSON or a table (the shipped suite)",
                   .path = CLI_READS_FILE},
    [OPT_PRESETS] = {"presets", .value = "LIST", .help = "keep the configs of these presets (all)",
                     .alias = "benchmark_presets", .values = CLI_LIST_OR_EMPTY},
    [OPT_TARGET_DEVICE_NAMES] = {"target_device_names", .value = "LIST",
                                 .help = "keep these devices (all)", .values = CLI_LIST_OR_EMPTY},
    [OPT_SHARD_COUNT] = {"shard_count", .value = "NAME=N,...",
                         .help = "shards for each device; `default` covers the others (1)",
                         .values = CLI_COMMA_LIST},
    [OPT_PLAN] = {"plan", .value = "FILE", .help = "what `export` wrote", .path = CLI_READS_FILE},
    [OPT_TARGET_DEVICE] = {"target-device", .value = "NAME",
                           .help = "only this device of the plan"},
    [OPT_SHARD] = {"shard", 0, "I", "only this shard of that device, from 0", 0, CLI_MAX_COUNT,
                   .usual = 0},
    [OPT_MODULES] = {"modules", .value = "DIR",
                     .help = "run the configs that `compile --plan` put there"},
};

const cli_folder cli_suite_folder = {.group = "Extras: suites and studies",
                                     .options = options,
                                     .base = &cli_layer_folder,
                                     .commands = {&run_variant, &compile_variant,
                                                  &cli_export_execution, &cli_export_compilation,
                                                  &cli_merge}};
