#include "cli/extras/study/commands.h"

static const cli_option_specs options = {
    [OPT_K] = {"k", 0, "N", "vectors of N x 1024 elements; repeatable (512 to 8192)", 1, 1 << 20,
               .values = CLI_REPEATABLE},
    [OPT_VECTORIZE] = {"vectorize", 0, "N", "the innermost loop's length; repeatable (1)", 1,
                       1 << 20, .usual = 1, .values = CLI_REPEATABLE},
    [OPT_LINEAR] = {"linear", .value = "BOOL",
                    .help = "grow the inner loop by 1024, not by doubling; repeatable (false)",
                    .implied = "true", .values = CLI_REPEATABLE},
    [OPT_KNOB] = {"knob", .value = "NAME", .help = "sweep this knob of the workloads; repeatable",
                  .values = CLI_REPEATABLE},
    [OPT_HW_SPACE] = {"hw-space", .help = "sweep geometry and buffer sizes around --hw"},
    [OPT_VARY] = {"vary", .value = "KEY=A,B,...",
                  .help = "a hardware key's values, in place of the usual ones; repeatable",
                  .values = CLI_REPEATABLE},
    [OPT_BOARD] = {"board", .value = "BOARD[:PART]",
                   .help = "mark what fits this board's DSP and RAM"},
    [OPT_OUTDIRS] = {"outdirs", .value = "DIR",
                     .help = "a folder to search, like an operand; repeatable",
                     .values = CLI_REPEATABLE},
    [OPT_N] = {"n", 0, "N", "measurements of each operation (100)", 1, 100000000, .usual = 100},
    [OPT_NUM_BENCHMARKS] = {"num-benchmarks", 0, "N", "workloads to spread them over (1000)", 1,
                            1000000, .usual = 1000},
    [OPT_ENV] = {"env", .value = "DEVICE", .help = "the same as -d", .values = CLI_DEVICES},
    [OPT_OBSERVATION_SPACES] =
        {"observation-spaces", .value = "LIST",
         .help = "the observations to time; repeatable (all that the device has)",
         .values = CLI_REPEATABLE},
    [OPT_SEARCH] = {"search", .value = "LIST",
                    .help = "the tuners to compare (random,hillclimb,genetic)",
                    .values = CLI_REPEATABLE},
    [OPT_BENCHMARK] = {"benchmark", .value = "LIST",
                       .help = "tables or rows, like operands; `all` for every built-in one",
                       .alias = "gcc_benchmark", .values = CLI_REPEATABLE},
    [OPT_BUDGET] = {"budget", 0, "N", "trials of each search (100)", 1, CLI_MAX_COUNT, 100,
                    .alias = "gcc_search_budget"},
    [OPT_REPETITIONS] = {"repetitions", 0, "N", "of each search on each workload (1)", 1, 1000000,
                         1, .alias = "gcc_search_repetitions"},
    [OPT_OBJECTIVE] = {"objective", .value = "NAME",
                       .help =
                           "cycles (default), obj_size (bytes of code) or asm_size (of its text)"},
    [OPT_MAX_RANGE] = {"max_range", 0, "N", "try only each knob's first N choices (256)", 1,
                       CLI_MAX_COUNT, .usual = 256},
    [OPT_POP_SIZE] = {"pop_size", 0, "N", "the genetic search's population (16)", 2, 1024,
                      .usual = 0},
    [OPT_BLIND] = {"blind",
                   .help = "keep the back end's guess of a config's cost from the searches"},
};

const cli_folder cli_study_folder = {
    .group = "Extras: suites and studies",
    .options = options,
    .base = &cli_jobs_folder,
    .commands = {&cli_sweep, &cli_compare, &cli_opbench_init, &cli_opbench_reset, &cli_opbench_step,
                 &cli_opbench_observations, &cli_opbench_run, &cli_opbench_info, &cli_info}};

size_t cli_option_values(const cli_args *args, cli_option option, const char **values) {
    size_t count = 0;
    for (size_t i = 0; i < args->given_count; i++)
        if (args->given[i].option == option) values[count++] = args->given[i].text;
    return count;
}
