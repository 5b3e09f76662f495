#include "cli/common/setup.h"
#include "cli/extras/study/commands.h"

#define SHARED_OPTIONS OPT_OUTDIR, OPT_HW, OPT_PORTABLE, OPT_SEED, OPT_JSON, OPT_CSV, OPT_QUIET
#define DEVICE_OPTIONS OPT_DEVICE, OPT_THREADS, RTL_OPTIONS

enum { LOOPS, KNOBS, HARDWARE };

static const struct mode {
    const char *name;
    cli_option_list options;
    tr_status (*run)(const cli_args *args, tr_error *err);
} modes[] = {
    [LOOPS] = {"the loop sweep (no WORKLOAD)",
               {SHARED_OPTIONS, DEVICE_OPTIONS, OPT_K, OPT_VECTORIZE, OPT_LINEAR, OPT_NUMBER},
               cli_sweep_loops},
    [KNOBS] = {"a knob sweep (WORKLOAD...)",
               {SHARED_OPTIONS, DEVICE_OPTIONS, OPT_KNOB, CONFIG_OPTIONS, REPEAT_OPTIONS,
                OPT_TIMEOUT, FARM_OPTIONS, OPT_JOBS},
               cli_sweep_knobs},
    [HARDWARE] = {"a hardware sweep (--hw-space WORKLOAD...)",
                  {SHARED_OPTIONS, OPT_HW_SPACE, OPT_VARY, OPT_BOARD, OPT_JOBS},
                  cli_sweep_hardware}};

static tr_status run(const cli_args *args, tr_error *err) {
    const struct mode *mode = &modes[args->text[OPT_HW_SPACE] ? HARDWARE
                                     : args->operand_count    ? KNOBS
                                                              : LOOPS];
    if (mode == &modes[HARDWARE] && args->operand_count == 0)
        return TR_FAIL(err, TR_ERR_INPUT, "--hw-space needs a WORKLOAD, such as resnet-18");
    for (const cli_given *each = args->given; each < args->given + args->given_count; each++) {
        if (cli_is_listed(mode->options, each->option)) continue;
        for (const struct mode *owner = modes; owner < modes + TR_COUNT(modes); owner++)
            if (cli_is_listed(owner->options, each->option))
                return TR_FAIL(err, TR_ERR_INPUT, "--%s belongs to %s, not to %s",
                               cli_spec(args->folder, each->option)->name, owner->name, mode->name);
    }
    return mode->run(args, err);
}

const cli_command cli_sweep = {
    .name = "sweep",
    .usage = "[WORKLOAD... [--knob NAME | --hw-space]]",
    .summary = "Sweeps a vector add's loops, workloads' knobs, or the hardware",
    .details =
        "With no WORKLOAD, it grows the inner loop of a vector add: --k, --vectorize, --linear. "
        "The device is\n"
        "then cuda if there is one, else cpu. With workloads, each --knob (or every knob) takes "
        "all its choices.\n"
        "--hw-space tunes them on many hardware configs with the timing model, and prints the "
        "Pareto front:\n"
        "--vary, --board.\n" CLI_WORKLOAD_HELP,
    .example = "--hw-space resnet-18 --board ulx3s",
    .options = {OPT_TIMEOUT, CONFIG_OPTIONS, REPEAT_OPTIONS, RTL_OPTIONS, FARM_OPTIONS, OPT_K,
                OPT_VECTORIZE, OPT_LINEAR, OPT_KNOB, OPT_HW_SPACE, OPT_VARY, OPT_BOARD, OPT_OUTDIR},
    .device_help =
        "rtl, sim, " CLI_BOARD_DEVICES ", " CLI_PROCESSOR_DEVICES ", farm:KEY; repeatable",
    .max_operands = SIZE_MAX,
    .run = run};
