/* Turns a command's arguments into devices, workloads, configs and tensors. Nothing here writes a
 * file, so bad input is found before anything has changed. */
#pragma once

#include "cli/common/device_specs.h"
#include "driver/workload/problem.h"
#include "tuner/resolve/configs.h"
#include "tuner/run.h"

/** The help on WORKLOAD, shared by the commands that take one. */
#define CLI_WORKLOAD_HELP                                                                        \
    "WORKLOAD is a built-in table (lstm), one of its rows (resnet-18.C2), a CSV or JSON table, " \
    "an\n"                                                                                       \
    "AutoTVM log, a .tflite or .onnx model, or keys such as "                                    \
    "dense:batch=4,in_channels=256,out_channels=128."

/** Start from {0}; call cli_setup_free whatever happens. */
typedef struct {
    tr_resolved_device devices[CLI_MAX_DEVICES];
    size_t device_count;    /* A simulator counts once for each --hw. */
    tr_buffer workloads;    /* Of tr_workload. */
    size_t task_count;      /* The workloads times the devices. */
    tr_choice *choices;     /* By workload, then by device. */
    tr_problem own_problem; /* From the tensor files, if there are any. */
} cli_setup;

/** Fills in the devices, the workloads that the operands name, and the tensor files. Boards and
 * farms are asked for their hardware last. */
tr_status cli_setup_tasks(const cli_args *args, cli_setup *setup, tr_error *err);
/** The same, then takes the configs that --index, --knobs or --log give. */
tr_status cli_setup_choices(const cli_args *args, cli_setup *setup, tr_error *err);
/** The last two steps of cli_setup_choices: make a choice for each task, then fill them in. */
tr_status cli_setup_blank_choices(cli_setup *setup, tr_error *err);
tr_status cli_setup_choose(const cli_args *args, cli_setup *setup, tr_error *err);
/** Gives the default config to each choice that has none yet. Ranking configs can take long, so
 * call it after the command's last check of its input. */
void cli_setup_rank(cli_setup *setup);
tr_status cli_config_request(const cli_args *args, tr_config_request *request, tr_error *err);
/** Fails unless one of the devices is an accelerator, which `what` needs. */
tr_status cli_need_accelerator(const cli_setup *setup, const char *what, tr_error *err);
/** The name of the device's hardware, for tables and messages. NULL if --hw did not choose that
 * hardware, or if the device has the same name. */
const char *cli_setup_hw_label(const cli_setup *setup, size_t device);
/** If several --hw were given, adds the device's own to the row, as it was typed. */
void cli_add_hw_option(const cli_args *args, const tr_device_spec *spec, cJSON *row);
/** Adds "device", "hw" and "hw_name" to a row. For a table, "device" names the hardware too. */
void cli_setup_add_device(const cli_args *args, const cli_setup *setup, size_t device, cJSON *row);
void cli_setup_free(cli_setup *setup);

/** Moves the problem from the user's tensor files into `problem`, which works only once. Without
 * such files it generates one. Call tr_problem_free whatever it returns. */
tr_status cli_make_problem(const cli_args *args, cli_setup *setup, const tr_workload *workload,
                           tr_problem *problem, tr_error *err);
/** A runner for one of the devices. `worker_command` is NULL to run a local one in this process. */
tr_runner cli_setup_runner(const cli_args *args, const cli_setup *setup, size_t device,
                           const char *const *worker_command);
tr_farm_access cli_farm_access(const cli_args *args);
/** --number, --repeat, --min-repeat-ms and --timeout. */
tr_repeats cli_repeats(const cli_args *args);
