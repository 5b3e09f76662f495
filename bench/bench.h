/* `./dev bench`: measures the project's targets. Each section prints its rows as it goes. */
#pragma once

#include "base/path.h"
#include "driver/backend/check.h"
#include "driver/backend/device.h"
#include "driver/workload/layer/layer.h"

typedef enum { BENCH_AT_MOST, BENCH_AT_LEAST, BENCH_NO_TARGET } bench_goal;

/** `peer` and `target` may be NAN. A missed target makes the program exit 1. */
void bench_row(const char *what, double ours, double peer, bench_goal goal, double target);
void bench_heading(const char *title, const char *peer);

/** Appends a tr_task for each workload of the table. */
tr_status bench_tasks(const char *table, const tr_device_spec *spec, tr_buffer *tasks,
                      tr_error *err);
/** Runs and checks one config on an open device. */
tr_status bench_run(tr_device *device, const tr_task *task, const tr_config *config,
                    tr_run_report *report, tr_error *err);
/** Runs a program in `folder`, and fails with its output if it does. */
tr_status bench_command(const char *const command[], const char *folder, tr_error *err);
/** Calls `measure` with a new folder in /tmp, and then removes that. */
tr_status bench_in_folder(tr_status (*measure)(const char *folder, tr_error *err), tr_error *err);
/** Reads what GNU time's `-f %M -o peak` left in `folder`. */
tr_status bench_read_peak(const char *folder, double *megabytes, tr_error *err);
/** The .tflite file in a folder of shared/models. */
tr_status bench_find_model(const char *folder, tr_path *path, tr_error *err);
/** Processor time of the children that have ended so far. */
double bench_children_seconds(void);

tr_status bench_cycles(tr_error *err);
tr_status bench_networks(tr_error *err);
tr_status bench_runtime(tr_error *err);
tr_status bench_simulators(tr_error *err);
tr_status bench_model(tr_error *err);
tr_status bench_verify(tr_error *err);
tr_status bench_tuning(tr_error *err);
tr_status bench_search(tr_error *err);
tr_status bench_farm(tr_error *err);
tr_status bench_report(tr_error *err);
tr_status bench_sweep(tr_error *err);
tr_status bench_records(tr_error *err);
tr_status bench_modules(tr_error *err);
tr_status bench_seismic(tr_error *err);
tr_status bench_volumes(tr_error *err);
tr_status bench_limits(tr_error *err);
tr_status bench_gpu(tr_error *err);
tr_status bench_cpu(tr_error *err);
tr_status bench_cpu_networks(tr_error *err);
/** The last part of the `cpu` section. */
tr_status bench_cpu_memory(const char *folder, tr_error *err);
